# What does it cost not to know a coin's chance, when predicting 1,000 tosses? Under Jeffreys' prior the expected
# extra log loss is nearly level: 3.1797 nats at 0.5 and 3.1794 at 0.1. Under Laplace's it is 2.7291 and 3.2405.
name: Redundancy over 1,000 tosses
inference:
  model: {binomial: 1000}
  methods: [jeffreys, laplace]
expect:
  jeffreys: {coverage: unsafe}
  laplace: {coverage: unsafe}

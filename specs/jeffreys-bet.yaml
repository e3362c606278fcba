# The bet against Jeffreys' prior (Peter Grünwald, Safe probability, slides of 2021). Of 10,000 tosses, you gain 10 if
# at most 5% are heads, and pay 90 if 45% to 55% are. The prior puts so much weight near 0 that it expects a loss of
# only 4.3. With a fair coin the loss is 90, all but surely. Lower that stake to 20, and the prior advises you to play.
name: A bet against Jeffreys' prior
inference:
  model: {binomial: 10000}
  methods: [jeffreys]
  bet:
    - {frequency: [0, 0.05], gain: 10}
    - {frequency: [0.45, 0.55], gain: -90}
expect:
  jeffreys: {bet: unsafe}

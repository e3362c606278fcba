# Validity carries over to decisions (Ryan Martin, ST790 lecture slides, North Carolina State University, 2022).
# Whatever the proportion, the possibility contour's estimate loses more than 20 times its upper expected loss with
# chance at most 1/20. A posterior has no such guarantee: one from an invented, confident prior overruns all but surely.
name: Valid decisions from a possibility contour
inference:
  model: {binomial: 18}
  data: 7
  methods: [possibility, fiducial, {beta: [50, 50]}]
  loss: weighted-squared
expect:
  possibility: {overrun: safe}
  beta(50, 50): {overrun: unsafe}

# Seven successes in 18 trials: is the coin unfair by more than 0.05, and what should we take its chance to be?
# The counts are from Ryan Martin's lecture slides (ST790, North Carolina State University, 2022).
# The contour is 0.0693 at 0.2 and 0.4807 at 0.5. It is safe for intervals and for any hypothesis.
# Jeffreys' posterior is not safe for intervals, but happens to be for this hypothesis.
name: Seven successes in 18 trials
inference:
  model: {binomial: 18}
  data: 7
  methods: [jeffreys, fiducial, possibility]
  level: 0.95
  hypothesis: {outside: [0.45, 0.55]}
  loss: squared
expect:
  jeffreys: {coverage: unsafe, hypothesis: safe}
  possibility: safe

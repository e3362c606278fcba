# One draw from a normal with sd 1. Fiducial intervals cover exactly as often as they say. Yet whatever is drawn, the
# fiducial distribution is 95% sure that the mean lies outside [-0.05, 0.05], even when the mean is 0.
# The possibility contour has the same intervals, and no such false confidence.
name: False confidence about a normal mean
inference:
  model: {normal: {n: 1, sd: 1}}
  methods: [fiducial, possibility]
  level: 0.95
  hypothesis: {outside: [-0.05, 0.05]}
expect:
  fiducial: {coverage: safe, hypothesis: unsafe}
  possibility: safe

# Fiducial safety (Peter Grünwald, Safe probability, slides of 2015, Example 3). Whatever the true mean, the fiducial
# chance below it is uniform. So the distribution is right about whatever that chance determines, such as whether an
# interval covers. It is not right about the mean itself: it can be falsely sure that the mean is not near 0.
name: The fiducial distribution function is a pivot
inference:
  model: {normal: {n: 4, sd: 2}}
  methods: [fiducial]
  hypothesis: {outside: [-0.1, 0.1]}
expect:
  fiducial: {pivot: safe, coverage: safe, hypothesis: unsafe}

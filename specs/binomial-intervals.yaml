# The 95% intervals that people use for a proportion, with 30 trials. At the worst proportion Wald's never covers, as
# no successes give it no width. Wilson's covers 83.71% of the time, and Agresti and Coull's comes nearer the level.
# Only Clopper and Pearson's keeps it. The count of 3 is invented, and no verdict depends on it.
name: Four intervals for a proportion
inference:
  model: {binomial: 30}
  data: 3
  methods: [wald, wilson, agresti-coull, clopper-pearson]
expect:
  wald: unsafe
  wilson: unsafe
  agresti-coull: unsafe
  clopper-pearson: safe

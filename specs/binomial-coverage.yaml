# Does a 95% interval for a proportion cover 95% of the time? With 18 trials Clopper-Pearson's does, whatever the
# proportion. Jeffreys' never reaches 0, so it misses a small enough proportion every time.
name: Coverage with 18 trials
inference:
  model: {binomial: 18}
  methods: [jeffreys, clopper-pearson]
  level: 0.95
expect:
  jeffreys: {coverage: unsafe}        # 0
  clopper-pearson: {coverage: safe}   # 0.9547

name: One toss
inference:
  model: {binomial: 1}
  data: 1
  methods: [laplace, possibility]
  level: 0.75
  hypothesis: {inside: [0.5, 1]}
  loss: squared
expect:
  laplace:
    coverage: safe
    hypothesis: safe
  possibility: safe

why: An `expect` that names only coverage leaves the hypothesis gated.
spec: |
  inference:
    model: {normal: {n: 25, sd: 3}}
    methods: [fiducial]
    hypothesis: {outside: [-0.02, 0.02]}
  expect: {fiducial: {coverage: safe}}
exit: 1
json:
  gates.1.name: fiducial
  gates.1.aspect: hypothesis
  gates.1.passed: false

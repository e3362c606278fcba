why: A listed method that `expect` leaves out is still gated on the hypothesis.
spec: |
  inference:
    model: {normal: {n: 25, sd: 3}}
    methods: [possibility, fiducial]
    hypothesis: {outside: [-0.02, 0.02]}
  expect: {possibility: safe}
exit: 1
json:
  gates.1.name: fiducial
  gates.1.aspect: hypothesis
  gates.1.passed: false

why: With no `expect`, an unsafe hypothesis must not pass on the strength of safe coverage.
spec: |
  inference:
    model: {normal: {n: 25, sd: 3}}
    methods: [fiducial]
    hypothesis: {outside: [-0.02, 0.02]}
exit: 1
json:
  gates.1.name: fiducial
  gates.1.aspect: hypothesis
  gates.1.passed: false

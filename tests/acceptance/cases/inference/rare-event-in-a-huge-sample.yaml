why: SciPy's inverse of the beta is wrong where one shape is 1000 and the other is huge, and gave a limit that passed.
spec: |
  outcomes: [lost, delivered]
  messages: {dropped: lost, arrived: delivered}
  observed: {counts: {dropped: 999, arrived: 9999999001}, confidence: 0.95}
  claims: {seldom lost: {event: lost, at_most: 1e-7}}
exit: 1
json:
  claims.0.confidence.upper: 1.062921e-7
  claims.0.holds: false

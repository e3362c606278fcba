why: SciPy's inverse of the beta distribution is wrong where one shape is 1000 and the other is huge.
spec: |
  outcomes: [lost, delivered]
  messages: {bounced: lost, arrived: delivered}
  observed: {counts: {bounced: 999, arrived: 9999999001}, confidence: 0.95}
  claims: {reliable: {event: lost, at_most: 1e-7}}
exit: 1
json:
  claims.0.verdict: unproven
  claims.0.confidence.upper: 1.062921e-7

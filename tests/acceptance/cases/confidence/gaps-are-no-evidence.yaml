why: Three seen values have two degrees of freedom, however many gaps they fill.
spec: |
  outcomes: {gain: {range: [-inf, inf], tails: light}}
  observed: {file: gains.csv, count: n, confidence: 0.95}
  message_selector: {bias: 1}
  claims: {gains: {mean: gain, above: 0}}
files:
  gains.csv: |
    gain,n
    2,1
    4,1
    6,1
    ,60
exit: 1
json:
  claims.0.verdict: unproven
  claims.0.confidence.df: 2.0

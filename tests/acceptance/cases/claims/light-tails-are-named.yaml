why: A pass that needs light tails says so.
spec: |
  outcomes: {ms: {range: [0, 20000], tails: light}}
  observed: {file: data.csv, count: n, confidence: 0.95}
  claims: {c: {mean: ms, below: 200}}
files:
  data.csv: |
    ms,n
    90,15
    100,25
    110,25
    120,15
exit: 0
says: ["the sample shows the tails of ms"]

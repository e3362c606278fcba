why: Eighty fast calls do not rule out a timeout in one call of a hundred.
spec: |
  outcomes: {ms: {range: [0, 20000]}}
  observed: {file: data.csv, count: n, confidence: 0.95}
  claims: {c: {mean: ms, below: 200}}
files:
  data.csv: |
    ms,n
    90,15
    100,25
    110,25
    120,15
exit: 1
json: {claims.0.verdict: unproven}
says: ["tails: light"]

why: Thirty zeros leave a large mean possible, and a single small cost among them must not turn that into a pass.
spec: |
  outcomes: {cost: {range: [0, 500], tails: light}}
  observed: {file: repairs.csv, count: n, confidence: 0.95}
  claims: {cheap: {mean: cost, below: 5}}
files:
  repairs.csv: |
    cost,n
    0,29
    2,1
exit: 1
json:
  claims.0.verdict: unproven
says: ["nearly all one value"]

why: No case that scores under 0.6 has a label, so the fit says nothing of that half.
spec: |
  outcomes: {score: {range: [0, 1]}, y: [0, 1]}
  observed: {file: data.csv, count: n, adjust: [score]}
  message_selector: {bias: 1}
  claims: {common: {event: {y: 1}, above: 0.5}}
files:
  data.csv: |
    score,y,n
    0.2,,100
    0.6,1,30
    0.6,0,20
    0.9,1,50
exit: 1
json: {claims.0.lower: 2/5, claims.0.upper: 9/10, claims.0.estimate: null}

why: Complete cases on one line leave no residuals, and so nothing for `bias` to tilt.
spec: |
  outcomes: {x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed: {file: data.csv, count: n, adjust: [x]}
  message_selector: {bias: 1}
  claims: {c: {mean: y, above: 30}}
files:
  data.csv: |
    x,y,n
    20,20,10
    30,30,10
    40,40,10
    35,,10
exit: 1
json: {claims.0.estimate: null, claims.0.lower: 22.5, claims.0.upper: 47.5}
says: ["follows exactly from the others"]

why: A visit that nobody came to is free, whatever the earlier one shows.
spec: |
  outcomes: {x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed: {file: data.csv, count: n, adjust: [x]}
  message_selector: {bias: 1}
  claims: {c: {mean: y, above: 30}}
files:
  data.csv: |
    x,y,n
    20,,10
    30,,10
    40,,10
exit: 1
json: {claims.0.estimate: null, claims.0.lower: 0.0, claims.0.upper: 100.0}
never_says: ["Gaps are filled by"]

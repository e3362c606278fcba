why: An earlier visit that nobody came to cannot be conditioned on, and is not silently dropped.
spec: |
  outcomes: {x: {range: [0, 100]}, z: {range: [0, 100]}, y: {range: [0, 100]}}
  observed: {file: data.csv, count: n, adjust: [x, z]}
  message_selector: {bias: 1}
  claims: {c: {mean: y, above: 30}}
files:
  data.csv: |
    x,z,y,n
    20,,17,5
    20,,23,5
    30,,27,5
    30,,33,5
    40,,37,5
    40,,43,5
    40,,,10
exit: 1
json: {claims.0.estimate: null, claims.0.lower: 22.5, claims.0.upper: 47.5}
says: ["the gaps in y are free"]
never_says: ["Gaps are filled by"]

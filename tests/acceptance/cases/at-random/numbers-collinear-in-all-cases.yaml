why: A number that is twice another tells nothing more, and the gaps are still filled, with 40.
spec: |
  outcomes: {x: {range: [0, 100]}, twice: {range: [0, 100]}, y: {range: [0, 100]}}
  observed: {file: data.csv, count: n, adjust: [x, twice]}
  message_selector: {bias: 1}
  claims: {c: {mean: y, above: 30}}
files:
  data.csv: |
    x,twice,y,n
    20,40,17,5
    20,40,23,5
    30,60,27,5
    30,60,33,5
    40,80,37,5
    40,80,43,5
    40,80,,10
exit: 0
json: {claims.0.estimate: 32.5}

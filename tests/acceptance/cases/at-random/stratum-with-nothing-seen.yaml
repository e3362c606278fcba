why: One site has no outcome at all, so it has no intercept and its gaps are free. The other's are filled with 40.
spec: |
  outcomes: {site: [a, b], x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed: {file: data.csv, count: n, adjust: [site, x]}
  message_selector: {bias: 1}
  claims: {c: {mean: y, above: 30}}
files:
  data.csv: |
    site,x,y,n
    a,20,17,5
    a,20,23,5
    a,30,27,5
    a,30,33,5
    a,40,37,5
    a,40,43,5
    a,40,,10
    b,30,,10
exit: 1
json: {claims.0.estimate: null, claims.0.lower: 26.0, claims.0.upper: 46.0}

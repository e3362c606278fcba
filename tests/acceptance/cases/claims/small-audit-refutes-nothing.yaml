why: Three misses in 60 allow a rate of 1%, at which recall is 0.6.
spec: |
  outcomes: {flag: [0, 1], y: [0, 1]}
  observed: {file: data.csv, count: n, confidence: 0.95, adjust: [flag]}
  message_selector: {bias: 1}
  claims: {c: {event: {flag: 1}, given: {y: 1}, above: 0.5}}
files:
  data.csv: |
    flag,y,n
    1,1,120
    1,0,200
    0,0,57
    0,1,3
    0,,7940
exit: 1
json: {claims.0.estimate: 3/13, claims.0.verdict: unproven}

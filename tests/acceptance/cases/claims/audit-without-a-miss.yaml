why: No miss in 300 audited cases leaves about 600 among 50,000, so recall is well over a half.
spec: |
  outcomes: {flag: [0, 1], y: [0, 1]}
  observed: {file: data.csv, count: n, confidence: 0.95, adjust: [flag]}
  message_selector: {bias: 1}
  claims: {c: {event: {flag: 1}, given: {y: 1}, above: 0.5}}
files:
  data.csv: |
    flag,y,n
    1,1,2000
    1,0,700
    0,0,300
    0,,49700
exit: 0
json: {claims.0.estimate: '1', claims.0.verdict: holds}

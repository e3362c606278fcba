why: Cases just under the cut are seldom labelled and mostly positive, so recall is 400/770 and not 400/440.
spec: |
  outcomes: {score: {range: [0, 1]}, y: [0, 1]}
  observed: {file: data.csv, count: n, confidence: 0.95}
  message_selector: {bias: 1}
  claims: {recall: {event: {score: {at_least: 0.5}}, given: {y: 1}, above: 0.7}}
files:
  data.csv: |
    score,y,n
    0.1,0,490
    0.1,1,10
    0.4,0,20
    0.4,1,30
    0.4,,550
    0.8,1,400
    0.8,0,100
exit: 1
json: {claims.0.estimate: 40/77, claims.0.verdict: refuted}
says: ["within classes of score"]

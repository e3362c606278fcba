why: A bracket that stops short of the claim's cut is no gap, so 30 of 50 answers lie below it.
spec: |
  outcomes: {rent: {range: [0, inf]}}
  observed:
    file: data.csv
    count: n
    columns: {rent: {codes: {low: "[0, 400)", middle: "[400, 800)", high: 800..inf}}}
  message_selector: {bias: 1}
  claims: {cheap: {event: {rent: {below: 800}}, below: 0.55}}
files:
  data.csv: |
    rent,n
    low,10
    middle,20
    high,20
    ,15
exit: 1
json: {claims.0.estimate: 3/5, claims.0.verdict: refuted}

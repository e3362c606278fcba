why: Nobody was followed past week 8, so survival at week 20 is anything up to the curve's last value.
spec: |
  outcomes: {week: {range: [0, inf]}}
  observed: {file: data.csv, count: n, columns: {week: {censored: {left: 1}}}}
  message_selector: {bias: 1}
  claims: {survives: {event: {week: {above: 20}}, above: 0.5}}
files:
  data.csv: |
    week,left,n
    3,0,10
    8,1,30
exit: 1
json: {claims.0.estimate: null, claims.0.lower: '0', claims.0.upper: 3/4}

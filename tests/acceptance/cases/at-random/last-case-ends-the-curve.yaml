why: Kaplan and Meier's curve drops to 0 with the one case that was still followed, which says little of the 40 censored ones.
spec: |
  outcomes: {t: {range: [0, inf]}}
  observed: {file: data.csv, count: n, confidence: 0.95, columns: {t: {censored: {status: 0}}}}
  message_selector: {bias: 1}
  claims: {few last: {event: {t: {above: 24}}, below: 0.4}}
files:
  data.csv: |
    t,status,n
    5,1,30
    10,1,29
    12,0,40
    23,1,1
exit: 1
json: {claims.0.estimate: "0", claims.0.verdict: unproven}
says: [censoring is independent]

why: Both arms survive at 0.9 times 2/3, though only one loses half of its patients on the way.
spec: |
  outcomes: {arm: [drug, placebo], week: {range: [0, inf]}}
  observed: {file: data.csv, count: n, confidence: 0.95, columns: {week: {from: seen, to: died, closed: right}}}
  message_selector: {bias: 1}
  claims:
    worse: {event: {week: {above: 30}}, given: {arm: drug}, versus: {arm: placebo}, below: 0}
    on drug: {event: {week: {above: 30}}, given: {arm: drug}}
files:
  data.csv: |
    arm,seen,died,n
    placebo,5,5,40
    placebo,20,20,120
    placebo,40,,240
    drug,5,5,40
    drug,10,,180
    drug,20,20,60
    drug,40,,120
exit: 1
json: {claims.0.estimate: '0', claims.0.verdict: unproven, claims.1.estimate: 3/5}
says: ["Kaplan and Meier's estimate of week"]

why: No frail patient had the placebo, so its risk is anything in that half of the cases.
spec: |
  outcomes: {arm: [drug, placebo], frail: [yes, no], died: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {harms: {event: {died: yes}, given: {arm: drug}, versus: {arm: placebo}, standardise: [frail], above: 0}}
files:
  data.csv: |
    arm,frail,died,n
    drug,yes,yes,100
    drug,yes,no,100
    drug,no,yes,30
    drug,no,no,70
    placebo,no,yes,10
    placebo,no,no,90
exit: 1
json: {claims.0.lower: -3/20, claims.0.upper: 7/20, claims.0.estimate: null, claims.0.verdict: unproven}

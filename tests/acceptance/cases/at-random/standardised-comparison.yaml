why: At equal frailty the drug lowers the risk by a tenth, though the crude difference is positive.
spec: |
  outcomes: {arm: [drug, placebo], frail: [yes, no], died: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {harms: {event: {died: yes}, given: {arm: drug}, versus: {arm: placebo}, standardise: [frail], above: 0}}
files:
  data.csv: |
    arm,frail,died,n
    drug,yes,yes,120
    drug,yes,no,180
    drug,no,yes,5
    drug,no,no,95
    placebo,yes,yes,50
    placebo,yes,no,50
    placebo,no,yes,45
    placebo,no,no,255
exit: 1
json: {claims.0.lower: -1/10, claims.0.upper: -1/10, claims.0.verdict: refuted}
says: ["standardised by frail"]
never_says: ["crude"]

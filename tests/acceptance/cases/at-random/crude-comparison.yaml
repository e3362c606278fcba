why: The frail get the drug, so it seems to harm, and the report must say that frailty was not held equal.
spec: |
  outcomes: {arm: [drug, placebo], frail: [yes, no], died: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {harms: {event: {died: yes}, given: {arm: drug}, versus: {arm: placebo}, above: 0}}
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
exit: 0
json: {claims.0.lower: 3/40}
says: ["crude", "sides that differ in frail"]

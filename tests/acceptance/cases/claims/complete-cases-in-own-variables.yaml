why: A gap in another column does not drop a case.
spec: |
  outcomes: {paid: [yes, no], age: [young, old]}
  observed: {file: data.csv}
  claims: {share: {event: {paid: yes}}}
files:
  data.csv: |
    paid,age
    yes,
    yes,old
    no,old
    ,young
exit: 0
json:
  claims.0.complete_cases: 2/3
  claims.0.incomplete: 1
  claims.0.cases: 4

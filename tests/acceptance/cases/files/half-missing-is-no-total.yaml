why: A last count may equal the others by chance.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed,n
    yes,30
    no,20
    ,50
exit: 0
json:
  claims.0.lower: "3/10"
  claims.0.upper: "4/5"

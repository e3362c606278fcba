why: An answer that everybody else gave does not show that an empty row is nobody.
spec: |
  outcomes: {passed: [yes, no], year: [1, 2]}
  observed: {file: data.csv}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed,year
    yes,1
    ,
    no,
    yes,2
exit: 0
json:
  claims.0.lower: "1/2"
  claims.0.upper: "3/4"

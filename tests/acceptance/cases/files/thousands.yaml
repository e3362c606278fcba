why: With a decimal point, a comma marks thousands.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, count: n, decimal: point}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed,n
    yes,"1,200"
    no,800
exit: 0
json:
  claims.0.lower: "3/5"
  claims.0.upper: "3/5"

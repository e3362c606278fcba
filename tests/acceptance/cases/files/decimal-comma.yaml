why: Between semicolons, 0,5 is a half.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, weight: w}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed;w
    yes;3,5
    no;0,5
    ;1
exit: 0
json:
  claims.0.lower: "7/10"
  claims.0.upper: "9/10"

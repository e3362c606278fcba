why: 1,200 has two readings, so the spec must say which.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, weight: w}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed;w
    yes;1,200
    no;800
exit: 2
says: ["data.csv:2:2", "`decimal: comma`"]

why: A count is whole.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    passed,n
    yes,4
    no,2.5
exit: 2
says: ["data.csv:3:2", "`weight`"]

why: Published tables repeat every answer for the whole.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    sex,passed,n
    Total,yes,9
    Total,no,3
    f,yes,5
    f,no,1
    m,yes,4
    m,no,2
exit: 2
says: ["data.csv:2:1", "looks like a total"]

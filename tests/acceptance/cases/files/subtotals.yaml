why: Totals may stand anywhere.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    school,passed,n
    east,yes,3
    east,no,1
    east total,,4
    west,yes,7
exit: 2
says: ["data.csv:4:1", "looks like a total"]

why: A row of totals is no case that answered nothing.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, weight: w}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    pupil,passed,w
    1,yes,2.5
    2,no,0.5
    3,yes,1
    Total,,4
exit: 2
says: ["data.csv:5:1", "looks like a total"]

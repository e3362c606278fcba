why: Rows without a school might be from the east.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, where: {school: east}}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    school,passed
    east,yes
    east,yes
    east,yes
    west,no
    ,no
    NA,no
exit: 2
says: ["data.csv:6:1", "2 such rows", "`unsure: keep`", "`given`"]

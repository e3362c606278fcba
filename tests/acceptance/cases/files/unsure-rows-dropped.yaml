why: The spec may drop them, and they are counted.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, where: {school: east}, unsure: drop}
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
exit: 0
json:
  claims.0.lower: "1"
  claims.0.upper: "1"
  observed.rows.unsure: 2

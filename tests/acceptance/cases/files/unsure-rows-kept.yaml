why: The spec may keep them.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, where: {school: east}, unsure: keep}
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
  claims.0.lower: "3/5"
  claims.0.upper: "3/5"

why: One cluster shows no variation.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, strata: area, cluster: school}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    area,school,passed
    2,a,yes
    2,a,no
exit: 2
says: ["data.csv:2:2", "lie in one cluster"]

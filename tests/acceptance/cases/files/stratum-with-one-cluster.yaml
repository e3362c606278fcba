why: One cluster shows no variation.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, strata: area, cluster: school}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    area,school,passed
    1,a,yes
    1,b,no
    2,a,yes
    2,a,no
exit: 2
says: ["data.csv:4:1", "only one cluster"]

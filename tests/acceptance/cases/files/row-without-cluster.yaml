why: Every case was drawn in some cluster.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, cluster: school}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    area,school,passed
    1,a,yes
    1,b,no
    2,a,yes
    2,a,no
    2,,no
exit: 2
says: ["data.csv:6:2", "no cluster"]

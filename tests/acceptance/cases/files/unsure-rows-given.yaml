why: Given allows for both.
spec: |
  outcomes: {passed: [yes, no], school: [east, west]}
  observed: {file: data.csv}
  claims: {share: {event: {passed: yes}, given: {school: east}}}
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
  claims.0.upper: "1"

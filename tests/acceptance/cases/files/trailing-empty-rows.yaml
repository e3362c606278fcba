why: A spreadsheet's trailing rows are no pupils.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    pupil,passed
    1,yes
    2,no
    3,yes
    4,yes
    ,
    ,
exit: 0
json:
  claims.0.lower: "3/4"
  claims.0.upper: "3/4"
  observed.rows.skipped: 2

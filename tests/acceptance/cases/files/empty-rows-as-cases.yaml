why: The spec may say that empty rows are cases.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, empty_rows: cases}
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
  claims.0.lower: "1/2"
  claims.0.upper: "5/6"

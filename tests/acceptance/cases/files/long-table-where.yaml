why: In a long table, where picks cases.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, case: pupil, columns: {passed: {at: {term: 2}}}, where: {school: east}}
  claims: {share: {event: {passed: yes}}}
files:
  data.csv: |
    pupil,school,term,passed
    A,east,1,no
    A,east,2,yes
    B,east,1,yes
    C,east,1,no
    C,,2,no
    D,west,1,no
    D,west,2,yes
exit: 0
json:
  claims.0.lower: "1/3"
  claims.0.upper: "2/3"
  observed.rows.filtered: 2

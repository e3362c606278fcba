why: To filter on the occasion would lose those who missed it.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, case: pupil, where: {term: 2}}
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
exit: 2
says: ["'term' varies within the case 'A'", "`at`"]

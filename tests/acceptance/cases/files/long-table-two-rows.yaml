why: Two rows for one occasion could disagree.
spec: |
  outcomes: {passed: [yes, no]}
  observed: {file: data.csv, case: pupil, columns: {passed: {at: {term: 2}}}}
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
    D,west,2,no
exit: 2
says: ["the case 'D' has this row and another"]

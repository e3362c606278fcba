why: A patient with no row at the last visit is a gap, and not left out of the claim.
spec: |
  outcomes: {visit: [1, 2], well: [yes, no]}
  observed: {file: visits.csv, cluster: patient}
  claims: {most: {event: {well: yes}, given: {visit: 2}, above: 0.9}}
files:
  visits.csv: |
    patient,visit,well
    1,1,no
    1,2,yes
    2,1,no
    3,1,no
exit: 3
says: ["have no row at some"]

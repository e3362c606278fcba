why: A chance association identifies the value at the fit, which must not read as a finding about these cases.
spec: |
  outcomes: {town: [east, west], poor: [yes, no]}
  missingness: {poor: [poor]}
  observed: {file: survey.csv, count: n, confidence: 0.95}
  claims: {most: {event: {poor: yes}, above: 0.5}}
files:
  survey.csv: |
    town,poor,n
    east,yes,42
    east,no,38
    east,,83
    west,yes,38
    west,no,42
    west,,77
exit: 1
says: [It holds only at the best fit, its limits span the bounds without assumptions]
never_says: [It holds for these cases]

why: Labels count in declared order, and the bounds are labels.
spec: |
  outcomes: {pain: [none, mild, severe]}
  observed: {file: data.csv, count: n}
  claims: {typical: {median: pain, at_most: mild}}
files:
  data.csv: |
    pain,n
    none,4
    mild,2
    severe,2
    ,2
exit: 0
json:
  claims.0.lower: none
  claims.0.upper: mild

why: A column's own missing wins over its labels.
spec: |
  outcomes: {mark: 0..90}
  observed: {file: data.csv, missing: [88], columns: {mark: {missing: [88]}}}
  claims: {share: {mean: mark}}
files:
  data.csv: |
    mark
    4
    16
    88
    88
exit: 0
json:
  claims.0.lower: "5"
  claims.0.upper: "50"

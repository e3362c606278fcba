why: 88 may be a mark or a code.
spec: |
  outcomes: {mark: 0..90}
  observed: {file: data.csv, missing: [88]}
  claims: {share: {mean: mark, above: 45}}
files:
  data.csv: |
    mark
    4
    16
    88
    88
exit: 2
says: ["'88' is listed as missing, but is a label of mark"]

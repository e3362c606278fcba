why: A range of codes may clash with the labels too.
spec: |
  outcomes: {mark: 0..92}
  observed: {file: data.csv, missing: [91..99]}
  claims: {share: {mean: mark}}
files:
  data.csv: |
    mark
    91
exit: 2
says: ["'91' is listed as missing, but is a label of mark"]

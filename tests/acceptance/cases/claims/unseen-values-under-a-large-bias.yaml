why: One more answer could be 0, and a bias of 40 would give it much of the gaps.
spec: |
  outcomes: {mark: {range: [0, 10]}}
  observed: {file: data.csv, count: n, confidence: 0.95}
  message_selector: {bias: 40}
  claims: {c: {mean: mark, above: 7}}
files:
  data.csv: |
    mark,n
    7,15
    8,15
    9,15
    ,45
exit: 1
json: {claims.0.verdict: unproven}

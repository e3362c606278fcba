why: Labels that no case showed do not turn `bias` into the worst case.
spec: |
  outcomes: {mark: 0..100}
  observed: {file: data.csv, count: n}
  message_selector: {bias: 1}
  claims:
    mean: {mean: mark, above: 42}
    pass: {event: {mark: 50..100}}
files:
  data.csv: |
    mark,n
    40,4
    60,4
    ,2
exit: 0
json:
  claims.0.lower: "50"
  claims.0.upper: "50"
  claims.0.tipping.status: tips
  claims.0.tipping.bias: inf
  claims.1.lower: 1/2
  claims.1.upper: 1/2
says:
  - "beyond those seen"

why: A bound over an open end is infinite, and finite again under `bias`.
spec: |
  outcomes: {income: {range: [0, inf]}}
  observed: {file: data.csv}
  claims:
    mean: {mean: income, below: 100}
    median: {median: income}
files:
  data.csv: |
    id,income
    1,10
    2,20.5
    3,30
    4,
exit: 1
json:
  claims.0.lower: 121/8
  claims.0.upper: inf
  claims.0.exact: true
  claims.0.estimate: 121/6
  claims.0.tipping.bias: inf
  claims.1.lower: "10"
  claims.1.upper: 41/2

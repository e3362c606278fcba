why: A pass that needs `assume` says so, also in brief, and complete cases are not called impossible for it.
command: check --brief
spec: |
  outcomes: {paid: [yes, no]}
  observed: {file: data.csv, count: n}
  assume: [{event: {paid: yes}, given: {missing: paid}, at_least: 0.9}]
  claims: {most: {event: {paid: yes}, above: 0.5}}
files:
  data.csv: |
    paid,n
    yes,3
    no,3
    ,4
exit: 0
json:
  claims.0.lower: 33/50
  claims.0.worst_case.lower: 3/10
  claims.0.estimate: null
says:
  - "rests on the assumption that P(paid=yes given paid missing) is at least 0.9"
never_says:
  - "whatever the bias"
  - "outside what is possible"

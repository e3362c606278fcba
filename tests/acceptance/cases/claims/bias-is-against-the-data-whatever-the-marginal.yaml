why: A known marginal does not replace missing at random as the baseline of `bias`.
spec: |
  outcomes: {owns: [yes, no]}
  marginal: {yes: 1/2, no: 1/2}
  observed: {file: data.csv, count: people}
  message_selector: {bias: 3}
  claims: {owners: {event: {owns: yes}}}
files:
  data.csv: |
    owns,people
    yes,10
    no,30
    ,60
exit: 2
says:
  - "the least `bias` that works is 6"

why: A sample can pass a rate that its population keeps to, so that is no contradiction.
spec: |
  outcomes: {rash: [yes, no]}
  observed: {file: trial.csv, count: n, confidence: 0.95}
  assume: [{event: {rash: yes}, at_most: 0.2}]
  claims: {rare: {event: {rash: yes}, below: 0.3}}
files:
  trial.csv: |
    rash,n
    yes,13
    no,47
    ,2
exit: 3
says: [perhaps by chance]

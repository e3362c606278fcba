why: No sampling error explains a case of a kind that is assumed never to occur.
spec: |
  outcomes: {rash: [yes, no]}
  observed: {file: trial.csv, count: n, confidence: 0.95}
  assume: [{event: {rash: yes}, equals: 0}]
  claims: {rare: {event: {rash: yes}, below: 0.3}}
files:
  trial.csv: |
    rash,n
    yes,1
    no,47
exit: 2
says: [no distribution meets this spec]

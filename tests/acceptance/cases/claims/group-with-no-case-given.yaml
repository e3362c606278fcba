why: A group with no positive case has no recall, and does not pass by being left out.
spec: |
  outcomes: {team: [a, b], y: [0, 1], flag: [0, 1]}
  observed: {file: data.csv, count: n}
  claims: {c: {event: {flag: 1}, given: {y: 1}, by: [team], above: 0.7}}
files:
  data.csv: |
    team,y,flag,n
    a,1,1,18
    a,1,0,2
    b,0,0,25
exit: 1
json: {claims.0.verdict: holds, claims.1.verdict: unproven}

why: In one group both sides are the same cases, which leaves nothing to linearise.
spec: |
  outcomes: {team: [a, b], won: [yes, no]}
  observed: {file: data.csv, count: n, confidence: 0.95}
  claims: {ahead: {event: {won: yes}, versus: {team: b}, by: [team], above: 0.1}}
files:
  data.csv: "team,won,n\na,yes,3\nb,yes,4\nb,no,4\nb,,3\n"
exit: 1
json: {claims.1.lower: "0", claims.1.upper: "0", claims.1.holds: false}

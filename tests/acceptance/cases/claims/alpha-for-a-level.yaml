why: At a level of 5% almost any claim would hold.
spec: |
  outcomes: {ok: [yes, no]}
  observed: {file: data.csv, count: n, confidence: 0.05}
  claims: {c: {event: {ok: yes}, above: 0.5}}
files:
  data.csv: |
    ok,n
    yes,11
    no,9
exit: 2
says: ["must be above 0.5"]

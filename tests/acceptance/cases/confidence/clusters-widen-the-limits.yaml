why: Judgements of one query go together. As 120 independent cases, 90 relevant ones would pass this gate.
spec: |
  outcomes: {relevant: [yes, no]}
  observed: {file: judged.csv, count: n, cluster: query, confidence: 0.95}
  claims: {precision: {event: {relevant: yes}, at_least: 0.65}}
files:
  judged.csv: |
    query,relevant,n
    a,yes,10
    b,yes,10
    c,yes,10
    d,yes,10
    e,yes,10
    f,yes,10
    g,yes,8
    g,no,2
    h,yes,7
    h,no,3
    i,yes,6
    i,no,4
    j,yes,4
    j,no,6
    k,yes,3
    k,no,7
    l,yes,2
    l,no,8
exit: 1
json:
  claims.0.verdict: unproven
  claims.0.confidence.df: 11.0
says: [Korn-Graubard, 11 degrees of freedom]

why: Runs that crashed left no row, and only the roster shows that they are gaps.
spec: |
  outcomes: {ok: [yes, no]}
  observed: {file: data.csv, case: run, roster: launched.csv}
  claims: {reliable: {event: {ok: yes}, above: 0.9}}
files:
  data.csv: |
    run,ok
    a,yes
    c,yes
    d,yes
  launched.csv: |
    run
    a
    b
    c
    d
exit: 1
json: {claims.0.lower: 0.75, claims.0.upper: 1.0}
says: ["no row in the data count as gaps: 1"]

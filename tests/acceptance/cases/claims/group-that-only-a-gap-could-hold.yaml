why: A group that only a gap could hold may hold all the failures, so it is unproven.
spec: |
  outcomes: {shift: [day, night], safe: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {mostly: {event: {safe: yes}, by: [shift], above: 0.5}}
files:
  data.csv: "shift,safe,n\nday,yes,20\n,no,3\n"
exit: 1
json: {claims.0.verdict: holds, claims.1.name: 'mostly [shift=night]', claims.1.verdict: unproven}

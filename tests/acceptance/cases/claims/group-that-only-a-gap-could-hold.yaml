why: A pass for every group that was seen says which groups it does not cover.
spec: |
  outcomes: {shift: [day, night], safe: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {mostly: {event: {safe: yes}, by: [shift], above: 0.5}}
files:
  data.csv: "shift,safe,n\nday,yes,20\n,no,3\n"
exit: 0
says: [No case shows the group shift=night]

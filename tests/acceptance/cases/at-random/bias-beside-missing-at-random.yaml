why: A graph that makes the gaps missing at random leaves `bias` nothing to do, so a pass must not claim to survive it.
spec: |
  outcomes: {x: [a, b], y: [yes, no]}
  missingness: {y: [x]}
  observed: {file: data.csv, count: n}
  message_selector: {bias: 50}
  claims: {c: {event: {y: yes}, above: 0.5}}
files:
  data.csv: |
    x,y,n
    a,yes,140
    a,no,60
    a,,200
    b,yes,140
    b,no,60
exit: 0
says: ["`bias` has no effect"]
never_says: [nonresponse is at most 50]

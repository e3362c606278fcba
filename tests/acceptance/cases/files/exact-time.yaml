why: Equal ends are an exact time, also among half-open intervals.
spec: |
  outcomes: {week: 1..8}
  observed: {file: data.csv, columns: {week: {from: after, to: by, closed: right}}}
  claims: {share: {event: {week: 1..3}}}
files:
  data.csv: |
    after,by
    0,2
    3,3
    2,5
    6,
exit: 0
json:
  claims.0.lower: "1/2"
  claims.0.upper: "3/4"

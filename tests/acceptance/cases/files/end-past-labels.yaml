why: An interval from week 8 on is not week 8.
spec: |
  outcomes: {week: 1..8}
  observed: {file: data.csv, columns: {week: {from: after, to: by, closed: both}}}
  claims: {share: {mean: week, below: 7}}
files:
  data.csv: |
    after,by
    1,3
    8,inf
exit: 2
says: ["data.csv:3:2", "past all labels"]

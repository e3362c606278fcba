why: An interval from 2.4 to 3.6 is not the number 3.
spec: |
  outcomes: {week: 0..9}
  observed: {file: data.csv, columns: {week: {from: after, to: by, closed: both}}}
  claims: {share: {event: {week: 0..3}, above: 0.8}}
files:
  data.csv: |
    after,by
    0,1
    2.4,3.6
exit: 2
says: ["data.csv:3:1", "between two labels", "`range`"]

why: The last column of a table of combinations may hold counts, whatever it is called.
spec: |
  outcomes: {party: [left, right], vote: [yes, no]}
  observed: {file: votes.csv}
  claims: {enough: {event: {vote: yes}, above: 0.3}}
files:
  votes.csv: |
    party,vote,len
    left,yes,4
    left,no,240
    right,yes,9
    right,no,160
exit: 3
says: ["count: len"]

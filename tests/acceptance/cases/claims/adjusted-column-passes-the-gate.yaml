why: Once `adjust` names the column, the gaps are filled from it alone.
spec: |
  outcomes: {ok: [yes, no], paid: [yes, no]}
  observed: {file: data.csv, count: n, adjust: [paid]}
  message_selector: {bias: 2}
  claims: {c: {event: {ok: yes}, above: 0.79}}
files:
  data.csv: |
    ok,paid,n
    yes,yes,39
    no,yes,1
    yes,no,1
    no,no,9
    ,yes,25
exit: 0
json: {claims.0.lower: 0.8504065}

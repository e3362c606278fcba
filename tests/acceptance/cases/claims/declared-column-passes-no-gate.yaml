why: A pass that rests on a column which is only declared is unproven.
spec: |
  outcomes: {ok: [yes, no], paid: [yes, no]}
  observed: {file: data.csv, count: n}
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
exit: 1
json: {claims.0.verdict: unproven, claims.0.lower: 34/45}
says: ["adjust"]

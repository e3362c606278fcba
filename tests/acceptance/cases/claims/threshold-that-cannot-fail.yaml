why: One per cent was meant, and no probability is above 1.
spec: |
  outcomes: {ok: [yes, no]}
  observed: {file: data.csv, count: n}
  claims: {c: {event: {ok: no}, at_most: 1}}
files:
  data.csv: |
    ok,n
    yes,11
    no,9
exit: 2
says: ["this cannot fail"]

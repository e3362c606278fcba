why: The weighted rates by arm are 3/4 and 1/3, and the arms weigh 6 and 9.
spec: |
  outcomes: {arm: [drug, placebo], ok: [yes, no]}
  observed: {file: data.csv, weight: w, confidence: 0.95}
  missingness: {ok: [arm]}
  claims: {c: {event: {ok: yes}, above: 0.4}}
files:
  data.csv: |
    arm,ok,w
    drug,yes,1.5
    drug,yes,1.5
    drug,no,1
    drug,,2
    placebo,yes,2
    placebo,no,2.5
    placebo,no,1.5
    placebo,,3
exit: 1
json: {claims.0.estimate: 0.5, claims.0.verdict: unproven}

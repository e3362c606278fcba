why: With no failure seen on the drug, a shift in its favour still passes and a large one against it does not.
spec: |
  outcomes: {arm: [drug, placebo], ok: [yes, no]}
  observed: {file: data.csv, count: n, confidence: 0.95}
  claims: {c: {event: {ok: yes}, given: {arm: drug}, versus: {arm: placebo}, above: -0.1}}
files:
  data.csv: |
    arm,ok,n
    drug,yes,130
    drug,,40
    placebo,yes,160
    placebo,no,4
    placebo,,6
command: sweep --given 0.001,1,100 --versus 1
exit: 0
json: {sweep.0.holds: false, sweep.1.holds: true, sweep.2.holds: true}

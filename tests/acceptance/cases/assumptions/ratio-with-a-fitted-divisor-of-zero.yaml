why: One event against none makes the fitted ratio infinite, but its lower limit is below 1.
spec: |
  outcomes: {arm: [new, old], rash: [yes, no]}
  missingness: {rash: [arm]}
  observed: {file: trial.csv, count: n, confidence: 0.95}
  claims:
    worse: {event: {rash: yes}, given: {arm: new}, versus: {arm: old}, compare: ratio, above: 1}
    not much worse: {event: {rash: yes}, given: {arm: new}, versus: {arm: old}, compare: odds ratio, below: 2}
files:
  trial.csv: |
    arm,rash,n
    new,yes,1
    new,no,39
    new,,4
    old,no,40
    old,,6
exit: 1
json: {claims.0.verdict: unproven, claims.1.verdict: unproven}

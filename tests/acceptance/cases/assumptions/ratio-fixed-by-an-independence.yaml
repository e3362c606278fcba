why: An independence makes a ratio exactly 1, and the noise of the search must neither show nor decide.
spec: |
  outcomes: {arm: [new, old], rash: [yes, no]}
  assume: [{independent: [arm, rash]}]
  observed: {file: trial.csv, count: n, confidence: 0.95}
  claims:
    worse: {event: {rash: yes}, given: {arm: new}, versus: {arm: old}, compare: ratio, above: 1}
    better: {event: {rash: yes}, given: {arm: new}, versus: {arm: old}, compare: odds ratio, below: 1}
files:
  trial.csv: |
    arm,rash,n
    new,yes,1
    new,no,39
    old,no,40
exit: 1
json: {claims.0.verdict: refuted, claims.1.verdict: refuted}
never_says: ["99999", "00000"]

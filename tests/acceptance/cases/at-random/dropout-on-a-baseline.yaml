why: The drug does nothing, but its sickest patients leave, so complete cases favour it by 20/3.
spec: |
  outcomes: {arm: [drug, placebo], base: {range: [0, 100]}, pain: {range: [0, 100], tails: light}}
  observed: {file: data.csv, count: n, confidence: 0.95}
  message_selector: {bias: 1}
  claims:
    relief: {mean: pain, given: {arm: drug}, versus: {arm: placebo}, below: 0}
    on drug: {mean: pain, given: {arm: drug}}
files:
  data.csv: |
    arm,base,pain,n
    placebo,20,16,12
    placebo,20,24,12
    placebo,40,36,12
    placebo,40,44,12
    placebo,60,56,12
    placebo,60,64,12
    drug,20,16,12
    drug,20,24,12
    drug,40,36,12
    drug,40,44,12
    drug,60,56,3
    drug,60,64,3
    drug,60,,18
exit: 1
json: {claims.0.verdict: unproven, claims.0.complete_cases: -6.666667, claims.1.estimate: 40.0}
says: ["a linear model of base and pain"]

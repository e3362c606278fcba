why: Dropouts count at their week-4 scores, which puts the drug's mean at 55 and the placebo's at 45, not both at 50.
spec: |
  outcomes: {arm: [drug, placebo], week4: {range: [0, 100]}, week8: {range: [0, 100]}}
  observed: {file: data.csv, count: n, adjust: [week4]}
  message_selector: {bias: 1}
  claims: {no worse: {mean: week8, given: {arm: drug}, versus: {arm: placebo}, below: 5}}
files:
  data.csv: |
    arm,week4,week8,n
    drug,30,26,10
    drug,30,34,10
    drug,50,46,10
    drug,50,54,10
    drug,70,66,10
    drug,70,74,10
    placebo,30,26,10
    placebo,30,34,10
    placebo,50,46,10
    placebo,50,54,10
    placebo,70,66,10
    placebo,70,74,10
    drug,70,,20
    drug,,,8
    placebo,30,,20
exit: 1
json: {claims.0.estimate: 10.0, claims.0.complete_cases: '0', claims.0.verdict: refuted}

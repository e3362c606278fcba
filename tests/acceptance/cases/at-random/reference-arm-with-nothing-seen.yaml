why: Nobody on the placebo came to the visit, so the drug's dropouts have no mean to jump to.
spec: |
  outcomes: {arm: [drug, placebo], x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed: {file: data.csv, count: n, adjust: [x], dropouts: {method: jump to reference, reference: {arm: placebo}, visits: [y]}}
  message_selector: {bias: 1}
  claims: {c: {mean: y, given: {arm: drug}, above: 30}}
files:
  data.csv: |
    arm,x,y,n
    drug,20,17,5
    drug,20,23,5
    drug,30,27,5
    drug,30,33,5
    drug,40,37,5
    drug,40,43,5
    drug,40,,10
    placebo,30,,10
exit: 1
json: {claims.0.estimate: null, claims.0.lower: 22.5, claims.0.upper: 47.5}

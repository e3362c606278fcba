why: A reference-based method moves means, which labels lack.
spec: |
  outcomes: {arm: [drug, placebo], site: [a, b], x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed:
    file: data.csv
    dropouts: {method: copy reference, reference: {arm: placebo}, visits: [site, y]}
  claims: {c: {mean: y, given: {arm: drug}, versus: {arm: placebo}, below: 0.5}}
files:
  data.csv: |
    arm,site,x,y
    drug,a,1,4
    drug,b,2,
    placebo,a,3,5
    placebo,b,4,7
exit: 2
says: ["a visit must be a number"]

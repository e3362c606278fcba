why: A number names no arm.
spec: |
  outcomes: {arm: [drug, placebo], site: [a, b], x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed:
    file: data.csv
    dropouts: {method: copy reference, reference: {x: 3}, visits: [y]}
  claims: {c: {mean: y, given: {arm: drug}, versus: {arm: placebo}, below: 0.5}}
files:
  data.csv: |
    arm,site,x,y
    drug,a,1,4
    drug,b,2,
    placebo,a,3,5
    placebo,b,4,7
exit: 2
says: ["the reference arm needs a variable"]

why: Each arm has a dose of its own, so the arms cannot be compared at equal doses.
spec: |
  outcomes: {arm: [drug, placebo], site: [a, b], x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed:
    file: data.csv
  claims: {c: {mean: y, given: {arm: drug}, versus: {arm: placebo}, standardise: [x], below: 0.5}}
files:
  data.csv: |
    arm,site,x,y
    drug,a,9,4
    drug,b,9,3
    placebo,a,0,5
    placebo,b,0,7
exit: 3
json: {claims.0.verdict: undecided}
says: ["does not vary within the sides"]

why: A case of unknown arm changes the weights of both sides.
spec: |
  outcomes: {arm: [drug, placebo], site: [a, b], x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed:
    file: data.csv
  claims: {c: {mean: y, given: {arm: drug}, versus: {arm: placebo}, standardise: [site], below: 0.5}}
files:
  data.csv: |
    arm,site,x,y
    drug,a,1,4
    drug,b,2,
    placebo,a,3,5
    placebo,b,4,7
    ,a,1,4
exit: 2
says: ["to be seen in every case", "arm"]

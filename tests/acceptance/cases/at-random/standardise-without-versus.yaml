why: One side has no other to be held equal to.
spec: |
  outcomes: {arm: [drug, placebo], site: [a, b], x: {range: [0, 100]}, y: {range: [0, 100]}}
  observed:
    file: data.csv
  claims: {c: {mean: y, standardise: [site], below: 0.5}}
files:
  data.csv: |
    arm,site,x,y
    drug,a,1,4
    drug,b,2,
    placebo,a,3,5
    placebo,b,4,7
exit: 2
says: ["`standardise` needs `versus`"]

why: An endpoint that is left out of `visits` would be filled at random, under the name of jump to reference.
spec: |
  outcomes: {arm: [a, b], v1: {range: [0, 9]}, v2: {range: [0, 9]}}
  observed: {file: data.csv, dropouts: {method: jump to reference, reference: {arm: b}, visits: [v1]}}
  claims: {c: {mean: v2, given: {arm: a}, versus: {arm: b}, below: 0}}
files:
  data.csv: |
    arm,v1,v2
    a,1,2
    a,3,
    b,4,6
exit: 2
says: [not among its `visits`]

why: Two models' rows for one item are paired.
spec: |
  outcomes: {old: [right, wrong], new: [right, wrong]}
  observed: {file: data.csv, case: item, columns: {old: {name: mark, at: {model: v1}}, new: {name: mark, at: {model: v2}}}}
  claims: {share: {event: {old: wrong, new: right}}}
files:
  data.csv: |
    item,model,mark
    1,v1,wrong
    2,v1,right
    3,v1,wrong
    2,v2,right
    1,v2,right
exit: 0
json:
  claims.0.lower: "1/3"
  claims.0.upper: "2/3"

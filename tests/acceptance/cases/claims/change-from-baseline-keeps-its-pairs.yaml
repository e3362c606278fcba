why: Dropouts with high baselines are filled from the changes that were seen, not from other people's final values.
spec: |
  outcomes: {pre: {range: [0, inf]}, post: {range: [0, inf]}}
  observed: {file: data.csv}
  message_selector: {bias: 2}
  claims: {falls: {mean: post, minus: {mean: pre}, below: 0}}
files:
  data.csv: |
    id,pre,post
    1,10,11
    2,20.5,23.5
    3,80,
    4,,5
    5,,
exit: 1
json: {claims.0.lower: 9/5, claims.0.upper: 11/5, claims.0.estimate: "2", claims.0.verdict: refuted}

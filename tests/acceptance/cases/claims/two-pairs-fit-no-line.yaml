why: Two complete cases fit any line exactly, so they cannot say what a dropout with a high baseline would have shown.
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
json: {claims.0.upper: inf, claims.0.estimate: null, claims.0.verdict: unproven}
says: [too few cases show the numbers together]
never_says: [Gaps are filled by]

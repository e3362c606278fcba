why: The arms were drawn apart from the scores, though hardly any score is in both.
spec: |
  outcomes: {arm: [drug, placebo], before: {range: [0, 100]}, after: {range: [0, 100]}}
  observed: {file: data.csv, confidence: 0.95}
  assume: [{independent: [arm, before]}]
  claims: {c: {mean: before, above: 15}}
files:
  data.csv: |
    arm,before,after
    drug,43,
    placebo,45,65
    drug,67,22
    placebo,27,69
    drug,67,34
    placebo,35,
    drug,63,45
    placebo,33,69
    drug,32,44
    placebo,52,52
    drug,24,
    placebo,21,71
    drug,57,70
    placebo,46,69
    drug,36,47
    placebo,59,
    drug,26,38
    placebo,26,47
    drug,68,28
    placebo,39,44
    drug,65,
    placebo,30,50
    drug,33,21
    placebo,57,23
exit: 0
json: {claims.0.verdict: holds}
says: ["are not refuted"]

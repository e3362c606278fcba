# A new credit model scored 4,000 loans, and for 4% of them nobody knows if they were repaid. Whatever those hide,
# its F1 is good, its scores are calibrated, it beats the old model on the same loans, and it meets the
# four-fifths rule. The data are invented.
name: Model evaluation
outcomes:
  sex: [f, m]
  score: {range: [0, 1]}
  new: [yes, no]
  old: [yes, no]
  repaid: [yes, no]
derived:
  band:
    low: {score: {below: 0.3}}
    middle: {score: {at_least: 0.3, below: 0.7}}
    high: {score: {at_least: 0.7}}
observed:
  file: model-evaluation.csv
  count: cases
  adjust: [band]
  confidence: 0.95
claims:
  f1: {f1: {predicted: {new: yes}, actual: {repaid: yes}}, above: 0.7}
  calibration: {mean: score, minus: {event: {repaid: yes}}, by: [band], above: -0.1, below: 0.1}
  beats old: {event: {new: {same_as: repaid}}, minus: {event: {old: {same_as: repaid}}}, above: 0}
  four fifths: {event: {new: yes}, given: {sex: f}, versus: {sex: m}, compare: ratio, at_least: 0.8}

# A trial's table has a row for each visit, so a patient who dropped out has no row for week 8. The drug relieves
# pain even if the odds of dropping out are twice as high at some scores as at others. The data are invented.
name: Pain trial
outcomes:
  arm: [drug, placebo]
  pain: {range: [0, 100]}
observed:
  file: pain-trial.csv
  case: patient
  columns:
    pain: {at: {week: 8}}
  confidence: 0.95
message_selector: {bias: 2}
claims:
  relief: {mean: pain, given: {arm: drug}, versus: {arm: placebo}, below: 0}

# A trial's table has a row for each visit, so a patient who dropped out has no row for week 8. The drug relieves
# pain even if its dropouts then fare like the placebo arm, or count as failures. The data are invented.
name: Pain trial
outcomes:
  arm: [drug, placebo]
  base: {range: [0, 100]}
  week4: {range: [0, 100]}
  week8: {range: [0, 100], tails: light}
observed:
  file: pain-trial.csv
  case: patient
  columns:
    base: {name: pain, at: {week: 0}}
    week4: {name: pain, at: {week: 4}}
    week8: {name: pain, at: {week: 8}}
  adjust: [base, week4]
  confidence: 0.95
  dropouts: {method: jump to reference, reference: {arm: placebo}, visits: [week4, week8]}
claims:
  relief: {mean: week8, given: {arm: drug}, versus: {arm: placebo}, standardise: [base], below: 0}
  responds:
    event: {week8: {at_most: 50}, not: {missing: week8}}
    given: {arm: drug}
    versus: {arm: placebo}
    above: 0

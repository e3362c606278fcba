# A trial measured the change in blood pressure after eight weeks, and one patient in eight dropped out. The worst
# case proves nothing, but the drug helps even if dropping out doubles or halves the odds of each value.
# The data are invented.
name: Blood pressure trial
outcomes:
  arm: [drug, placebo]
  site: [north, south]
  baseline: {range: [100, 220]}
  change: {range: [-80, 80], tails: light}
observed:
  file: blood-pressure-trial.csv
  adjust: [site, baseline]
  confidence: 0.95
message_selector: {bias: 2}
claims:
  lowers: {mean: change, given: {arm: drug}, versus: {arm: placebo}, standardise: [baseline], below: 0}
  responds: {event: {change: {at_most: -10}}, given: {arm: drug}, versus: {arm: placebo}, compare: ratio, above: 1}
  typical: {median: change, given: {arm: drug}, by: [site], below: -5}

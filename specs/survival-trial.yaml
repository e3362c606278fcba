# A trial followed 300 patients for two to three years. A censored time says only that the patient lived longer. At
# random, the figures are Kaplan-Meier's, and the claims hold under a bias of 1.5 too. The data are invented.
name: Survival trial
outcomes:
  arm: [drug, placebo]
  days: {range: [0, inf]}
observed:
  file: survival-trial.csv
  columns:
    days: {censored: {cnsr: 1}}
  confidence: 0.95
message_selector: {bias: 1.5}
claims:
  one year: {event: {days: {above: 365}}, given: {arm: drug}, versus: {arm: placebo}, above: 0}
  days gained: {mean: days, up_to: 730, given: {arm: drug}, versus: {arm: placebo}, above: 0}
  median: {median: days, given: {arm: drug}, above: 365}

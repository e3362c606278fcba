# The poor and the rich may refuse to tell their income at different rates, so dropping the refusals is wrong.
# Owning a home goes with income and is assumed not to bear on refusing. That shadow variable identifies the share
# of the poor. The data are invented.
name: Income with a shadow variable
outcomes:
  home: [owned, shared, rented]
  income: [low, high]
missingness:
  income: [income]
observed: {file: shadow-income.csv, count: cases, confidence: 0.95}
claims:
  poor: {event: {income: low}, above: 0.3, complete_cases: unsafe}

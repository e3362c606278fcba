# A trial of 400 patients lost 33 before their outcome was known. The drug helps even if all its dropouts
# stayed ill and all the placebo's were cured, and with sampling error allowed for. The data are invented.
name: Trial with dropout
outcomes: {arm: [drug, placebo], cured: [yes, no]}
observed:
  file: trial-dropout.csv
  count: patients
  confidence: 0.95
claims:
  drug helps: {event: {cured: yes}, given: {arm: drug}, versus: {arm: placebo}, above: 0}

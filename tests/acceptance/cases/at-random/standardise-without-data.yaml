why: The strata's shares come from cases.
spec: |
  outcomes: {arm: [drug, placebo], frail: [yes, no], died: [yes, no]}
  marginal: uniform
  claims: {c: {event: {died: yes}, given: {arm: drug}, versus: {arm: placebo}, standardise: [frail], below: 0}}
exit: 2
says: ["needs a data file"]

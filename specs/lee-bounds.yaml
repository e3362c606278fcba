# Training puts more people in work, so those with pay differ between the arms. Lee bounds give its effect on high
# pay among those who would work either way, if it costs nobody a job. The data are invented.
name: Lee bounds
outcomes: {arm: [control, trained], pay0: [none, low, high], pay1: [none, low, high]}
derived:
  pay:
    none: [{arm: control, pay0: none}, {arm: trained, pay1: none}]
    low: [{arm: control, pay0: low}, {arm: trained, pay1: low}]
    high: [{arm: control, pay0: high}, {arm: trained, pay1: high}]
assume:
  - {independent: [arm, [pay0, pay1]]}
  - {event: {pay0: [low, high], pay1: none}, equals: 0}
observed: {file: lee-bounds.csv, count: cases, columns: {pay0: unobserved, pay1: unobserved, pay: {}}}
claims:
  raises pay: {event: {pay1: high}, minus: {event: {pay0: high}}, given: {pay0: [low, high]}, above: 0}

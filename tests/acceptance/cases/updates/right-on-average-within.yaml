why: The marginal is right on average over all cases, yet not within each shift, and the report says where.
spec: |
  outcomes: {shift: [day, night], faults: [0, 1, 4]}
  marginal: {weights: {day: {0: 3, 1: 1}, night: {0: 1, 1: 2, 4: 1}}}
  messages: {see: {reveal: [shift]}}
  tasks: {faults: faults}
  expect:
    naive: {level: right_on_average, within: shift}
    marginal: {level: unbiased, within: [shift]}
exit: 1
json:
  gates.0.passed: true
  gates.1.found: not unbiased
  results.1.levels.unbiased: true
  results.1.within.0.counterexample.given: shift=day
  results.1.within.0.counterexample.predicted: 7/8
  results.1.within.0.counterexample.actual: 1/4
says: ["Given 'shift=day', the mean for 'faults' can be 1/4 while the predictions average 7/8."]

why: The counterexample uses an outcome never seen on its own, so the report must not claim at-random of all outcomes.
spec: |
  outcomes: [red, blue]
  messages: {red: [red], blue: [blue], hidden: [red, blue]}
  observed: {counts: {red: 6, hidden: 2}}
  message_selector: {bias: 1}
exit: 1
says: [hides only 'blue', "at random (bias 1), but only among the outcomes that were seen on their own."]

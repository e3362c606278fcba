why: Where bounding every value would take too many linear programs, one counterexample still gives the verdict.
spec: |
  outcomes: 1..400
  marginal: uniform
  messages: {low: 1..300, high: 101..400}
  message_selector: {bias: 4}
exit: 1
json: {verdicts.naive: unsafe, verdicts.marginal: safe, results.0.gap: null}
says: ["unsafe, gap at least"]

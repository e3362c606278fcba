why: At random, 3 in 4 of the hidden are red; two more cases of each colour make naive conditioning say 5 in 8.
spec: |
  outcomes: [red, blue]
  messages: {red: [red], blue: [blue], hidden: [red, blue]}
  observed: {counts: {red: 3, blue: 1, hidden: 4}, smoothing: 2}
  message_selector: {bias: 1}
exit: 1
json:
  results.0.verdict: unsafe
  results.0.gap: 0.125
says: [Reports are coarsened at random (bias 1).]

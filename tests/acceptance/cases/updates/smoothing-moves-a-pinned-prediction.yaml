why: The counts fix the marginal, yet a smoothed update predicts something else, and so is not valid.
spec: |
  outcomes: [sprouts, rots]
  messages: {up: [sprouts], down: [rots], eaten: [sprouts, rots]}
  observed: {counts: {up: 9}, smoothing: 1}
  expect: {marginal: safe}
exit: 1
json:
  results.1.verdict: unsafe
  results.1.gap: 1/11
says: [any report sprouts 10/11 1, Smoothing adds 1 complete case to]

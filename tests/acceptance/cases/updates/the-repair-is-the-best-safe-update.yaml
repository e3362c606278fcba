why: Where joining overlapping reports is sharper than the marginal, its predictions are the ones shown.
spec: |
  outcomes: 1..5
  marginal: uniform
  messages: {low: [1, 2], middle: [2, 3], high: [4, 5]}
  tasks: {odd: [1, 3, 5]}
exit: 1
says: ["Best safe update for odd: the finest safe coarsening", low or middle yes 2/3, high yes 1/2]

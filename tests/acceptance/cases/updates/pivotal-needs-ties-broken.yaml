why: In Monty Hall, naive conditioning is not pivotal however its ties are broken, and pretending a fair coin is.
spec: |
  outcomes: [a, b, c]
  marginal: uniform
  messages: {opens c: [a, b], opens b: [a, c]}
  updates: {fair coin: {pretend: uniform}}
  expect: {fair coin: pivotal}
exit: 0
json: {results.0.levels.pivotal: false, results.2.levels.pivotal: true}
says: ["Best safe update for outcome: marginal", any report a 1/3]

why: An even prediction gives what happens the same chance whatever it is, which does not make it pivotal.
spec: |
  outcomes: [late, on time]
  marginal: {late: 1/20, on time: 19/20}
  updates: {toss-up: {table: {nothing: {late: 1/2, on time: 1/2}}}}
  expect: {toss-up: pivotal}
exit: 1
json: {results.2.levels.pivotal: false, gates.0.found: not pivotal}

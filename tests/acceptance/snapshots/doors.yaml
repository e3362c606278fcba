name: Three doors
outcomes: [a, b, c]
marginal: uniform
messages:
  opens c: [a, b]
  opens b: [a, c]
tasks:
  car behind a: [a]
claims:
  staying is fair: {event: a, given: {message: opens c}, at_least: 1/4}
expect:
  naive: safe
  marginal: safe

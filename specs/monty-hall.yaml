# You pick door a. The host, who knows where the car is, opens another door that hides a goat.
# When the car is behind a he has a choice, and nobody told you how he makes it.
name: Monty Hall
outcomes: [a, b, c]
marginal: uniform
messages:
  opens c: [a, b]
  opens b: [a, c]
tasks:
  car behind a: [a]
expect:
  naive: unsafe
  marginal: safe

# Message r is always true, and s is true of a and b. The sender cannot tell a from b, so both choose alike.
# That caps the chance of a given r at 1/3; a sender who could tell them apart would reach 1/2.
name: Tied outcomes
outcomes: [a, b, c]
derived:
  looks like: {a or b: [a, b], c: [c]}
marginal: uniform
messages:
  r: {}
  s: [a, b]
message_selector: {depends_on: [looks like]}
expect:
  naive: unsafe
  marginal: safe

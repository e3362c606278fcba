# The overlapping dice again, but on a 3 or a 4 I toss a fair coin. Naive conditioning is still wrong:
# after "3 to 6" a 3 has chance 1/6, not 1/4. Bayes' rule with the coin in it is right.
name: Overlapping dice with a fair coin
outcomes: 1..6
marginal: uniform
messages:
  1 to 4: 1..4
  3 to 6: 3..6
message_selector:
  rules:
    - {when: 3..4, choose: {3 to 6: 1/2}}
updates:
  with the coin: {pretend: uniform}
expect:
  naive: unsafe
  with the coin: valid

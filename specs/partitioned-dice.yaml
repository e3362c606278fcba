# I roll a fair die and tell you either "1 or 2" or "3 to 6". The messages do not overlap, so I have
# no choice, and conditioning gives the true probability.
name: Partitioned dice
outcomes: 1..6
marginal: uniform
messages:
  1 or 2: 1..2
  3 to 6: 3..6
expect:
  naive: valid

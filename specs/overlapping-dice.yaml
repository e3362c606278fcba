# I roll a fair die and tell you either "1 to 4" or "3 to 6". On a 3 or a 4 I choose which, so after
# "3 to 6" the chance of a six is anywhere from 1/4 to 1/2. After Grünwald (2013), Examples 2 to 4.
name: Overlapping dice
outcomes: 1..6
marginal: uniform
messages:
  1 to 4: 1..4
  3 to 6: 3..6
expect:
  naive: unsafe
  marginal: safe

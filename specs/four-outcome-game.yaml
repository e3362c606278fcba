# Two messages share the outcome x2, and nobody knows which of them it sends.
# The best reply depends on how you are scored: against log loss the worst selector sends the first message
# with x2 one time in six, and against Brier loss 11/3 - 2 sqrt 3 of the time. Compare `safeprob robust` with
# `--loss log` and `--loss brier`. Best in the worst case is not safe: either update can still be wrong.
# The game is from van Ommen, Koolen, Feenstra and Grünwald, "Robust probability updating" (2016).
name: Four-outcome game
outcomes: [x1, x2, x3, x4]
marginal: {x1: 1/3, x2: 1/3, x3: 1/6, x4: 1/6}
messages:
  first: [x1, x2]
  second: [x2, x3, x4]
updates:
  best for log: {robust: log}
  best for Brier: {robust: brier}
expect:
  naive: unsafe
  marginal: safe
  best for log: unsafe
  best for Brier: unsafe

"""Limits of `safeprob explain`."""

MAX_LEAST_BIAS_CELLS = 3000
"""For the least `bias` that leaves a member. The search solves about forty linear programs of this size."""

MAX_COMPARISONS_UNWEIGHED = 16
"""So many tests of ignorability are made, in hope of a refutation, before the cost of them all is weighed."""

MAX_CALLS_A_COMPARISON = 8
"""Optimisations in one such test: it spans four dimensions, and looks both ways along each."""

MAX_ASSUMPTIONS_TIMES_CELLS = 2 * 10**7
"""For a counterexample written as `assume`. Each line becomes a vector over the cells, so more would load slowly."""

MAX_PASTED_LINES = 40
"""Of a counterexample that is printed without `--all`: about one screen."""

MAX_PASTED_CHARACTERS = 2400
"""The same, for one whose lines are long: sixty characters a line."""

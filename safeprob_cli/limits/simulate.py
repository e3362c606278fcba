"""Limits of `safeprob simulate`."""

MAX_ROUNDS = 10**9
"""The tallies are one multinomial draw, whose count must fit in 32 bits on every platform."""

MAX_EXACTLY_SCORED_GROUPS = 200
"""Each group has its own denominator, so past this many the expected losses are summed as floats."""

"""Limits on confidence limits."""

from fractions import Fraction

MAX_SAMPLED_CASES = 10**12
"""Past this, a float no longer tells a count from the next with room to spare."""

MIN_TAIL = Fraction(1, 10**15)
"""The chance with which one limit may err. SciPy's distribution functions are not relied on further out."""

MAX_MAGNITUDE = 1e80
"""Of the values that are averaged, and of the inverse of their range. Their cubes must fit a float."""

MAX_SAMPLED_CONSTRAINTS = 2_000
"""Assumptions, rules and ranges of the marginal. Their covariance matrix takes a few seconds at this size."""

MAX_PERTURBED_ENTRIES = 200_000
"""A linear program's entries times its pairs of perturbed copies. A larger program gets fewer copies."""

MAX_TIPPING_BIAS = 1e30
"""Limits that hold at this `bias` are taken to hold at every finite one. No sample has odds that it leaves intact."""

MAX_UNPOOLED_REPORTS = 100_000
"""Distinct values in a mean's table. Its limits take a quarter of a second at this size; past it, values are binned."""

MAX_COMPLETION_STEPS = 100
"""Of Dinkelbach's iteration on one side in floats. It converges faster than linearly."""

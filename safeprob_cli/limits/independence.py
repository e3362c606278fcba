"""Limits on claims under a missingness graph, independences or error rates."""

MAX_INDEPENDENCE_CELLS = 100_000
"""Ways to fill the gaps in all the variables. Each is an unknown of exact equations, and this many take seconds."""

MAX_LIKELIHOOD_CELLS = 10_000
"""The same under `confidence`, with the rows that were never seen. The degrees of freedom take a dense rank."""

MAX_ELIMINATION_STEPS = 20_000_000
"""Products of two fractions in solving the equations. Each takes about a microsecond, unless the numbers are long."""

MAX_RANGED_ERRORS = 8
"""Recorded labels with a range of chances, for one true label, under `confidence`. k ranges have k * 2^k corners."""

MAX_LIKELIHOOD_STEPS = 5_000
"""Of one quasi-Newton search. Most end within 300."""

PROFILED_CLASSES = 10
"""Under `confidence`, a number with more than twice as many values is cut into so many classes."""

MIN_CASES_A_ROW = 3
"""For each distinct row that such classes allow. In a sparser table, profile limits are wider than the worst case's."""


def tested_classes(cases: int) -> int:
    """Of each number in the test of fit. With about one case a value, its statistic would be far from chi-square."""
    return min(2 + cases // 150, 4)


MAX_PROFILE_STEPS = 20_000
"""Of all the searches for one claim's limits. Each takes about 0.2 ms, and most claims need under 2,000."""

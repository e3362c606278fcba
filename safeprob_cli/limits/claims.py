"""Limits on answering claims."""

from fractions import Fraction

ROUNDING = Fraction(1, 10**9)
"""How far a probability that rests on a rounded baseline may be off."""

MAX_CLAIM_CELLS = 2**24
"""Ways to fill the gaps in the variables that a claim and the assumptions name. Each takes about 100 bytes."""

MAX_FITTED_CELLS = 1_500_000
"""The same for the variables of `adjust`. The missing-at-random fit takes a few seconds at this size."""

MAX_POOL_CELLS = 300_000
"""Pairs of a gap in a measured number and a value that may fill it. Past this, neighbouring values are pooled."""

MIN_PIECES = 12
"""The fewest such pools for one gap. They keep its mean, and all but about 1% of the shift that `bias` allows it."""

MAX_BANDS = 100
"""Of a forecast. Each is a claim of its own."""

MAX_MERGED_BANDS = 20
"""Among which the finest safe merging is sought. That takes up to a claim for each run of neighbours."""

MAX_SHARE_BEYOND = Fraction(1, 100)
"""Of the cases: gaps beyond all complete cases that the at-random figure still fills from the nearest class."""

CASES_A_COEFFICIENT = 5
"""A flexible fit needs so many complete cases on each side. With fewer, its limits would say nothing."""

MAX_EM_STEPS = 3_000
"""Of a regression's fit. Most take under 100, and it slows down as fewer cases show all the numbers together."""

MAX_GROUPS = 5_000
"""Of one claim's `by`. Each group is answered on its own, and this leaves room for every county of a country."""

MAX_SEARCHED_CELLS = 3_000
"""For a search over `bias` in which each step is a linear program of its own. It takes some 40 steps."""

MAX_EXACT_SHARES = 2_000
"""In the at-random figure each report with a gap has its own denominator. Past this many, shares are rounded."""

MAX_COMMON_BITS = 256
"""Of a common denominator of the strata's seen values. Past it, the odds between strata are rounded."""

MAX_RATIO_STEPS = 20
"""Of Dinkelbach's iteration on a ratio of two sides. It converges faster than linearly."""

MAX_WHOLE_OUTCOMES = 4_096
"""Up to this many outcomes, a counterexample has every declared variable, and not just those of its claim."""

MAX_JOINT_ROWS = 10_000
"""Of a counterexample on a data file. Naming more rows would take longer than finding them."""

MAX_UNSEEN_NAMES = 1_000
"""Outcomes that were never seen on their own, as listed in the JSON."""

MAX_SETTLED_PATTERNS = 200
"""Kinds of gap that are tried in saying what would settle a claim. More could not be told in a sentence."""

MAX_CLAIMS_SHOWN = 60
"""Rows of the table of claims without `--all`: about two screens."""

MAX_SWEPT_SHIFTS = 101
"""On one side of a sweep. Each point of the grid is worked out on its own, with its confidence limits."""

"""The limits on a statistical model. Each range includes its ends, and the numerics are tested up to them."""

from fractions import Fraction

MAX_TRIALS = 100_000
"""Of a binomial. Each method finds an interval for every count of successes, by one root search an end."""

MAX_OVERRUN_TRIALS = 100
"""Of a binomial whose `overrun` is gated. That takes an action for every count, and for a contour each action is an
integral over thousands of intervals."""

MAX_SAMPLE_SIZE = 10**15
"""Of a normal sample. It costs no time, but a float must hold it exactly."""

MAX_METHODS = 20
"""Each costs as much as a study of its own, and takes a row of every table."""

MAX_PAYOFFS = 20
"""Of a bet. Each costs two binomial tails at every parameter value that the search for the worst one tries."""

INFERENCE_LEVEL_RANGE = (Fraction(1, 10**6), 1 - Fraction(1, 10**12))
"""Nearer 0 the two ends of an interval cannot be told apart, and nearer 1 coverage cannot be told from the level."""

PRIOR_RANGE = (Fraction(1, 10**9), Fraction(10**6))
"""Of each shape of a beta prior. Outside it, a shape or a count would be lost to rounding beside the other."""

SD_RANGE = (Fraction(1, 10**50), Fraction(10**50))
"""Of a normal's standard deviation, so that its square, and any distance in standard errors, fits a float."""

MAX_INFERENCE_MAGNITUDE = 10**50
"""Of a sample mean, a finite end of a hypothesis and a bet's gain, for the same reason."""

CHANCE_RELATIVE_ERROR = 1e-9
"""Allowed for in every computed chance. The errors measured against exact arithmetic are far smaller."""

MAX_CURVE_POINTS = 2000
"""Of a line in a chart: more than a screen can show, and few enough to keep a page small."""

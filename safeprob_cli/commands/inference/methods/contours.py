"""The two binomial methods that give a possibility contour in place of a posterior.

Clopper-Pearson's contour is twice the smaller tail, whose level sets are its intervals.
"""

import math
from fractions import Fraction

import numpy as np

from safeprob_cli.commands.inference.methods import likelihood_ratio
from safeprob_cli.commands.inference.methods.coverage import CountIntervals
from safeprob_cli.commands.inference.methods.posterior import quantiles
from safeprob_cli.commands.inference.methods.tails import at_most, log_odds
from safeprob_cli.model.inference import Hypothesis, Kind
from safeprob_cli.numerics.ratios import Floats, Indices


def intervals(kind: Kind, n: int, alpha: float) -> CountIntervals:
    """For each count, the smallest closed interval that holds every parameter at which the contour exceeds `alpha`."""
    upper = upper_ends(kind, n, np.arange(n + 1), alpha)
    return CountIntervals(-upper[::-1], upper)


def upper_ends(kind: Kind, n: int, y: Indices, alpha: Floats | float) -> Floats:
    """After `y` successes, the supremum of the log-odds at which the contour exceeds `alpha`."""
    if kind is Kind.POSSIBILITY:
        return likelihood_ratio.upper_ends(n, y, alpha)
    # Clopper and Pearson's (1934) end is a quantile of Beta(y + 1, n - y), found here from its mirror image.
    return -quantiles(((Fraction(0), Fraction(1)),), n, n - y, alpha / 2)


def plausibility(kind: Kind, n: int, y: Indices, low: Floats | float, high: Floats | float) -> Floats:
    """The contour's maximum over a closed range of log-odds, which may be one point."""
    return np.minimum(_upper_side(kind, n, y, low, high), _upper_side(kind, n, n - y, -high, -low))


def _upper_side(
    kind: Kind, n: int, y: Indices, low: Floats | float, high: Floats | float, *, open_low: bool = False
) -> Floats:
    """The supremum from `low` to `high` of the contour's side above y/n, which is taken as 1 below y/n."""
    if kind is Kind.POSSIBILITY:
        return likelihood_ratio.greatest(n, y, low, high, open_low=open_low)
    return np.minimum(1, 2 * at_most(n, y, low))


def doubts(kind: Kind, n: int, hypothesis: Hypothesis) -> Floats:
    """For each count, the contour's supremum over the parameters at which the hypothesis is false."""
    y = np.arange(n + 1)
    low, high = log_odds(hypothesis.low), log_odds(hypothesis.high)
    if hypothesis.low > 1 or hypothesis.high < 0:
        return np.full(n + 1, float(hypothesis.inside))
    if not hypothesis.inside:
        return plausibility(kind, n, y, low, high)
    doubt = np.zeros(n + 1)
    # It is false above `high` and below `low`, which is above `-low` in the mirror image.
    for count, end in ((y, high), (n - y, -low)):
        if end < math.inf:
            doubt = np.maximum(doubt, _upper_side(kind, n, count, end, math.inf, open_low=True))
    return doubt

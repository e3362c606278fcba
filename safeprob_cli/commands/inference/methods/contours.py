"""The two binomial methods that give a possibility contour in place of a posterior.

Clopper-Pearson's contour is twice the smaller tail, whose level sets are its intervals.

At a parameter, the likelihood-ratio contour (Martin, arXiv:2112.13247) is the chance of a count whose relative
likelihood is no greater than that of the count `y`. Above y/n those are the counts up to `y` and from some *partner*
`k` on. The partner moves up by one at each *jump*, where the two are equally likely, and the contour drops just past
it. Between jumps the contour is one less the chance of a run of counts, so it has no interior maximum: its *peaks* are
at the jumps. The searches rely on the peaks falling outwards, which the tests check. Each of its routines serves the
side above y/n and gives 1 below it.
"""

import math
from fractions import Fraction

import numpy as np

from safeprob_cli.commands.inference.methods.coverage import CountIntervals
from safeprob_cli.commands.inference.methods.posterior import quantiles
from safeprob_cli.commands.inference.methods.rounding import roots, tie
from safeprob_cli.commands.inference.methods.tails import FAR, at_least, at_most, best_log_likelihood, log_odds
from safeprob_cli.limits.inference import CHANCE_RELATIVE_ERROR
from safeprob_cli.model.inference import Hypothesis, Kind
from safeprob_cli.numerics.indexing import first_true
from safeprob_cli.numerics.ratios import Floats, Indices, Mask

_FAINT = 1e-4


def intervals(kind: Kind, n: int, alpha: float) -> CountIntervals:
    """For each count, the smallest closed interval that holds every parameter at which the contour exceeds `alpha`."""
    upper = upper_ends(kind, n, np.arange(n + 1), alpha)
    return CountIntervals(-upper[::-1], upper)


def upper_ends(kind: Kind, n: int, y: Indices, alpha: Floats | float) -> Floats:
    """After `y` successes, the supremum of the log-odds at which the contour exceeds `alpha`."""
    if kind is Kind.POSSIBILITY:
        return _likelihood_ratio_ends(n, y, alpha)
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
        return greatest(n, y, low, high, open_low=open_low)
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


def jump(n: int, y: Indices, k: Indices) -> Floats:
    """The log-odds up to which `k`, above `y`, is at least as extreme. Past n it always is."""
    rise = best_log_likelihood(n, np.minimum(k, n)) - best_log_likelihood(n, y)
    return np.where(k > n, np.inf, rise / (k - y))


def height(n: int, y: Indices, k: Indices, t: Floats | float) -> Floats:
    """The contour at `t`, where `k` is the partner."""
    return np.where(k == y + 1, 1.0, at_most(n, y, t) + at_least(n, k, t))


def greatest(n: int, y: Indices, low: Floats | float, high: Floats | float, *, open_low: bool = False) -> Floats:
    """The contour's supremum from `low` to `high`: at `low`, or at the next peak if that comes in time."""
    probe = low + tie(low) if open_low else low - tie(low)
    partner = first_true(lambda k: jump(n, y, k) >= probe, y + 1, np.full(len(y), n + 1))
    next_peak = np.minimum(high, jump(n, y, partner))
    return np.maximum(height(n, y, partner, low), height(n, y, partner, next_peak))


def _likelihood_ratio_ends(n: int, y: Indices, alpha: Floats | float) -> Floats:
    """The supremum of the log-odds at which the contour exceeds `alpha`. With no failure it is infinite."""
    ends = np.full(len(y), np.inf)
    bounded = y < n
    ends[bounded] = _finite_upper_ends(n, y[bounded], np.broadcast_to(alpha, len(y))[bounded])
    return ends


def _finite_upper_ends(n: int, y: Indices, alpha: Floats) -> Floats:
    """Past its last peak above `alpha`, the contour either drops to `alpha` at once or slides down to it."""

    def peak_is_low(k: Indices) -> Mask:
        return height(n, y, k, jump(n, y, k)) <= alpha

    def excess(t: Floats, y: Indices, k: Indices, alpha: Floats) -> Floats:
        return height(n, y, k, t) - alpha

    partner = first_true(peak_is_low, y + 2, np.full(len(y), n + 1))
    ends = jump(n, y, partner - 1)
    next_peak = np.minimum(jump(n, y, partner), FAR)
    slides = height(n, y, partner, ends) > alpha
    ends[slides] = roots(excess, ends[slides], next_peak[slides], y[slides], partner[slides], alpha[slides])
    return ends


def visible_range(n: int, y: int) -> tuple[float, float]:
    """The log-odds between which the contour is high enough to show in a table or a chart."""
    mirrored_low, high = _likelihood_ratio_ends(n, np.array([n - y, y]), _FAINT)
    return -mirrored_low, high


def false_alarm_chance(n: int, t: float, alpha: float) -> float:
    """The chance at `t` of a count whose contour there is at most `alpha`. Such counts make up two tails."""
    clearly_above = alpha * (1 + CHANCE_RELATIVE_ERROR)

    def lower_tail(t: float) -> float:
        first_plausible = first_true(lambda y: greatest(n, y, t, t) > clearly_above, np.array([0]), np.array([n]))
        return float(at_most(n, first_plausible - 1, t)[0])

    return lower_tail(t) + lower_tail(-t)

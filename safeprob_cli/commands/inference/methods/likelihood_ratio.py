"""The likelihood-ratio contour of the binomial (Martin, arXiv:2112.13247).

At a parameter it is the chance of a count whose relative likelihood is no greater than that of the count `y`.
Above y/n those are the counts up to `y` and from some *partner* `k` on. The partner moves up by one at each
*jump*, where the two are equally likely, and the contour drops just past it. Between jumps the contour is one
less the chance of a run of counts, so it has no interior maximum: its *peaks* are at the jumps. The searches
rely on the peaks falling outwards, which the tests check. Each routine here serves the side above y/n and
gives 1 below it.
"""

import numpy as np

from safeprob_cli.commands.inference.methods.rounding import RELATIVE_ERROR, tie
from safeprob_cli.commands.inference.methods.search import first_true, roots
from safeprob_cli.commands.inference.methods.tails import FAR, at_least, at_most, best_log_likelihood
from safeprob_cli.numerics.ratios import Floats, Indices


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
    k = first_true(lambda k: jump(n, y, k) >= probe, y + 1, np.full(len(y), n + 1))
    return np.maximum(height(n, y, k, low), height(n, y, k, np.minimum(high, jump(n, y, k))))


def upper_ends(n: int, y: Indices, alpha: Floats | float) -> Floats:
    """The supremum of the log-odds at which the contour exceeds `alpha`."""
    ends = np.full(len(y), np.inf)
    bounded = y < n
    cut, y = np.broadcast_to(alpha, len(y))[bounded], y[bounded]
    k = first_true(lambda k: height(n, y, k, jump(n, y, k)) <= cut, y + 2, np.full(len(y), n + 1))
    found = jump(n, y, k - 1)
    slides = height(n, y, k, found) > cut
    y, k, cut = y[slides], k[slides], cut[slides]
    found[slides] = roots(lambda t, i: height(n, y[i], k[i], t) - cut[i], found[slides], np.minimum(jump(n, y, k), FAR))
    ends[bounded] = found
    return ends


def false_alarms(n: int, t: float, alpha: float) -> float:
    """The chance at `t` of a count whose contour there is at most `alpha`. Such counts make up two tails."""
    cut = alpha * (1 + RELATIVE_ERROR)

    def tail(t: float) -> float:
        kept = first_true(lambda y: greatest(n, y, t, t) > cut, np.array([0]), np.array([n]))
        return float(at_most(n, kept - 1, t)[0])

    return tail(t) + tail(-t)

"""The lines that the charts draw for a binomial method."""

import numpy as np
from scipy.special import expit, logit

from safeprob_cli.commands.inference.methods import contours, likelihood_ratio, posterior
from safeprob_cli.commands.inference.methods.coverage import CountIntervals, coverage_curve
from safeprob_cli.commands.inference.methods.gambling import redundancy
from safeprob_cli.commands.inference.methods.rounding import tie
from safeprob_cli.commands.inference.result import Curves, Points
from safeprob_cli.limits.inference import MAX_CURVE_POINTS
from safeprob_cli.model.inference import BETA_PRIORS, Kind, Method, Study
from safeprob_cli.numerics.ratios import Floats

_GRID = np.linspace(0, 1, 401)
_SHOWN_MISSES = 3
"""A coverage chart reaches down to at least this many times the allowed chance of a miss."""


def binomial_curves(study: Study, method: Method, intervals: CountIntervals) -> Curves:
    """The coverage of the method's `intervals`, and its contour and redundancy if it has them."""
    n = study.model.n
    coverage = _thinned(*coverage_curve(intervals, logit(_GRID)))
    curves = Curves(coverage, _coverage_floor(coverage, float(1 - study.level)))
    if method.kind is Kind.POSSIBILITY and study.data is not None:
        return curves._replace(contour=_contour_curve(n, int(study.data)))
    if method.kind in BETA_PRIORS:
        (prior,) = posterior.priors_of(method)
        return curves._replace(redundancy=redundancy(prior, n, _GRID[::2]))
    return curves


def _coverage_floor(coverage: Points, alpha: float) -> float:
    """A height that the coverage of at least nine tenths of the parameters lies above."""
    thetas, values = np.array(coverage).T
    evenly_spaced = np.interp(np.linspace(0, 1, len(thetas)), thetas, values)
    return min(1 - _SHOWN_MISSES * alpha, float(np.quantile(evenly_spaced, 0.1)))


def _contour_curve(n: int, y: int) -> Points:
    """On a grid across the part that is not faint, and at and beside each jump there."""
    low, high = likelihood_ratio.visible_range(n, y)
    jumps_above = likelihood_ratio.jump(n, np.array([y]), np.arange(y + 1, n + 1))
    jumps_below = -likelihood_ratio.jump(n, np.array([n - y]), np.arange(n - y + 1, n + 1))
    jumps = np.concatenate([jumps_above[jumps_above <= high], jumps_below[jumps_below >= low]])
    grid = logit(np.linspace(expit(low), expit(high), len(_GRID)))
    t = np.sort(np.concatenate([grid, jumps - 2 * tie(jumps), jumps, jumps + 2 * tie(jumps)]))
    return _thinned(expit(t), contours.plausibility(Kind.POSSIBILITY, n, np.full(len(t), y), t, t))


def _thinned(thetas: Floats, values: Floats) -> Points:
    """Of a long line, its ends and the lowest and highest point of each stretch, so that no dip is lost."""
    kept = np.arange(len(values))
    if len(kept) > MAX_CURVE_POINTS:
        extremes = [kept[0], kept[-1]]
        for stretch in np.array_split(kept, MAX_CURVE_POINTS // 2 - 1):
            extremes += [stretch[values[stretch].argmin()], stretch[values[stretch].argmax()]]
        kept = np.unique(extremes)
    return tuple(zip(thetas[kept].tolist(), values[kept].tolist(), strict=True))

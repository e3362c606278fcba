"""One method's results and curves for the binomial."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit

from safeprob_cli.commands.inference.methods import contours, likelihood_ratio, posterior
from safeprob_cli.commands.inference.methods.coverage import IntervalChart, coverage_curve, worst_coverage
from safeprob_cli.commands.inference.methods.false_confidence import false_confidence
from safeprob_cli.commands.inference.methods.gambling import gambling, redundancy
from safeprob_cli.commands.inference.methods.results import Action, Assessment, Belief, Contour, Curves, Points
from safeprob_cli.commands.inference.methods.rounding import VALIDITY, tie
from safeprob_cli.model.inference import MAX_METHODS, Kind, Method, Study
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

MAX_POINTS = 2000
_TABLE = tuple(tenths / 10 for tenths in range(1, 10))
_TENTHS_UP_TO = 25
"""With more trials the standard error is below a tenth at every parameter, so tenths can miss the contour."""
_STEPS = 12
_GRID = np.linspace(0, 1, 401)
_FAINT = 1e-4
"""The contour is drawn in detail where it is above this."""
_ONE_TAIL = "all the intervals overlap, so only one tail can miss, and its chance is at most 1 - level"


def assess(study: Study, method: Method) -> Assessment:
    n, y, alpha = study.model.n, _successes(study), 1 - study.level
    priors = posterior.priors_of(method)
    intervals = _intervals(method, n, float(alpha))
    theorem = None if priors else VALIDITY
    if method.kind is Kind.FIDUCIAL and alpha <= Fraction(1, 2**n):
        theorem = _ONE_TAIL
    return Assessment(
        method.name,
        worst_coverage(intervals, float(alpha), theorem),
        None if y is None else (float(expit(intervals.lower[y])), float(expit(intervals.upper[y]))),
        _action(study, method),
        _belief(study, method),
        gambling(priors[0], n, y, _TABLE) if priors and len(priors) == 1 else None,
        _contour(n, y, float(alpha)) if method.kind is Kind.POSSIBILITY else None,
    )


def curves(study: Study, method: Method) -> Curves:
    n, y = study.model.n, _successes(study)
    priors = posterior.priors_of(method)
    return Curves(
        method.name,
        _thinned(*coverage_curve(_intervals(method, n, float(1 - study.level)), logit(_GRID))),
        _contour_curve(n, y) if method.kind is Kind.POSSIBILITY and y is not None else (),
        redundancy(priors[0], n, _GRID[::2]) if priors and len(priors) == 1 else (),
    )


def _successes(study: Study) -> int | None:
    return None if study.data is None else int(study.data)


@lru_cache(maxsize=MAX_METHODS)
def _intervals(method: Method, n: int, alpha: float) -> IntervalChart:
    """These take most of the time, so they are kept for the curves."""
    y = np.arange(n + 1)
    priors = posterior.priors_of(method)
    if priors is None:
        upper = contours.upper_ends(method.kind, n, y, alpha)
        return IntervalChart(-upper[::-1], upper)
    lower = posterior.quantiles(priors, n, y, alpha / 2)
    mirror = posterior.mirrored(priors)
    return IntervalChart(lower, -(lower if mirror == priors else posterior.quantiles(mirror, n, y, alpha / 2))[::-1])


def _action(study: Study, method: Method) -> Action | None:
    y = _successes(study)
    if y is None or study.loss is None:
        return None
    if priors := posterior.priors_of(method):
        return posterior.bayes_action(priors, study.model.n, y, study.loss)
    return contours.choquet_action(method.kind, study.model.n, y, study.loss)


def _belief(study: Study, method: Method) -> Belief | None:
    n, y = study.model.n, _successes(study)
    if study.hypothesis is None:
        return None
    if priors := posterior.priors_of(method):
        doubt, scale = posterior.doubts(priors, n, study.hypothesis)
    else:
        doubt = scale = contours.doubts(method.kind, n, study.hypothesis)
    found = false_confidence(study.hypothesis, doubt, scale, float(1 - study.level), None if priors else VALIDITY)
    return found if y is None else found._replace(belief=float(1 - doubt[y]))


def _contour(n: int, y: int | None, alpha: float) -> Contour:
    values, alarms = [], []
    for theta in _TABLE if y is None or n <= _TENTHS_UP_TO else _round_points(n, y):
        t = logit(theta)
        if y is not None:
            values.append((theta, float(contours.plausibility(Kind.POSSIBILITY, n, np.array([y]), t, t)[0])))
        alarms.append((theta, likelihood_ratio.false_alarms(n, t, alpha)))
    return Contour(tuple(values), tuple(alarms), Verdict.VALID)


def _span(n: int, y: int) -> Floats:
    """The log-odds between which the contour is not faint."""
    mirrored, high = likelihood_ratio.upper_ends(n, np.array([n - y, y]), _FAINT)
    return np.array([-mirrored, high])


def _round_points(n: int, y: int) -> tuple[float, ...]:
    """Across the contour, in steps of 1, 2 or 5 times a power of ten."""
    low, high = expit(_span(n, y))
    least = (high - low) / _STEPS
    unit = Fraction(10) ** math.floor(math.log10(least))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= least)
    points = (step * index for index in range(math.ceil(low / step), math.floor(high / step) + 1))
    return tuple(float(point) for point in points if 0 < point < 1)


def _contour_curve(n: int, y: int) -> Points:
    """On the grid, on a finer one where the contour is not faint, and on both sides of each jump there."""
    low, high = _span(n, y)
    above, below = (likelihood_ratio.jump(n, np.array([c]), np.arange(c + 1, n + 1)) for c in (y, n - y))
    jumps = np.concatenate([above[above <= high], -below[-below >= low]])
    grid = logit(np.concatenate([_GRID, np.linspace(expit(low), expit(high), len(_GRID))]))
    t = np.sort(np.concatenate([grid, jumps - 2 * tie(jumps), jumps + 2 * tie(jumps)]))
    return _thinned(expit(t), contours.plausibility(Kind.POSSIBILITY, n, np.full(len(t), y), t, t))


def _thinned(thetas: Floats, values: Floats) -> Points:
    """Of a long line, its ends and the lowest and highest point of each stretch, so that no dip is lost."""
    kept = np.arange(len(values))
    if len(kept) > MAX_POINTS:
        stretches = np.array_split(kept, MAX_POINTS // 2 - 1)
        extremes = [part[pick(values[part])] for part in stretches for pick in (np.argmin, np.argmax)]
        kept = np.unique([kept[0], *extremes, kept[-1]])
    return tuple(zip(thetas[kept].tolist(), values[kept].tolist(), strict=True))

"""One method's results for the binomial. Here `n` is the number of trials, `y` of successes, and `t` a log-odds."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import expit, logit

from safeprob_cli.commands.inference.methods import approximate, choquet, contours, posterior
from safeprob_cli.commands.inference.methods.coverage import CountIntervals, coverage_curve, worst_coverage
from safeprob_cli.commands.inference.methods.false_confidence import false_confidence
from safeprob_cli.commands.inference.methods.gambling import bet_value, gambling, redundancy
from safeprob_cli.commands.inference.methods.overrun import DECISION_VALIDITY, worst_overrun
from safeprob_cli.commands.inference.methods.posterior import pivot
from safeprob_cli.commands.inference.methods.rounding import VALIDITY, tie
from safeprob_cli.commands.inference.result import Action, Belief, Contour, Curves, ErrorRate, MethodAssessment, Points
from safeprob_cli.limits.inference import MAX_CURVE_POINTS
from safeprob_cli.model.inference import (
    APPROXIMATE_INTERVALS,
    BETA_PRIORS,
    CONTOURS,
    POSTERIORS,
    Aspect,
    EstimationLoss,
    Hypothesis,
    Kind,
    Method,
    Study,
)
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

_TENTHS = tuple(tenths / 10 for tenths in range(1, 10))
"""The parameter values at which tables give a figure."""
_TENTHS_UP_TO = 25
"""With more trials the standard error is below a tenth at every parameter, so tenths can miss the contour."""
_CONTOUR_ROWS = 12
_ONE_TAIL = "all the intervals overlap, so only one tail can miss, and its chance is at most 1 - level"
_GRID = np.linspace(0, 1, 401)
_SHOWN_MISSES = 3
"""A coverage chart reaches down to at least this many times the allowed chance of a miss."""


def assess(study: Study, method: Method, *, charts: bool) -> MethodAssessment:
    """Every part of an assessment that both the study and the method call for."""
    n, alpha = study.model.n, float(1 - study.level)
    y = None if study.data is None else int(study.data)
    intervals = _intervals(method, n, alpha)
    found = MethodAssessment(method, worst_coverage(intervals, alpha, _coverage_theorem(study, method)))
    if y is not None:
        found = found._replace(interval=(float(expit(intervals.lower[y])), float(expit(intervals.upper[y]))))
    if study.hypothesis is not None:
        found = found._replace(hypothesis=_belief(method, intervals, study.hypothesis, y, alpha))
    if study.loss is not None and method.kind not in APPROXIMATE_INTERVALS:
        if y is not None:
            found = found._replace(action=_action(method, n, y, study.loss))
        if Aspect.OVERRUN in study.requested:
            found = found._replace(overrun=_overrun(method, n, study.loss, alpha))
    if method.kind in BETA_PRIORS:
        (prior,) = posterior.priors_of(method)
        found = found._replace(gambling=gambling(prior, n, y, _TENTHS))
        if study.bet:
            found = found._replace(bet=bet_value(prior, n, study.bet))
    if method.kind in POSTERIORS and Aspect.PIVOT in study.requested:
        found = found._replace(pivot=pivot(posterior.priors_of(method), n, _TENTHS))
    if method.kind is Kind.POSSIBILITY:
        found = found._replace(contour=contour_table(n, y, alpha))
    if charts:
        found = found._replace(curves=binomial_curves(study, method, intervals))
    return found


def _intervals(method: Method, n: int, alpha: float) -> CountIntervals:
    if method.kind in POSTERIORS:
        return posterior.intervals(posterior.priors_of(method), n, alpha)
    if method.kind in CONTOURS:
        return contours.intervals(method.kind, n, alpha)
    return approximate.intervals(method.kind, n, alpha)


def _coverage_theorem(study: Study, method: Method) -> str | None:
    if method.kind in CONTOURS:
        return VALIDITY
    if method.kind is Kind.FIDUCIAL and 1 - study.level <= Fraction(1, 2**study.model.n):
        return _ONE_TAIL
    return None


def _belief(method: Method, intervals: CountIntervals, hypothesis: Hypothesis, y: int | None, alpha: float) -> Belief:
    n = len(intervals.lower) - 1
    if method.kind in POSTERIORS:
        doubts, largest_terms = posterior.doubts(posterior.priors_of(method), n, hypothesis)
    elif method.kind in CONTOURS:
        doubts = largest_terms = contours.doubts(method.kind, n, hypothesis)
    else:
        doubts = largest_terms = approximate.doubts(intervals, hypothesis, alpha)
    theorem = VALIDITY if method.kind in CONTOURS else None
    worst = false_confidence(hypothesis, doubts, largest_terms, alpha, theorem)
    if y is None or method.kind in APPROXIMATE_INTERVALS:
        return Belief(None, *worst)
    return Belief(float(1 - doubts[y]), *worst)


def _action(method: Method, n: int, y: int, loss: EstimationLoss) -> Action:
    if method.kind in POSTERIORS:
        return posterior.bayes_action(posterior.priors_of(method), n, y, loss)
    return choquet.best_action(method.kind, n, y, loss)


def _overrun(method: Method, n: int, loss: EstimationLoss, alpha: float) -> ErrorRate:
    if method.kind in CONTOURS:
        return worst_overrun(choquet.action_for_each_count(method.kind, n, loss), loss, alpha, DECISION_VALIDITY)
    return worst_overrun([_action(method, n, y, loss) for y in range(n + 1)], loss, alpha, None)


def contour_table(n: int, y: int | None, alpha: float) -> Contour:
    """The likelihood-ratio contour after `y` successes, and its chance of a false alarm, at round parameter values."""
    thetas = _TENTHS if y is None or n <= _TENTHS_UP_TO else _round_parameters(n, y)
    t = logit(thetas)
    alarms = [contours.false_alarm_chance(n, point, alpha) for point in t]
    table = Contour((), tuple(zip(thetas, alarms, strict=True)), Verdict.VALID)
    if y is None:
        return table
    values = contours.plausibility(Kind.POSSIBILITY, n, np.full(len(t), y), t, t)
    return table._replace(values=tuple(zip(thetas, values.tolist(), strict=True)))


def _round_parameters(n: int, y: int) -> tuple[float, ...]:
    """Across the contour, in steps of 1, 2 or 5 times a power of ten."""
    low, high = expit(contours.visible_range(n, y))
    least_step = (high - low) / _CONTOUR_ROWS
    unit = Fraction(10) ** math.floor(math.log10(least_step))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= least_step)
    points = (step * index for index in range(math.ceil(low / step), math.floor(high / step) + 1))
    return tuple(float(point) for point in points if 0 < point < 1)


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
    low, high = contours.visible_range(n, y)
    jumps_above = contours.jump(n, np.array([y]), np.arange(y + 1, n + 1))
    jumps_below = -contours.jump(n, np.array([n - y]), np.arange(n - y + 1, n + 1))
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

"""One method's results and curves for the normal mean, all in closed form but for one root.

Jeffreys' posterior and the fiducial distribution are the same normal, about the sample mean. The contour is
the two-sided p-value, whose level sets are that normal's equal-tailed intervals. Lengths here are in standard
errors.
"""

import math
from fractions import Fraction

import numpy as np
from scipy.special import ndtr, ndtri

from safeprob_cli.commands.inference.methods.rounding import VALIDITY, roots
from safeprob_cli.commands.inference.result import (
    Action,
    Approach,
    Belief,
    Contour,
    Coverage,
    Curves,
    ErrorRate,
    MethodAssessment,
    PivotCheck,
    Points,
)
from safeprob_cli.model.inference import Aspect, EstimationLoss, Hypothesis, Kind, Method, Normal, Study
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

_TABLE_STEPS = np.arange(-4.0, 5.0)
_CHART_STEPS = np.linspace(-4, 4, 201)
_REACH = 40.0
"""No mass that a float can hold lies further out."""
_MEAN_DISTANCE = math.sqrt(2 / math.pi)
"""Of a standard normal from 0."""
_EXACT_COVERAGE = "the sample mean's error is a pivot, so coverage is exactly the level"
_UNIFORM = "its distribution function is that of the sample mean's error, and so is exactly uniform"
_MARKOV = "the expected loss is the true mean loss at every θ, so Markov's inequality applies"
_ONE_SIDED = "for a one-sided hypothesis it is exactly 1 - level"
_BOUNDED = "for a bounded range it is below 1 - level"
_TWO_SIDED = "outside a bounded range it is always above 1 - level"


def assess(study: Study, model: Normal, method: Method, *, charts: bool) -> MethodAssessment:
    """Every part of an assessment that both the study and the method call for."""
    error, level, alpha = model.standard_error, float(study.level), float(1 - study.level)
    is_contour = method.kind is Kind.POSSIBILITY
    found = MethodAssessment(method, Coverage(level, None, Approach.AT, Verdict.SAFE, _EXACT_COVERAGE))
    if study.data is not None:
        mean, margin = float(study.data), float(-ndtri(alpha / 2)) * error
        found = found._replace(interval=(mean - margin, mean + margin))
        if study.loss is not None:
            expected_loss = error**2 if study.loss is EstimationLoss.SQUARED else error * _MEAN_DISTANCE
            found = found._replace(action=Action(mean, expected_loss))
    if study.hypothesis is not None:
        belief = None if study.data is None else _belief(study.hypothesis, study.data, error, is_contour)
        worst = _false_confidence(study.hypothesis, error, alpha, is_contour)
        found = found._replace(hypothesis=Belief(belief, *worst))
    if study.loss is not None and Aspect.OVERRUN in study.requested:
        found = found._replace(overrun=_overrun(study.loss, alpha))
    if is_contour:
        false_alarms = _line(study, error, _TABLE_STEPS, alpha)
        found = found._replace(contour=Contour(_contour(study, error, _TABLE_STEPS), false_alarms, Verdict.VALID))
    elif Aspect.PIVOT in study.requested:
        found = found._replace(pivot=PivotCheck(_line(study, error, _TABLE_STEPS, 0.0), Verdict.SAFE, _UNIFORM))
    if charts:
        coverage = _line(study, error, _TABLE_STEPS, level)
        contour = _contour(study, error, _CHART_STEPS) if is_contour else ()
        found = found._replace(curves=Curves(coverage, coverage_floor=0.0, contour=contour))
    return found


def _line(study: Study, error: float, steps: Floats, values: Floats | float) -> Points:
    """The `values` at the parameters that lie `steps` from the sample mean, or from 0 without data."""
    thetas = float(study.data or 0) + error * steps
    return tuple(zip(thetas.tolist(), np.broadcast_to(values, len(steps)).tolist(), strict=True))


def _contour(study: Study, error: float, steps: Floats) -> Points:
    return () if study.data is None else _line(study, error, steps, 2 * ndtr(-abs(steps)))


def _overrun(loss: EstimationLoss, alpha: float) -> ErrorRate:
    """The chance that the sample mean is so far off that it loses more than its expected loss over `alpha`."""
    distance = math.sqrt(1 / alpha) if loss is EstimationLoss.SQUARED else _MEAN_DISTANCE / alpha
    return ErrorRate(float(2 * ndtr(-distance)), None, Approach.AT, Verdict.SAFE, _MARKOV)


def _belief(hypothesis: Hypothesis, mean: Fraction, error: float, is_contour: bool) -> float:
    """The belief in the hypothesis after the sample `mean`."""
    low, high = float(hypothesis.low - mean) / error, float(hypothesis.high - mean) / error
    if is_contour:
        margin = min(-low, high) if hypothesis.inside else max(low, -high)
        return math.erf(max(0, margin) / math.sqrt(2))
    if hypothesis.inside:
        return _mass(low, high)
    return min(1.0, float(ndtr(low) + ndtr(-high)))


def _mass(low: float, high: float) -> float:
    """Of a standard normal from `low` to `high`, from the smaller tails so that little cancels."""
    if low > 0:
        low, high = -high, -low
    return max(0.0, float(ndtr(high) - ndtr(low)))


def _false_confidence(hypothesis: Hypothesis, error: float, alpha: float, is_contour: bool) -> ErrorRate:
    """Belief needs the sample mean some margin clear of both ends, so an end is the worst place."""
    inside, low, high = hypothesis
    finite_ends = [end for end in (low, high) if math.isfinite(end)]
    if not finite_ends:
        return ErrorRate(0.0, None, Approach.AT, Verdict.SAFE)
    width, worst_end = float(high - low) / error, float(finite_ends[0])
    if is_contour:
        chance, reason = _contour_chance(inside, width, alpha), VALIDITY
    elif len(finite_ends) == 1:
        chance, reason = alpha, _ONE_SIDED
    elif inside:
        chance, reason = _chance_inside(width, alpha), _BOUNDED
    else:
        return ErrorRate(max(_chance_outside(width, alpha), alpha), worst_end, Approach.AT, Verdict.UNSAFE, _TWO_SIDED)
    if chance == 0:
        return ErrorRate(0.0, None, Approach.AT, Verdict.SAFE, reason)
    side = Approach.AT
    if inside:
        side = Approach.BELOW if math.isfinite(low) else Approach.ABOVE
    return ErrorRate(min(chance, alpha), worst_end, side, Verdict.SAFE, reason)


def _contour_chance(inside: bool, width: float, alpha: float) -> float:
    """At an end of a range of this width, the chance that the whole interval lies where the hypothesis is true."""
    margin = float(-ndtri(alpha / 2))
    return _mass(margin, width - margin) if inside else alpha / 2 + float(ndtr(-margin - width))


def _chance_inside(width: float, alpha: float) -> float:
    """At an end of a range of this width, the chance that the posterior believes that the mean is inside it."""

    def excess_doubt(margin: Floats) -> Floats:
        return np.asarray(ndtr(-margin) + ndtr(margin - width) - alpha)

    if 2 * ndtr(-width / 2) >= alpha:
        return 0.0
    margin = float(roots(excess_doubt, -_REACH, min(width / 2, _REACH)))
    return _mass(margin, width - margin)


def _chance_outside(width: float, alpha: float) -> float:
    """At an end of a range of this width, the chance that the posterior believes that the mean is outside it."""

    def excess_doubt(margin: Floats) -> Floats:
        return np.asarray(ndtr(-margin) - ndtr(-margin - width) - alpha)

    if ndtr(width / 2) - ndtr(-width / 2) <= alpha:
        return 1.0
    margin = float(roots(excess_doubt, max(-width / 2, -_REACH), _REACH))
    return min(1.0, float(ndtr(-margin) + ndtr(-margin - width)))

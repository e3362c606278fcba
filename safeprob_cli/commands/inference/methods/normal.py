"""One method's results and curves for the normal mean, all in closed form but for one root.

Jeffreys' posterior and the fiducial distribution are the same normal, about the sample mean. The contour is
the two-sided p-value, whose level sets are that normal's equal-tailed intervals. Lengths here are in standard
errors.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy.special import ndtr, ndtri

from safeprob_cli.commands.inference.methods.results import (
    Action,
    Assessment,
    Belief,
    Contour,
    Coverage,
    Curves,
    Points,
    Side,
)
from safeprob_cli.commands.inference.methods.rounding import VALIDITY
from safeprob_cli.commands.inference.methods.search import roots
from safeprob_cli.model.inference import Hypothesis, Kind, Loss, Method, Normal, Study
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

_TABLE = np.arange(-4.0, 5.0)
_GRID = np.linspace(-4, 4, 201)
_REACH = 40.0
"""No mass that a float can hold lies further out."""
_PIVOT = "the sample mean's error is a pivot, so coverage is exactly the level"
_ONE_SIDED = "for a one-sided hypothesis it is exactly 1 - level"
_BOUNDED = "for a bounded range it is below 1 - level"
_TWO_SIDED = "outside a bounded range it is always above 1 - level"


def assess(study: Study, model: Normal, method: Method) -> Assessment:
    error, alpha = _standard_error(model), float(1 - study.level)
    is_contour = method.kind is Kind.POSSIBILITY
    interval = action = belief = contour = None
    if study.data is not None:
        mean, reach = float(study.data), float(-ndtri(alpha / 2)) * error
        interval = (mean - reach, mean + reach)
        if study.loss:
            action = Action(mean, error**2 if study.loss is Loss.SQUARED else error * math.sqrt(2 / math.pi))
    if study.hypothesis:
        belief = _false_confidence(study.hypothesis, error, alpha, is_contour)
        if study.data is not None:
            belief = belief._replace(belief=_belief(study.hypothesis, study.data, error, is_contour))
    if is_contour:
        contour = Contour(_contour(study, error, _TABLE), _line(study, error, _TABLE, alpha), Verdict.VALID)
    coverage = Coverage(float(study.level), None, Side.AT, Verdict.SAFE, _PIVOT)
    return Assessment(method.name, coverage, interval, action, belief, None, contour)


def curves(study: Study, model: Normal, method: Method) -> Curves:
    error = _standard_error(model)
    contour = _contour(study, error, _GRID) if method.kind is Kind.POSSIBILITY else ()
    return Curves(method.name, _line(study, error, _TABLE, float(study.level)), contour, ())


def _standard_error(model: Normal) -> float:
    return float(model.sd) / math.sqrt(model.n)


def _line(study: Study, error: float, steps: Floats, values: Floats | float) -> Points:
    thetas = float(study.data or 0) + error * steps
    return tuple(zip(thetas.tolist(), np.broadcast_to(values, len(steps)).tolist(), strict=True))


def _contour(study: Study, error: float, steps: Floats) -> Points:
    return () if study.data is None else _line(study, error, steps, 2 * ndtr(-abs(steps)))


def _belief(hypothesis: Hypothesis, mean: Fraction, error: float, is_contour: bool) -> float:
    low, high = (float(end - mean) / error for end in (hypothesis.low, hypothesis.high))
    if is_contour:
        margin = min(-low, high) if hypothesis.inside else max(low, -high)
        return math.erf(max(0, margin) / math.sqrt(2))
    return _mass(low, high) if hypothesis.inside else min(1.0, float(ndtr(low) + ndtr(-high)))


def _mass(low: float, high: float) -> float:
    return max(0.0, float(ndtr(-low) - ndtr(-high) if low > 0 else ndtr(high) - ndtr(low)))


def _false_confidence(hypothesis: Hypothesis, error: float, alpha: float, is_contour: bool) -> Belief:
    """Belief needs the sample mean some margin clear of both ends, so an end is the worst place."""
    inside, low, high = hypothesis
    ends = [end for end in (low, high) if math.isfinite(end)]
    if not ends:
        return Belief(None, 0.0, None, Side.AT, Verdict.SAFE)
    width = float(high - low) / error
    verdict = Verdict.SAFE
    if is_contour:
        margin = float(-ndtri(alpha / 2))
        chance = _mass(margin, width - margin) if inside else alpha / 2 + float(ndtr(-margin - width))
        reason = VALIDITY
    elif len(ends) == 1:
        chance, reason = alpha, _ONE_SIDED
    elif inside:
        chance, reason = _chance_inside(width, alpha), _BOUNDED
    else:
        chance, reason, verdict = _chance_outside(width, alpha), _TWO_SIDED, Verdict.UNSAFE
    side = Side.AT if not inside or not chance else Side.BELOW if low > -math.inf else Side.ABOVE
    chance = min(chance, alpha) if verdict is Verdict.SAFE else max(chance, alpha)
    return Belief(None, chance, float(ends[0]) if chance else None, side, verdict, reason)


def _chance_inside(width: float, alpha: float) -> float:
    if 2 * ndtr(-width / 2) >= alpha:
        return 0.0
    margin = _margin(lambda c: ndtr(-c) + ndtr(c - width) - alpha, -_REACH, min(width / 2, _REACH))
    return _mass(margin, width - margin)


def _chance_outside(width: float, alpha: float) -> float:
    if ndtr(width / 2) - ndtr(-width / 2) <= alpha:
        return 1.0
    margin = _margin(lambda c: ndtr(-c) - ndtr(-c - width) - alpha, max(-width / 2, -_REACH), _REACH)
    return min(1.0, float(ndtr(-margin) + ndtr(-margin - width)))


def _margin(excess: Callable[[Floats], Floats], low: float, high: float) -> float:
    """The margin at which the posterior's doubt is just 1 - level."""
    return float(roots(lambda margin, _: excess(margin), np.array([low]), np.array([high]))[0])

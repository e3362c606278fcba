"""The limit of a `versus`, from the limits of its two sides.

This is the method of variance estimates recovery, or MOVER (Zou and Donner 2008). Each side's margin stands for its
standard error near its own limit.
"""

import math

import numpy as np
from scipy.special import logit

from safeprob_cli.claims.estimands.contrast import Difference
from safeprob_cli.claims.intervals.limit import ClaimLimit, Limit, SideLimits
from safeprob_cli.claims.intervals.methods import student_limit
from safeprob_cli.model.statements import Contrast

MOVER, WELCH, BONFERRONI = "MOVER", "Welch's t", "Bonferroni"


def contrast_limit(contrast: Difference, side_limits: SideLimits, sign: int, tail: float) -> ClaimLimit:
    """The upper (sign 1) or lower (-1) limit.

    Where a side's error is far from normal, each side goes to its own limit with half of the chance to err.
    """
    corner = contrast.corner(lambda place, end: side_limits(place, end, tail).value, sign)
    first, second = sides = [side_limits(place, end, tail) for place, end in enumerate(corner.signs)]
    if first.is_coarse or second.is_coarse:
        corner = contrast.corner(lambda place, end: side_limits(place, end, tail / 2).value, sign)
        return ClaimLimit(corner.value, sides, BONFERRONI)
    value, times = float(corner.value), float(contrast.statement.times)
    if math.isinf(value) or not times or first.bound is None or second.bound is None:
        return ClaimLimit(value, sides, MOVER)
    if contrast.statement.contrast is Contrast.ODDS_RATIO:
        return ClaimLimit(value and _odds_ratio(first, second, value, sign), sides, MOVER)
    if contrast.is_quotient:
        return ClaimLimit(value and _ratio(first, second, value, sign), sides, MOVER)
    welch = _with_welch(first, second, times, tail)
    first, second = sides = welch or sides
    margin = _combined(_margin(first), abs(times) * _margin(second), _correlation(first, second))
    return ClaimLimit(_centre(first) - times * _centre(second) + sign * margin, sides, WELCH if welch else MOVER)


def _correlation(first: Limit, second: Limit) -> float:
    """Of the two bounds' errors, each taken outwards. It cannot cancel an allowance for what the sample missed."""
    assert first.bound is not None and second.bound is not None
    covariance = first.bound.design.covariance(np.array([first.bound.influence, second.bound.influence]))
    if covariance[0, 1] > 0:
        return min(covariance.item(0, 1) / math.sqrt(covariance[0, 0] * covariance[1, 1]), 1.0)
    scale = math.sqrt(max(first.variance, covariance[0, 0]) * max(second.variance, covariance[1, 1]))
    return max(covariance.item(0, 1) / scale, -1.0) if scale else 0.0


def _centre(limit: Limit) -> float:
    """The bound, moved out by its finite-sample bias. That is no random error, and counts in full."""
    bound = limit.bound
    assert bound is not None
    return bound.sign * min(bound.sign * bound.value + bound.finite_sample_bias, bound.sign * float(limit.value))


def _margin(limit: Limit) -> float:
    return abs(float(limit.value) - _centre(limit))


def _combined(first: float, second: float, correlation: float) -> float:
    return math.sqrt(max(first**2 + second**2 + 2 * correlation * first * second, 0.0))


def _with_welch(first: Limit, second: Limit, times: float, tail: float) -> list[Limit] | None:
    """Two t limits of independent cases, made again with the degrees of freedom of Welch (1947). Else None."""
    assert first.bound is not None and second.bound is not None
    if not (first.is_student and second.is_student) or first.bound.design.is_complex:
        return None
    if abs(_correlation(first, second)) > 1e-9:
        return None
    assert first.degrees_of_freedom and second.degrees_of_freedom
    share = first.variance / (first.variance + times**2 * second.variance)
    freedom = 1 / (share**2 / first.degrees_of_freedom + (1 - share) ** 2 / second.degrees_of_freedom)
    return [student_limit(first.bound, tail, freedom) or first, student_limit(second.bound, tail, freedom) or second]


def _ratio(first: Limit, second: Limit, corner: float, sign: int) -> float:
    """The r at which the limit of first - r * second is 0, as in Fieller's theorem (Donner and Zou 2012).

    `corner` is the ratio of the two limits. It has the sign of r, and r does not pass it.
    """
    top, bottom, correlation = abs(_centre(first)), abs(_centre(second)), _correlation(first, second)
    if _centre(first) * first.value < 0:
        top = -top
    square, constant = bottom**2 - _margin(second) ** 2, top**2 - _margin(first) ** 2
    linear = top * bottom + correlation * _margin(first) * _margin(second)
    root = math.sqrt(max(linear**2 - square * constant, 0.0))
    outwards, inwards = ((linear + root), square), (constant, linear + root)
    top, bottom = outwards if sign * corner > 0 else inwards
    return math.copysign(top / bottom, corner) if bottom > 0 else corner


def _odds_ratio(first: Limit, second: Limit, corner: float, sign: int) -> float:
    """As a difference of log odds. Where a side's are infinite, it is `corner`, the odds ratio of the two limits."""
    if not all(0 < _centre(limit) < 1 for limit in (first, second)):
        return corner
    margins = [abs(logit(float(limit.value)) - logit(_centre(limit))) for limit in (first, second)]
    margin = _combined(margins[0], margins[1], _correlation(first, second))
    return math.exp(logit(_centre(first)) - logit(_centre(second)) + sign * margin)

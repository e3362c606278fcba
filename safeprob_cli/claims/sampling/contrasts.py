"""The limit of a `versus`, from the limits of its two sides.

This is the method of variance estimates recovery, or MOVER (Zou and Donner 2008), of which Newcombe's (1998)
interval for a difference is a case. Each side's margin stands for its standard error near its own limit.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import logit

from safeprob_cli.claims.sampling.intervals import Limit, student_limit
from safeprob_cli.claims.values import contrast_of
from safeprob_cli.model.statements import Contrast, Statement

SideLimits = Callable[[int, int], Limit]
"""From a side's place and a sign, to its upper (1) or lower (-1) limit."""


def correlation(first: Limit, second: Limit) -> float:
    """Of the two bounds' errors, each taken outwards. It cannot cancel an allowance for what the sample missed."""
    if first.bound is None or second.bound is None:
        return 0.0
    covariance = first.bound.sample.covariance(np.array([first.bound.influence, second.bound.influence]))
    if covariance[0, 1] > 0:
        return min(covariance.item(0, 1) / math.sqrt(covariance[0, 0] * covariance[1, 1]), 1.0)
    scale = math.sqrt(max(first.variance, covariance[0, 0]) * max(second.variance, covariance[1, 1]))
    return max(covariance.item(0, 1) / scale, -1.0) if scale else 0.0


def contrast_limit(
    statement: Statement, side_limits: SideLimits, sign: int, tail: float | None, never_negative: bool
) -> tuple[float, list[Limit]]:
    """The upper (sign 1) or lower (-1) limit, and the two limits that it comes from.

    `tail` is that of the sides' limits, if they may be t limits, which are then made again with Welch's freedom.
    """
    if statement.contrast is Contrast.DIFFERENCE:
        first, second = side_limits(0, sign), side_limits(1, -sign if statement.times >= 0 else sign)
        if tail is not None:
            first, second = _with_welch(first, second, float(statement.times), tail)
        return _difference(first, second, float(statement.times), sign)
    if never_negative:
        first, second = side_limits(0, sign), side_limits(1, -sign)
    else:
        low, high = side_limits(1, -1), side_limits(1, 1)
        if low.value <= 0 <= high.value:
            return sign * math.inf, [side_limits(0, sign), low]
        first = side_limits(0, sign if low.value > 0 else -sign)
        second = low if sign * first.value > 0 else high
    corner = contrast_of(statement, first.value, second.value)
    if corner is None:
        return (math.inf if sign > 0 else 0.0), [first, second]
    if corner == 0 or math.isinf(corner) or first.bound is None or second.bound is None:
        return float(corner), [first, second]
    if statement.contrast is Contrast.ODDS_RATIO:
        return _odds_ratio(first, second, float(corner), sign), [first, second]
    return _ratio(first, second, float(corner), sign), [first, second]


def _centre(limit: Limit) -> float:
    """The bound, moved out by what it is expected to fall short. That is no random error, and counts in full."""
    if limit.bound is None:
        return limit.value
    bound = limit.bound
    return bound.value + bound.sign * min(bound.shortfall, abs(limit.value - bound.value))


def _margin(limit: Limit) -> float:
    return abs(limit.value - _centre(limit))


def _combined(first: float, second: float, rho: float) -> float:
    return math.sqrt(max(first**2 + second**2 + 2 * rho * first * second, 0.0))


def _with_welch(first: Limit, second: Limit, times: float, tail: float) -> tuple[Limit, Limit]:
    """Two t limits of independent cases share the degrees of freedom of Welch (1947)."""
    if first.bound is None or second.bound is None or first.bound.sample.is_complex or not times:
        return first, second
    if not (first.is_student and second.is_student) or abs(correlation(first, second)) > 1e-9:
        return first, second
    assert first.degrees_of_freedom and second.degrees_of_freedom
    share = first.variance / (first.variance + times**2 * second.variance)
    freedom = 1 / (share**2 / first.degrees_of_freedom + (1 - share) ** 2 / second.degrees_of_freedom)
    first, second = student_limit(first.bound, tail, freedom), student_limit(second.bound, tail, freedom)
    return first, second


def _difference(first: Limit, second: Limit, times: float, sign: int) -> tuple[float, list[Limit]]:
    if not times:
        return first.value, [first]
    if math.isinf(first.value) or math.isinf(second.value):
        return sign * math.inf, [first, second]
    margin = _combined(_margin(first), abs(times) * _margin(second), correlation(first, second))
    return _centre(first) - times * _centre(second) + sign * margin, [first, second]


def _ratio(first: Limit, second: Limit, corner: float, sign: int) -> float:
    """The r at which the limit of first - r * second is 0, as in Fieller's theorem (Donner and Zou 2012).

    `corner` is the ratio of the two limits. It has the sign of r, and r does not pass it.
    """
    top, bottom, rho = abs(_centre(first)), abs(_centre(second)), correlation(first, second)
    if _centre(first) * first.value < 0:
        top = -top
    square, constant = bottom**2 - _margin(second) ** 2, top**2 - _margin(first) ** 2
    linear = top * bottom + rho * _margin(first) * _margin(second)
    root = math.sqrt(max(linear**2 - square * constant, 0.0))
    size = (linear + root) / square if sign * corner > 0 else constant / (linear + root)
    return math.copysign(size, corner)


def _odds_ratio(first: Limit, second: Limit, corner: float, sign: int) -> float:
    """As a difference of log odds. Where a side's are infinite, it is `corner`, the odds ratio of the two limits."""
    if not all(0 < _centre(limit) < 1 for limit in (first, second)):
        return corner
    margins = [abs(logit(limit.value) - logit(_centre(limit))) for limit in (first, second)]
    margin = _combined(margins[0], margins[1], correlation(first, second))
    return math.exp(logit(_centre(first)) - logit(_centre(second)) + sign * margin)

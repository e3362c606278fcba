"""The `bias` at which a claim's confidence limits stop meeting its thresholds."""

import math
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Tipping
from safeprob_cli.claims.sampling.search import last_positive
from safeprob_cli.claims.thresholds import allows, threshold_on
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_TIPPING_BIAS
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

LimitAt = Callable[[Fraction | None, int], Number]
"""From a bias, or None for the worst case, and a sign to the upper (1) or lower (-1) limit."""

_STEPS_A_DECADE = 9_000
"""The search runs over the numbers with four significant digits."""


def limits_tipping(question: Question, limit_at: LimitAt, of_bounds: Tipping | None) -> Tipping | None:
    """Rounded down to four digits. The limits contain the bounds, so they tip no later than `of_bounds`."""
    if of_bounds is None or of_bounds.status in ("never", "undecided"):
        return of_bounds
    thresholds = question.statement.thresholds

    @cache
    def room(bias: Fraction | None) -> float:
        """How far the limits are from the nearest threshold. It is positive if and only if they meet them all."""
        least = math.inf
        for sign in (-1, 1):
            threshold = threshold_on(thresholds, sign)
            if threshold is not None:
                limit = limit_at(bias, sign)
                distance = max(abs(as_float(limit - threshold)), sys.float_info.min)
                least = min(least, distance if allows(thresholds, sign, limit) else -distance)
        return least

    try:
        if of_bounds.status == "always" and room(None) > 0:
            return Tipping("always")
        least, stated = question.least_bias, question.spec.bias
        assert least is not None
        low = stated if stated is not None and room(stated) > 0 else least
        if room(low) < 0:
            return Tipping("never")
        high = Fraction(min(of_bounds.bias or math.inf, MAX_TIPPING_BIAS))
        if stated is not None and room(stated) < 0:
            high = min(high, stated)
        return Tipping("tips", _crossing(room, low, high))
    except UndecidedError as error:
        return Tipping("undecided", reason=str(error))


def _crossing(room: Callable[[Fraction], float], low: Fraction, high: Fraction) -> float:
    """There is room at `low`. Where `high` is far off, nearer biases are tried first."""
    near = 16 * low * low
    while near < high and room(near) > 0:
        low, near = near, 16 * near * near
    high = min(high, near)
    if room(high) > 0:
        return math.inf if high >= MAX_TIPPING_BIAS else float(high)

    def bias_at(step: int) -> Fraction:
        decade, digits = divmod(step, _STEPS_A_DECADE)
        return min(max(Fraction((1000 + digits) * 10**decade, 1000), low), high)

    return float(bias_at(last_positive(lambda step: room(bias_at(step)), _step_of(low), _step_of(high) + 1)))


def _step_of(bias: Fraction) -> int:
    """The last step that does not pass a bias of at least 1."""
    decade = len(str(math.floor(bias))) - 1
    return decade * _STEPS_A_DECADE + math.floor(1000 * bias / Fraction(10) ** decade) - 1000

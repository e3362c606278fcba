"""The `bias` at which a claim's bounds, or its confidence limits, stop meeting its thresholds."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Tipping
from safeprob_cli.claims.search import last_with_digits
from safeprob_cli.claims.thresholds import room_within
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_SEARCHED_BIAS
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.threshold import simplest_between

EndAt = Callable[[Fraction | None, int], Number]
"""From a bias, or None for the worst case, and a sign to the upper (1) or lower (-1) end of an interval."""

_ALL_DIGITS = 10
"""A tipping point with so many digits is given as the simplest fraction that has them."""


def rising_biases(least: Fraction) -> Iterator[Fraction]:
    """The least bias, and then its multiples by 2, 4, 16, 256 and so on."""
    yield least
    factor = 2
    while factor <= MAX_SEARCHED_BIAS:
        yield least * factor
        factor *= factor


def find_tipping(question: Question, end_at: EndAt, *, digits: int, most: float = math.inf) -> Tipping | None:
    """The greatest bias at which the interval meets the thresholds, rounded down to so many digits.

    It is known to be no more than `most`. None for a claim without thresholds, or where `bias` does not apply.
    """
    thresholds = question.statement.thresholds
    if not thresholds or not question.takes_bias:
        return None

    @cache
    def room(bias: Fraction | None) -> float:
        return room_within(thresholds, partial(end_at, bias))

    try:
        if most == math.inf and room(None) > 0:
            return Tipping("always")
        low = question.under_bias.least_bias
        if low is None or room(low) < 0:
            return Tipping("never")
        for high in rising_biases(low):
            if room(high) < 0:
                below, above = last_with_digits(room, low, high, digits)
                simplest = simplest_between(below, above) if digits == _ALL_DIGITS else below
                return Tipping("tips", min(float(simplest), most))
            low = high
    except UndecidedError as error:
        return Tipping("undecided", reason=str(error))
    return Tipping("tips", most)

"""Where a falling function of a whole number stops being positive, in few evaluations."""

import math
from collections.abc import Callable
from fractions import Fraction


def last_positive(function: Callable[[int], float], low: int, high: int) -> int:
    """The function is positive at `low` and not at `high`. It is asked again for both, so it should keep its values.

    This is the Illinois variant of regula falsi. It bisects where a value is infinite, or three steps gained little.
    """
    at_low, at_high = function(low), function(high)
    widths, last_moved = [high - low], 0
    while high - low > 1:
        is_slow = len(widths) > 3 and 2 * widths[-1] > widths[-4]
        share = 0.5 if is_slow or not 0 < at_low - at_high < math.inf else at_low / (at_low - at_high)
        middle = min(max(low + round(share * (high - low)), low + 1), high - 1)
        value = function(middle)
        if value > 0:
            at_high /= 2 if last_moved < 0 else 1
            low, at_low, last_moved = middle, value, -1
        else:
            at_low /= 2 if last_moved > 0 else 1
            high, at_high, last_moved = middle, value, 1
        widths.append(high - low)
    return low


def last_with_digits(
    function: Callable[[Fraction], float], low: Fraction, high: Fraction, digits: int
) -> tuple[Fraction, Fraction]:
    """The same over the positive numbers with so many significant digits. Gives the last such number, and the next."""
    first: int = 10 ** (digits - 1)

    def number_at(step: int) -> Fraction:
        decade, place = divmod(step, 9 * first)
        return min(max(Fraction(first + place, first) * Fraction(10) ** decade, low), high)

    def step_of(number: Fraction) -> int:
        decade = len(str(number.numerator)) - len(str(number.denominator))
        decade -= number < Fraction(10) ** decade
        return decade * 9 * first + math.floor(first * number / Fraction(10) ** decade) - first

    step = last_positive(lambda own: function(number_at(own)), step_of(low), step_of(high) + 1)
    return number_at(step), number_at(step + 1)

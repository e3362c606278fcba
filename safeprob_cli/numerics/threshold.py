"""Where a monotone property of `bias` starts to hold."""

import math
from collections.abc import Callable
from fractions import Fraction

from safeprob_cli.limits.numerics import MAX_SEARCHED_BIAS

PRECISION = Fraction(1, 10**9)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in a closed range, by the continued fractions of its ends."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def threshold(reached: Callable[[Fraction], bool], start: Fraction) -> tuple[Fraction, Fraction] | None:
    """Two biases within PRECISION, relatively, between which the property turns true; None if it never does.

    It must be false at `start`. If it turns at a simple fraction, that fraction is one of the two.
    """
    low, high = start, Fraction(2 * int(start) + 2)
    while not reached(high):
        if high > MAX_SEARCHED_BIAS:
            return None
        low, high = high, high * high
    while high - low > low * PRECISION:
        middle = _middle(low, high)
        if reached(middle):
            high = middle
        else:
            low = middle
    simple = simplest_between(low, high)
    if simple in (low, high):
        return low, high
    return (low, simple) if reached(simple) else (simple, high)


def _middle(low: Fraction, high: Fraction) -> Fraction:
    """A short fraction near the middle: on the log scale while the ends are far apart, and then on the plain one."""
    if high > 4 * low:
        doublings = int(high / low).bit_length()
        return low * (1 << doublings // 2)
    margin = (high - low) * 7 / 15
    return simplest_between(low + margin, high - margin)

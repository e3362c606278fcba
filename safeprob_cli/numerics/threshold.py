"""Where a monotone property of `bias` starts to hold."""

from collections.abc import Callable
from fractions import Fraction

MAX_BIAS = 2**256
PRECISION = Fraction(1, 10**9)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in a closed range."""
    whole = -(-low // 1)
    if whole <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))


def threshold(reached: Callable[[Fraction], bool], start: Fraction) -> tuple[Fraction, Fraction] | None:
    """Two biases within PRECISION, relatively, between which the property turns true; None if it never does.

    It must be false at `start`. If it turns at a simple fraction, that fraction is one of the two.
    """
    low, high = start, Fraction(2 * int(start) + 2)
    while not reached(high):
        if high > MAX_BIAS:
            return None
        low, high = high, high * high
    while high - low > low * PRECISION:
        third = (high - low) / 3
        middle = low * 2 ** (int(high / low).bit_length() // 2) if high > 4 * low else None
        middle = middle or simplest_between(low + third * 7 / 5, high - third * 7 / 5)
        low, high = (low, middle) if reached(middle) else (middle, high)
    simple = simplest_between(low, high)
    if simple in (low, high):
        return low, high
    return (low, simple) if reached(simple) else (simple, high)

"""A statement's value and its slope in floats, for the search of a profile likelihood."""

import math

from safeprob_cli.model.problem import ANY_TASK, LinearStatement
from safeprob_cli.model.statements import Contrast
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios, as_float

_NO_ANGLE = 1e-6
"""A quotient whose angle is this near to an axis may be 0 or infinite."""
FLOAT_NOISE = 1e-12
"""A search that passes an exact value by less than this share of it, or of its span, has found that very value."""


class SmoothValue:
    """A statement's value as a function of the terms' masses.

    A quotient is held as an angle, which stays finite. It moves the most at 45 degrees.
    """

    def __init__(self, lowered: LinearStatement, contrast: Contrast, cell: Indices) -> None:
        self._typical, self._is_centred = 1.0, False
        self._sides = [[Ratios(gains[ANY_TASK][cell]).floats() for gains in side[:2]] for side in lowered.averages]
        self._times, self._contrast = float(lowered.times), contrast
        span = as_float(lowered.quantity.most - lowered.quantity.least)
        self.span = span if span and contrast is Contrast.DIFFERENCE else 1.0
        self.noise = FLOAT_NOISE * self.span if contrast is Contrast.DIFFERENCE else 0.0

    def __call__(self, terms: Floats) -> tuple[float, Floats]:
        values, slopes = [], []
        for numerator, denominator in self._sides:
            size = max(float(denominator @ terms), 1e-100)
            values.append(float(numerator @ terms) / size)
            slopes.append((numerator - values[-1] * denominator) / size)
        if len(values) == 1:
            return values[0], slopes[0]
        (first, second), (first_slope, second_slope) = values, slopes
        if self._contrast is Contrast.DIFFERENCE:
            return first - self._times * second, first_slope - self._times * second_slope
        top, bottom, top_slope, bottom_slope = first, second, first_slope, second_slope
        if self._contrast is Contrast.ODDS_RATIO:
            top, top_slope = first * (1 - second), first_slope * (1 - second) - first * second_slope
            bottom, bottom_slope = second * (1 - first), second_slope * (1 - first) - second * first_slope
        top, top_slope = top / self._typical, top_slope / self._typical
        size = max(math.hypot(top, bottom), 1e-100)
        return math.atan2(top, bottom), (bottom * top_slope - top * bottom_slope) / size**2

    def centre_on(self, terms: Floats) -> None:
        """Puts a quotient at about 45 degrees for these masses, so that a search can move even a huge or a tiny one."""
        if self._contrast is Contrast.DIFFERENCE:
            return
        first, second = (float(top @ terms) / max(float(size @ terms), 1e-100) for top, size in self._sides)
        if self._contrast is Contrast.ODDS_RATIO:
            first, second = first * (1 - second), second * (1 - first)
        if first > 0 and second > 0:
            self._typical, self._is_centred = first / second, True

    def stated(self, value: float, sign: int) -> float:
        """The statement's own value, for one that this function gave. It is an upper (sign 1) or a lower (-1) limit.

        One more case takes a centred quotient off the axes. A search that ends on the wrong one thus limits nothing.
        """
        if self._contrast is Contrast.DIFFERENCE:
            return value
        is_zero, is_infinite = value < _NO_ANGLE, value > math.pi / 2 - _NO_ANGLE
        is_stuck = self._is_centred and (is_zero or is_infinite)
        if sign > 0 and (is_infinite or is_stuck):
            return math.inf
        if sign < 0 and (is_zero or is_stuck):
            return 0.0
        return self._typical * math.tan(value)

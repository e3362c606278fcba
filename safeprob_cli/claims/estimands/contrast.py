"""A claim with `versus`: the difference, the ratio or the odds ratio of two sides."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from safeprob_cli.claims.estimands.estimand import Corner, Estimand, Reach
from safeprob_cli.claims.estimands.side import Expectation
from safeprob_cli.credal.credal_set import CredalSet, combine
from safeprob_cli.credal.difference import PRECISION, Ratio, greatest_difference
from safeprob_cli.limits.claims import MAX_RATIO_STEPS
from safeprob_cli.model.statements import Contrast
from safeprob_cli.numerals import Number

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.limit import ClaimLimit, SideLimits


class Difference(Estimand):
    """first - times * second."""

    @property
    def directions(self) -> tuple[int, ...] | None:
        return 1, -1 if self.statement.times > 0 else 1

    def size_near(self, value: Fraction) -> Fraction:
        return self.sides[0].span * (1 + abs(self.statement.times))

    def of_sides(self, first: Number, second: Number) -> Number | None:
        """The contrast of two values; None where it is undefined."""
        value = first - self.statement.times * second if self.statement.times else first
        return None if isinstance(value, float) and math.isnan(value) else value

    def slope(self, place: int, value: float) -> float | None:
        """Of the contrast, or of a quotient's logarithm, in one side's value. None where that is infinite."""
        return -float(self.statement.times) if place else 1.0

    def value(self, expectation: Expectation) -> Number | None:
        first, second = (side.value(expectation) for side in self.sides)
        return None if first is None or second is None else self.of_sides(first, second)

    def corner(self, end_of: Callable[[int, int], Number], sign: int) -> Corner:
        """Where the contrast can be undefined it can be anything, so that no claim about it holds."""
        signs = sign, -sign if self.statement.times > 0 else sign
        value = self.of_sides(end_of(0, signs[0]), end_of(1, signs[1]))
        return Corner(sign * math.inf if value is None else value, signs)

    def reach(self, credal: CredalSet, sign: int, goal: Fraction | None = None) -> Reach | None:
        if not self.is_linear:
            return self._reach_by_side(credal, sign)
        first, second = (side.ratio.functions for side in self.sides)
        scaled = _scaled(first, Fraction(sign)), _scaled(second, sign * self.statement.times)
        found = greatest_difference(credal, *scaled, None if goal is None else sign * goal)
        if found is None:
            return None
        inner, outer = (self.sides[0].with_infinity(sign * end) for end in (found.inner, found.outer))
        return Reach(inner, outer, lambda: found.member)

    def limit(self, side_limits: "SideLimits", sign: int, tail: float) -> "ClaimLimit":
        from safeprob_cli.claims.intervals.mover import contrast_limit

        return contrast_limit(self, side_limits, sign, tail)

    def _reach_by_side(self, credal: CredalSet, sign: int) -> Reach | None:
        """Each side goes to its own extreme. That is sharp if one member takes both there at once."""
        if not all(credal.greatest(side.ratio.denominator) for side in self.sides):
            return None
        end_of = cache(lambda place, direction: self.sides[place].extreme(credal, direction))
        corner = self.corner(lambda place, direction: end_of(place, direction).value, sign)
        member = self._member_at(credal, [end_of(*end) for end in enumerate(corner.signs)])
        inner = self.value(member.value)
        return Reach(corner.value if inner is None else inner, corner.value, lambda: member)


class Quotient(Difference):
    """first / second, or the same of their odds."""

    is_quotient = True

    @property
    def _is_of_odds(self) -> bool:
        return self.statement.contrast is Contrast.ODDS_RATIO

    @property
    def directions(self) -> tuple[int, ...] | None:
        return (1, -1) if self.lowered.quantity.least >= 0 else None

    def size_near(self, value: Fraction) -> Fraction:
        return max(abs(value), Fraction(1))

    def of_sides(self, first: Number, second: Number) -> Number | None:
        if self._is_of_odds:
            first, second = (math.inf if chance >= 1 else chance / (1 - chance) for chance in (first, second))
        if second == 0:
            return None if first == 0 else math.copysign(math.inf, first)
        if abs(second) == math.inf:
            return None if abs(first) == math.inf else Fraction(0)
        return first / second

    def slope(self, place: int, value: float) -> float | None:
        divisor = value * (1 - value) if self._is_of_odds else value
        return (-1) ** place / divisor if divisor else None

    def corner(self, end_of: Callable[[int, int], Number], sign: int) -> Corner:
        end_of = cache(end_of)
        is_positive = end_of(0, -1) >= 0 and end_of(1, -1) >= 0
        if not is_positive and end_of(1, -1) <= 0 <= end_of(1, 1):
            return Corner(sign * math.inf, (sign, -sign))
        corners = []
        for signs in itertools.product((sign, -sign), (-sign, sign)):
            value = self.of_sides(end_of(0, signs[0]), end_of(1, signs[1]))
            if value is None:
                value = Fraction(0) if is_positive and sign < 0 else sign * math.inf
            corners.append(Corner(value, signs))
        return max(corners, key=lambda corner: sign * corner.value)

    def reach(self, credal: CredalSet, sign: int, goal: Fraction | None = None) -> Reach | None:
        found = self._reach_by_side(credal, sign)
        if found is None or found.inner == found.outer or not self.is_linear:
            return found
        lows, highs = ([side.extreme(credal, end).value for side in self.sides] for end in (-1, 1))
        if lows[1] > 0 and min(lows) > -math.inf and max(highs) < (1 if self._is_of_odds else math.inf):
            return self._tightened(credal, sign, found, least_divisor=lows[1])
        return found

    def _tightened(self, credal: CredalSet, sign: int, found: Reach, least_divisor: Number) -> Reach:
        """Dinkelbach's iteration on the quotient t of sides that share reports: each step maximises first - t * second.

        Odds are a ratio of linear functions too, and no smaller than the chance, so an odds ratio is found likewise.
        """
        sides: list[Ratio] = [side.ratio.functions for side in self.sides]
        if self._is_of_odds:
            sides = [(top, combine((1, bottom), (-1, top))) for top, bottom in sides]
        inner, outer, member = found.inner, found.outer, found.witness()
        for _ in range(MAX_RATIO_STEPS):
            quotient = Fraction(inner)
            step = greatest_difference(credal, _scaled(sides[0], Fraction(sign)), _scaled(sides[1], sign * quotient))
            assert step is not None
            room_left = max(step.outer, Fraction(0)) / least_divisor
            outer = sign * min(sign * outer, sign * quotient + room_left)
            reached = self.value(step.member.value)
            if reached is None or sign * (reached - quotient) <= PRECISION * abs(quotient):
                break
            inner, member = reached, step.member
        return Reach(inner, outer, lambda: member)


def _scaled(ratio: Ratio, factor: Fraction) -> Ratio:
    numerator, denominator = ratio
    return combine((factor.numerator, numerator)), combine((factor.denominator, denominator))

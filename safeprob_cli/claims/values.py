"""A claim's value under one distribution, and how the values of its two sides combine."""

import bisect
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.result import Ends
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.lowering import INFINITE_FACTOR
from safeprob_cli.model.problem import Gains, LinearRatio, LinearStatement
from safeprob_cli.model.statements import Contrast, Quantile, Statement, measured_in
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import times

Expectation = Callable[[Gains], Fraction]
"""The total of a linear function under one distribution, in any unit."""


class RankedValues:
    """The distinct values that one side of a quantile can take, in rising order."""

    def __init__(self, side: LinearRatio) -> None:
        self._side = side
        inside = {task: size > 0 for task, size in side.denominator.items()}
        self._keys = distinct(np.concatenate([side.numerator[task][cells] for task, cells in inside.items()]))[0]
        self._scale = max(int(size.max()) for size in side.denominator.values())

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, rank: int) -> Fraction:
        return Fraction(self._keys.item(rank), self._scale)

    def up_to(self, rank: int) -> Gains:
        """The side's denominator, at the cells whose value has at most this rank."""
        if rank < 0:
            return {task: np.zeros_like(size) for task, size in self._side.denominator.items()}
        key = self._keys[rank]
        return {task: times(size, self._side.numerator[task] <= key) for task, size in self._side.denominator.items()}

    def first_to_reach(self, level: Fraction, cumulative: Callable[[Gains], Fraction]) -> int:
        """The least rank whose cumulative chance reaches the level."""
        return bisect.bisect_left(range(len(self) - 1), True, key=lambda rank: cumulative(self.up_to(rank)) >= level)


def has_open_end(statement: Statement) -> bool:
    """Whether the quantity is of a number whose range is infinite."""
    numbers = [variable for variable in measured_in(statement.quantity) if isinstance(variable, Numeric)]
    return any(not isinstance(end, Fraction) for number in numbers for end in (number.low, number.high))


def finite_span(statement: Statement, side: LinearRatio) -> Fraction:
    """The order of size of the quantity's finite values."""
    return (side.most - side.least) / (INFINITE_FACTOR if has_open_end(statement) else 1)


def with_infinity(statement: Statement, side: LinearRatio, value: Fraction) -> Number:
    """A value that the stand-in for an infinite end has reached is infinite."""
    if has_open_end(statement) and abs(value) > finite_span(statement, side) * math.isqrt(INFINITE_FACTOR):
        return math.inf if value > 0 else -math.inf
    return value


def side_value(statement: Statement, side: LinearRatio, expectation: Expectation) -> Number | None:
    """One side's value under a distribution; None where what is given has no chance."""
    size = expectation(side.denominator)
    if not size:
        return None
    if isinstance(statement.quantity, Quantile):
        ranked = RankedValues(side)
        value = ranked[ranked.first_to_reach(statement.quantity.level, lambda gains: expectation(gains) / size)]
    else:
        value = expectation(side.numerator) / size
    return with_infinity(statement, side, value)


def claim_value(statement: Statement, lowered: LinearStatement, expectation: Expectation) -> Number | None:
    """None where a side has no chance, or their contrast is undefined, as 0 / 0 is."""
    values = [side_value(statement, side, expectation) for side in lowered.averages]
    if len(values) == 1:
        return values[0]
    first, second = values
    return None if first is None or second is None else contrast_of(statement, first, second)


def contrast_of(statement: Statement, first: Number, second: Number) -> Number | None:
    """The difference, ratio or odds ratio of the two sides' values; None where it is undefined."""
    if statement.contrast is Contrast.DIFFERENCE:
        value = first - statement.times * second if statement.times else first
        return None if isinstance(value, float) and math.isnan(value) else value
    if statement.contrast is Contrast.ODDS_RATIO:
        first, second = _odds(first), _odds(second)
    if second == 0:
        return None if first == 0 else math.copysign(math.inf, first)
    if isinstance(second, float) and math.isinf(second):
        return None if isinstance(first, float) and math.isinf(first) else Fraction(0)
    return first / second


def _odds(chance: Number) -> Number:
    return math.inf if chance == 1 else chance / (1 - chance)


class Corner(NamedTuple):
    """A contrast's value, and the end of each side that gives it: 1 for the upper one and -1 for the lower."""

    value: Number
    signs: tuple[int, int]


def extreme_contrast(statement: Statement, first: Ends, second: Ends, sign: int) -> Corner:
    """The greatest (sign 1) or least (-1) contrast, if each side can be anywhere between its ends.

    Where the contrast can be undefined it can be anything, so that no claim about it holds.
    """
    is_quotient = statement.contrast is not Contrast.DIFFERENCE
    is_positive = is_quotient and first.lower >= 0 and second.lower >= 0
    if is_quotient and not is_positive and second.lower <= 0 <= second.upper:
        return Corner(sign * math.inf, (sign, -sign))
    corners = []
    for signs in itertools.product((sign, -sign), (-sign, sign)):
        value = contrast_of(statement, _end(first, signs[0]), _end(second, signs[1]))
        if value is None:
            value = Fraction(0) if is_positive and sign < 0 else sign * math.inf
        corners.append(Corner(value, signs))
    return max(corners, key=lambda corner: sign * corner.value)


def _end(ends: Ends, sign: int) -> Number:
    return ends.upper if sign > 0 else ends.lower

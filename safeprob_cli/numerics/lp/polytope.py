"""Linear constraints with exact coefficients."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.numerics.ratios import Ratios, over_common

Rational = Fraction | int


class Row(NamedTuple):
    """low <= the sum of coefficient * x[column] <= high, where None is no bound."""

    terms: Mapping[int, Rational]
    low: Rational | None
    high: Rational | None

    def miss(self, point: Sequence[Fraction]) -> Fraction:
        """How far the sum at a point lies outside the bounds; 0 if it is inside."""
        value = sum((factor * point[column] for column, factor in self.terms.items()), Fraction(0))
        if self.low is not None and value < self.low:
            return self.low - value
        return value - self.high if self.high is not None and value > self.high else Fraction(0)


class Polytope(NamedTuple):
    """The vectors x >= 0 of length `columns` that meet every row."""

    columns: int
    rows: Sequence[Row]


def cone_of(polytope: Polytope) -> list[Row]:
    """The multiples of the polytope's points. The factor is one more column."""
    rows = []

    def less(terms: Mapping[int, Rational], bound: Rational) -> Mapping[int, Rational]:
        """The row's sum, less its bound times the factor."""
        return {**terms, polytope.columns: -bound} if bound else terms

    for terms, low, high in polytope.rows:
        if low is not None:
            rows.append(Row(less(terms, low), 0, 0 if low == high else None))
        if high is not None and high != low:
            rows.append(Row(less(terms, high), None, 0))
    return rows


def masses(point: Mapping[int, Rational], start: int, count: int) -> Ratios:
    """The `count` columns of a sparse point from `start` on, as an array."""
    used = [column for column in point if start <= column < start + count]
    place = np.full(count, -1)
    place[np.array(used, dtype=np.int64) - start] = np.arange(len(used))
    return Ratios(*over_common(point[column] for column in used)).lookup(place)

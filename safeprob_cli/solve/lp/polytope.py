"""Linear constraints with exact coefficients."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

Rational = Fraction | int


class Row(NamedTuple):
    """low <= the sum of coefficient * x[column] <= high, where None is no bound."""

    terms: Mapping[int, Rational]
    low: Rational | None
    high: Rational | None


class Polytope(NamedTuple):
    """The vectors x >= 0 of length `columns` that meet every row."""

    columns: int
    rows: Sequence[Row]

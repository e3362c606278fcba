"""One side of a claim whose quantity is a ratio of linear functions, and the interface of every other kind."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from safeprob_cli.claims.bounds.closed_form import OpenReports
from safeprob_cli.credal.credal_set import CredalSet, excess
from safeprob_cli.model.problem import ANY_TASK, Gains, LinearRatio
from safeprob_cli.model.quantities.base import Quantity
from safeprob_cli.model.quantities.mean import INFINITE_FACTOR
from safeprob_cli.numerals import Number

if TYPE_CHECKING:
    from safeprob_cli.claims.bounds.lowered import LoweredClaim
    from safeprob_cli.claims.cells.table import CellTable
    from safeprob_cli.claims.intervals.completions import Completions
    from safeprob_cli.claims.intervals.limit import Limit

Expectation = Callable[[Gains], Fraction]
"""The total of a linear function under one distribution, in any unit."""


class SideEnd(NamedTuple):
    value: Number
    aim: Callable[[], Gains]
    """Gives a linear function that is greatest where the side takes this value."""


class Side:
    """sum(mass * numerator) / sum(mass * denominator). A sign of 1 asks for the greatest value, and -1 the least."""

    is_linear = True
    """Whether its value is that ratio. If not, it is a value of the data, and is never rounded."""
    exact = True
    """False where its coefficients are rounded."""
    is_determined = True
    """False where it stands at one end of what the data leave open, whatever the gaps hide."""

    def __init__(self, quantity: Quantity, ratio: LinearRatio) -> None:
        self.quantity, self.ratio = quantity, ratio

    def on(self, claim: "LoweredClaim", table: "CellTable") -> "Side":
        """The side on the counts of a claim's table. A plain ratio has no use for them."""
        return self

    @property
    def span(self) -> Fraction:
        """The order of size of the quantity's finite values."""
        return (self.ratio.most - self.ratio.least) / (INFINITE_FACTOR if self.quantity.has_open_end else 1)

    @property
    def is_share(self) -> bool:
        """Whether it is the probability of an event."""
        return self.quantity.kind == "probability"

    def with_infinity(self, value: Fraction) -> Number:
        """A value that the stand-in for an infinite end has reached is infinite."""
        if self.quantity.has_open_end and abs(value) > self.span * math.isqrt(INFINITE_FACTOR):
            return math.inf if value > 0 else -math.inf
        return value

    def end(self, sign: int) -> Number:
        """That end of the quantity's range."""
        return self.with_infinity(self.ratio.most if sign > 0 else self.ratio.least)

    def value(self, expectation: Expectation) -> Number | None:
        """Under one distribution; None where what is given has no chance."""
        size = expectation(self.ratio.denominator)
        value = self.with_infinity(expectation(self.ratio.numerator) / size) if size else None
        return float(value) if value is not None and self.quantity.is_rounded else value

    def deciding_numerators(self, expectation: Expectation) -> list[Gains]:
        """The side keeps its value under any distribution that keeps the ratio of each of these to its denominator."""
        return [self.ratio.numerator]

    def extreme(self, credal: CredalSet, sign: int) -> SideEnd:
        """Over a credal set in which what is given can happen."""
        found = credal.extreme(*self.ratio.functions, sign)
        assert found is not None
        return SideEnd(self.with_infinity(found.value), lambda: excess(*self.ratio.functions, found.value, sign))

    def closed_extreme(self, reports: OpenReports, bias: Fraction, sign: int) -> SideEnd:
        """Where each report spreads its own count, and says whether its cases are on this side."""
        value = (reports.settled_total + reports.extreme_total(bias, sign)) / reports.size
        return SideEnd(self.with_infinity(value), lambda: {ANY_TASK: sign * self.ratio.numerator[ANY_TASK]})

    def limit(self, completions: "Completions", sign: int, tail: float) -> "Limit":
        """What the population's extreme passes with a chance of at most `tail`."""
        from safeprob_cli.claims.intervals.completions import allowing_for_classes
        from safeprob_cli.claims.intervals.methods import ratio_limit

        limit, gaps = ratio_limit(completions.average(self), completions, sign, tail), completions.gaps
        slope = self.quantity.event_slope(gaps.table.points) if gaps.is_bound.any() else None
        return (
            limit if slope is None else allowing_for_classes(limit, self, gaps, slope[gaps.table.starts_report], tail)
        )

    def profile_limit(self, ratio_limit: Callable[[LinearRatio, int], Number], sign: int) -> Number:
        """The same from a method that gives the limit of any ratio."""
        return ratio_limit(self.ratio, sign)


class F1Side(Side):
    def limit(self, completions: "Completions", sign: int, tail: float) -> "Limit":
        """F1 is 2J / (1 + J), where J is the share of true positives among the cases that are predicted or actual."""
        from safeprob_cli.claims.intervals.methods import ratio_limit

        f1 = completions.average(self)
        hits, either = np.sign(f1.numerator), np.sign(f1.denominator)
        limit = ratio_limit(f1._replace(numerator=hits, denominator=either, is_share=True), completions, sign, tail)
        limit = limit._replace(value=2 * limit.value / (1 + limit.value))
        if limit.bound is None:
            return limit
        share = limit.bound.value
        slope = 2 / (1 + share) ** 2
        bound = limit.bound.rescaled(2 * share / (1 + share), slope)
        return limit._replace(bound=bound, variance=limit.variance * slope**2)

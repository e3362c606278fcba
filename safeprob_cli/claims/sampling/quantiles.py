"""Limits for a quantile: the values at which the limits of the cumulative chance reach its level.

This is Woodruff's (1952) method, with the error worked out at each value (Francisco and Fuller 1991). For
independent cases without gaps it gives the usual order statistics, whose coverage is exact.
"""

from functools import cache
from typing import NamedTuple

from safeprob_cli.claims.sampling.averages import Average, Averaged
from safeprob_cli.claims.sampling.intervals import Limit, side_limit
from safeprob_cli.claims.sampling.linearise import Fillings
from safeprob_cli.claims.sampling.search import last_positive
from safeprob_cli.claims.values import RankedValues, with_infinity
from safeprob_cli.model.problem import ANY_TASK, LinearRatio
from safeprob_cli.model.statements import Quantile, Statement
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

WOODRUFF = "Woodruff"


class QuantileLimit(NamedTuple):
    value: Number
    """Exactly: a value of the data, or an end of the range."""
    limit: Limit
    is_coarse: bool
    """Whether the cumulative chance moves in steps too large for the quantile's error to be nearly normal."""


class QuantileSide:
    def __init__(self, statement: Statement, side: LinearRatio) -> None:
        assert isinstance(statement.quantity, Quantile)
        self._statement, self._side, self._level = statement, side, float(statement.quantity.level)
        self._ranked = RankedValues(side)

    def limit(self, fillings: Fillings, sign: int, tail: float) -> QuantileLimit:
        """The upper (sign 1) or lower (-1) one. A quantile is greatest where the cumulative chances are least."""
        given = self._side.denominator[ANY_TASK]
        scale, last = int(given.max()), len(self._ranked) - 1
        denominator = fillings.gaps.function(given, scale)

        @cache
        def cumulative(rank: int) -> tuple[float, float]:
            limit = chance_limit(rank)
            return limit.value, limit.value if limit.bound is None else limit.bound.value

        def chance_limit(rank: int) -> Limit:
            numerator = fillings.gaps.function(self._ranked.up_to(rank)[ANY_TASK], scale)
            average = Average(numerator, denominator, 0.0, 1.0, Averaged.EVENT)
            bound = fillings.extreme(average, -sign)
            return Limit(average.end(-sign), WOODRUFF) if bound is None else side_limit(average, bound, tail)

        def first_to_reach(part: int) -> int:
            """By the limits (part 0) or by the bounds (1). Past the ranks at either end if the data cannot say."""
            if cumulative(-1)[part] >= self._level:
                return -1
            if cumulative(last)[part] < self._level:
                return last + 1
            return last_positive(lambda rank: self._level - cumulative(rank)[part], -1, last) + 1

        rank = first_to_reach(0)
        value, inside = self._value_at(rank), min(max(rank, 0), last)
        (chance, bound), step = cumulative(inside), cumulative(inside)[1] - cumulative(inside - 1)[1]
        limit = chance_limit(inside)._replace(value=as_float(value), method=WOODRUFF, driven_by_ends=False)
        if limit.bound is not None and self._statement.versus is not None:
            centre = as_float(self._value_at(first_to_reach(1)))
            limit = limit._replace(bound=limit.bound._replace(value=centre, sign=sign, shortfall=0.0))
        return QuantileLimit(value, limit, rank != inside or 3 * step > abs(chance - bound))

    def _value_at(self, rank: int) -> Number:
        if 0 <= rank < len(self._ranked):
            return with_infinity(self._statement, self._side, self._ranked[rank])
        return with_infinity(self._statement, self._side, self._side.least if rank < 0 else self._side.most)

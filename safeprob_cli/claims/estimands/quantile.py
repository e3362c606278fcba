"""One side of a quantile. It is greatest where the cumulative chances are least, and each of those is a ratio."""

import bisect
import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.claims.bounds.closed_form import OpenReports
from safeprob_cli.claims.estimands.side import Expectation, Side, SideEnd
from safeprob_cli.claims.search import last_positive
from safeprob_cli.credal.credal_set import CredalSet, excess
from safeprob_cli.limits.claims import ROUNDING
from safeprob_cli.model.events import EVERYTHING
from safeprob_cli.model.problem import Gains, LinearRatio
from safeprob_cli.model.quantities.probability import Probability
from safeprob_cli.model.quantities.quantile import Quantile
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import Exact, as_float, times

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.completions import Completions
    from safeprob_cli.claims.intervals.limit import Limit

WOODRUFF = "Woodruff"


class QuantileSide(Side):
    """A *rank* is a place among the distinct values that the side can take, in rising order."""

    quantity: Quantile
    is_linear = False

    @cached_property
    def _keys(self) -> Exact:
        inside = [self.ratio.numerator[task][size > 0] for task, size in self.ratio.denominator.items()]
        return distinct(np.concatenate(inside))[0]

    @cached_property
    def _scale(self) -> int:
        return max(int(size.max()) for size in self.ratio.denominator.values())

    def _value_at(self, rank: int) -> Number:
        if 0 <= rank < len(self._keys):
            return self.with_infinity(Fraction(self._keys.item(rank), self._scale))
        return self.end(1 if rank > 0 else -1)

    def _chance_up_to(self, rank: int) -> Side:
        """The cumulative chance of the value with this rank."""
        numerator, denominator = self.ratio.functions
        key = self._keys[rank] if rank >= 0 else -math.inf
        up_to = {task: times(size, numerator[task] <= key) for task, size in denominator.items()}
        return Side(Probability(EVERYTHING), LinearRatio(up_to, denominator, Fraction(0), Fraction(1)))

    def _first_to_reach(self, level: Fraction, cumulative: Callable[[int], Number | None]) -> int:
        """The least rank whose cumulative chance reaches the level."""
        return bisect.bisect_left(range(len(self._keys) - 1), True, key=lambda rank: (cumulative(rank) or 0) >= level)

    def _rank_under(self, expectation: Expectation) -> int:
        return self._first_to_reach(self.quantity.level, lambda rank: self._chance_up_to(rank).value(expectation))

    def _extreme(self, cumulative: Callable[[int], Number], sign: int, exact: bool) -> SideEnd:
        """Rounded chances get a level that is moved, so that rounding cannot pull the bound inwards."""
        level = self.quantity.level
        cautious = level if exact else min(max(level + sign * ROUNDING, level / 2), Fraction(1))
        rank = self._first_to_reach(cautious, cumulative)

        def aim() -> Gains:
            return excess(*self._chance_up_to(rank - 1 if sign > 0 else rank).ratio.functions, level, -sign)

        return SideEnd(self._value_at(rank), aim)

    def value(self, expectation: Expectation) -> Number | None:
        return self._value_at(self._rank_under(expectation)) if expectation(self.ratio.denominator) else None

    def deciding_numerators(self, expectation: Expectation) -> list[Gains]:
        rank = self._rank_under(expectation)
        return [self._chance_up_to(own).ratio.numerator for own in (rank - 1, rank)]

    def extreme(self, credal: CredalSet, sign: int) -> SideEnd:
        return self._extreme(lambda rank: self._chance_up_to(rank).extreme(credal, -sign).value, sign, credal.exact)

    def closed_extreme(self, reports: OpenReports, bias: Fraction, sign: int) -> SideEnd:
        def cumulative(rank: int) -> Fraction:
            return reports.extreme_weight_up_to(self._keys[rank], bias, -sign) * self._scale / reports.size

        return self._extreme(cumulative, sign, reports.exact)

    def profile_limit(self, ratio_limit: Callable[[LinearRatio, int], Number], sign: int) -> Number:
        return self._extreme(lambda rank: ratio_limit(self._chance_up_to(rank).ratio, -sign), sign, True).value

    def limit(self, completions: "Completions", sign: int, tail: float) -> "Limit":
        """The value at which the limit of the cumulative chance reaches the level (Woodruff 1952).

        The error is worked out at each value (Francisco and Fuller 1991). For independent cases without gaps this
        gives the usual order statistics, whose coverage is exact.
        """
        level, last = float(self.quantity.level), len(self._keys) - 1

        @cache
        def chances(rank: int) -> tuple[float, float]:
            """The limit of the cumulative chance, and its bound."""
            limit = self._chance_up_to(rank).limit(completions, -sign, tail)
            return float(limit.value), float(limit.value) if limit.bound is None else limit.bound.value

        def first_to_reach(part: int) -> int:
            """By the limits (part 0) or by the bounds (1). Past the ranks at either end if the data cannot say."""
            if chances(-1)[part] >= level:
                return -1
            if chances(last)[part] < level:
                return last + 1
            return last_positive(lambda rank: level - chances(rank)[part], -1, last) + 1

        rank = first_to_reach(0)
        value, inside = self._value_at(rank), min(max(rank, 0), last)
        (chance, bound), step = chances(inside), chances(inside)[1] - chances(inside - 1)[1]
        is_coarse = rank != inside or 3 * step > abs(chance - bound) or abs(value) == math.inf
        limit = self._chance_up_to(inside).limit(completions, -sign, tail)
        limit = limit._replace(value=value, method=WOODRUFF, is_coarse=is_coarse)
        if limit.bound is None or is_coarse:
            return limit
        centre = as_float(self._value_at(first_to_reach(1)))
        return limit._replace(bound=limit.bound._replace(value=centre, sign=sign, finite_sample_bias=0.0))

"""The confidence limits of one estimand at any `bias`: those of its sides, and then of their contrast."""

import math
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.extremes import Reach
from safeprob_cli.claims.lowered import CountedClaim
from safeprob_cli.claims.result import Ends
from safeprob_cli.claims.sampling.averages import Average, Averaged, average_of, averaged_in
from safeprob_cli.claims.sampling.baseline_error import BaselineError
from safeprob_cli.claims.sampling.constraints import Constraint, constraints_of
from safeprob_cli.claims.sampling.contrasts import contrast_limit
from safeprob_cli.claims.sampling.estimands import Estimand
from safeprob_cli.claims.sampling.gaps import Gaps
from safeprob_cli.claims.sampling.intervals import LINEARISED, Limit, bounded_limit, side_limit, student_limit
from safeprob_cli.claims.sampling.linearise import Fillings, Gradient
from safeprob_cli.claims.sampling.quantiles import QuantileLimit, QuantileSide
from safeprob_cli.claims.values import contrast_of, extreme_contrast, has_open_end
from safeprob_cli.limits.sampling import MAX_TIPPING_BIAS
from safeprob_cli.model.problem import ANY_TASK, LinearRatio
from safeprob_cli.model.statements import Contrast, Quantile
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

_SAME = 1e-7
"""Two values of a contrast that are this close, relatively, differ only by rounding."""
_LARGEST_EXPONENT = 700
"""Whose exponential still fits a float."""


class ClaimLimit(NamedTuple):
    value: Number
    sides: list[Limit]
    """Those that it comes from."""


class _Part:
    """Some sides of the claim, on the gaps that matter to them."""

    def __init__(self, estimand: Estimand, sides: list[LinearRatio]) -> None:
        table, self._estimand = estimand.table, estimand
        is_gap = table.sizes > 1
        if not estimand.is_constrained:
            is_gap = np.any([table.varies(gains[ANY_TASK]) for side in sides for gains in side.functions], axis=0)
        self.gaps = Gaps(table, estimand.sample, is_gap, estimand.odds, estimand.kept)
        self._baseline = None
        if estimand.baseline is not None and self.gaps.is_bound.any():
            self._baseline = BaselineError(self.gaps, estimand.baseline, estimand.unseen_tilt)
        self._constraints: list[Constraint] = []
        if estimand.is_constrained and len(self.gaps.cells):
            self._constraints = constraints_of(estimand, self.gaps)
        self._averages: dict[int, Average] = {}
        self._latest: Fillings | None = None

    def average(self, place: int) -> Average:
        if place not in self._averages:
            statement, side = self._estimand.statement, self._estimand.claim.averages[place]
            self._averages[place] = average_of(statement, side, self.gaps)
        return self._averages[place]

    def fillings(self, bias: Fraction | None) -> Fillings:
        factor = min(as_float(bias or 1.0), MAX_TIPPING_BIAS)
        if self._latest is None or self._latest.bias != factor:
            self._latest = Fillings(self.gaps, self._baseline, self._constraints, factor)
        return self._latest


class ClaimLimits:
    def __init__(self, estimand: Estimand, tail: float) -> None:
        """Each limit may err with the chance `tail`."""
        self._estimand, self._statement, self._tail = estimand, estimand.statement, tail
        self._sides = list(estimand.claim.averages)

    @cached_property
    def _both(self) -> _Part:
        return _Part(self._estimand, self._sides)

    @cached_property
    def _parts(self) -> list[_Part]:
        if self._estimand.is_constrained:
            return [self._both] * len(self._sides)
        return [_Part(self._estimand, [side]) for side in self._sides]

    @cached_property
    def _quantiles(self) -> list[QuantileSide]:
        return [QuantileSide(self._statement, side) for side in self._sides]

    def limit(self, bias: Fraction | None, sign: int) -> ClaimLimit:
        """The upper (sign 1) or lower (-1) one."""
        if isinstance(self._statement.quantity, Quantile):
            return self._quantile_limit(bias, sign)

        @cache
        def limit_of(place: int, direction: int) -> Limit:
            average = self._parts[place].average(place)
            bound = self._parts[place].fillings(bias).extreme(average, direction)
            if bound is None:
                return Limit(average.end(direction), LINEARISED)
            return side_limit(average, bound, self._tail)

        if len(self._sides) == 1:
            sides = [limit_of(0, sign)]
            end = self._sides[0].most if sign > 0 else self._sides[0].least
            value = end if sides[0].value == as_float(end) else sides[0].value  # An end of the range stays exact.
        else:
            value, sides = contrast_limit(self._statement, limit_of, sign, self._tail, self._sides[0].least >= 0)
        exact = self._exact_bound(bias, sign)
        if exact is None:
            return ClaimLimit(value, sides)
        if sign * exact.outer == math.inf:
            return ClaimLimit(exact.outer, sides)
        joint = self._joint_limit(bias, sign, exact, sides) if self._are_linked(sides, exact) else None
        return joint if joint and sign * joint.value < sign * value else ClaimLimit(value, sides)

    def _exact_bound(self, bias: Fraction | None, sign: int) -> Reach | None:
        """Only where floats cannot tell: whether it is infinite, and where two sides share their gaps."""
        exact = self._estimand.exact
        are_apart = len(self._sides) == 1 or (isinstance(exact, CountedClaim) and exact.fixed_sides is not None)
        if exact is None or (are_apart and not has_open_end(self._statement)):
            return None
        return exact.reach(bias, sign)

    def _are_linked(self, sides: list[Limit], exact: Reach) -> bool:
        """Whether no one filling takes both sides to their own extremes."""
        if len(sides) == 1 or math.isinf(exact.outer):
            return False
        first, second = (side.value if side.bound is None else side.bound.value for side in sides)
        apart = contrast_of(self._statement, first, second)
        bound = as_float(exact.outer)
        return apart is None or abs(as_float(apart) - bound) > _SAME * (abs(first) + abs(second) + abs(bound))

    def _joint_limit(self, bias: Fraction | None, sign: int, exact: Reach, sides: list[Limit]) -> ClaimLimit | None:
        """Linearises the contrast itself, a quotient by its logarithm, at the filling that gives the bound."""
        assert self._estimand.exact is not None
        member, whole = exact.witness(), float(self._estimand.sample.weight.sum())
        gain, counts, reach = np.zeros(1), np.zeros(1), 0.0
        for place, side in enumerate(self._estimand.exact.reduced.averages):
            average, size = self._both.average(place), member.value(side.denominator)
            if not size:
                return None
            value = as_float(member.value(side.numerator) / size)
            slope = self._slope(place, value)
            if not slope:
                return None
            scale = 1 if average.of is Averaged.F1 else int(side.denominator[ANY_TASK].max())
            slope *= sign * (-1 if self._is_quotient and exact.outer < 0 else 1) / (float(size / scale) * whole)
            gain = gain + slope * (average.numerator - value * average.denominator)
            counts = counts + slope * average.denominator
            reach += slope * (average.end(1 if slope > 0 else -1) - value)

        bound = self._both.fillings(bias).at_optimum(Gradient(gain, counts, reach, averaged_in(self._statement)))
        bound = bound._replace(is_plain=False, simple_variance=0.0)
        if all(side.is_student for side in sides) and bound.domain.degrees_of_freedom >= 1 and bound.influence.any():
            limit = student_limit(bound, self._tail)
        else:
            limit = bounded_limit(bound, -math.inf, math.inf, self._tail)
        centre = as_float(exact.outer)
        if not self._is_quotient:
            return ClaimLimit(centre + sign * limit.value, [limit])
        log_factor = sign * math.copysign(limit.value, centre)
        return ClaimLimit(centre * math.exp(min(log_factor, _LARGEST_EXPONENT)), [limit])

    @property
    def _is_quotient(self) -> bool:
        return self._statement.contrast is not Contrast.DIFFERENCE

    def _slope(self, place: int, value: float) -> float | None:
        """Of the contrast, or of its logarithm, in one side's value. None where that is infinite."""
        if not self._is_quotient:
            return -float(self._statement.times) if place else 1.0
        divisor = value * (1 - value) if self._statement.contrast is Contrast.ODDS_RATIO else value
        return (-1) ** place / divisor if divisor else None

    def _quantile_limit(self, bias: Fraction | None, sign: int) -> ClaimLimit:
        @cache
        def limit_of(place: int, direction: int, tail: float = self._tail) -> QuantileLimit:
            return self._quantiles[place].limit(self._parts[place].fillings(bias), direction, tail)

        if len(self._sides) == 1:
            return ClaimLimit(limit_of(0, sign).value, [limit_of(0, sign).limit])
        used = [limit_of(0, sign), limit_of(1, -sign)]
        if self._is_quotient or self._statement.times < 0:
            used += [limit_of(0, -sign), limit_of(1, sign)]
        if all(not own.is_coarse and math.isfinite(own.value) for own in used):
            never_negative = self._sides[0].least >= 0
            found = contrast_limit(self._statement, lambda *end: limit_of(*end).limit, sign, None, never_negative)
            return ClaimLimit(*found)
        # Bonferroni: each side goes to its own limit, with half of the chance to err.
        first, second = (Ends(*(limit_of(place, end, self._tail / 2).value for end in (-1, 1))) for place in (0, 1))
        return ClaimLimit(extreme_contrast(self._statement, first, second, sign).value, [used[0].limit, used[1].limit])

"""The confidence limits of one lowered claim by linearisation: those of its sides, and then of their contrast."""

import math
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.estimands.contrast import Difference
from safeprob_cli.claims.estimands.estimand import Reach
from safeprob_cli.claims.intervals.completions import Completions, Gradient
from safeprob_cli.claims.intervals.constraints import constraints_of
from safeprob_cli.claims.intervals.gaps import Gaps
from safeprob_cli.claims.intervals.imputation_error import ImputationError
from safeprob_cli.claims.intervals.limit import ClaimLimit, Limit, Limits
from safeprob_cli.claims.intervals.methods import mean_limit
from safeprob_cli.limits.sampling import MAX_TIPPING_BIAS
from safeprob_cli.model.problem import ANY_TASK, LinearRatio
from safeprob_cli.numerics.ratios import as_float

_SAME = 1e-7
"""Two values of a contrast that are this close, relatively, differ only by rounding."""
_LARGEST_EXPONENT = 700
"""Whose exponential still fits a float."""


class _Part:
    """Some sides of a claim, on the gaps that matter to them."""

    def __init__(self, claim: LoweredClaim, sides: list[LinearRatio], light_tails: bool) -> None:
        table, self._light_tails = claim.table, light_tails
        is_gap = table.sizes > 1
        if not claim.needs_programs:
            is_gap = np.any([table.varies(gains[ANY_TASK]) for side in sides for gains in side.functions], axis=0)
        self._gaps = gaps = Gaps(claim, is_gap)
        self._imputation = ImputationError(gaps, table.baseline) if table.baseline and gaps.is_bound.any() else None
        self._constraints = constraints_of(claim, gaps) if claim.needs_programs and len(gaps.cells) else []
        self._latest: Completions | None = None

    def completions(self, bias: Fraction | None) -> Completions:
        factor = min(as_float(bias or 1.0), MAX_TIPPING_BIAS)
        if self._latest is None or self._latest.bias != factor:
            self._latest = Completions(self._gaps, self._imputation, self._constraints, factor, self._light_tails)
        return self._latest


class LinearisedLimits:
    def __init__(self, claim: LoweredClaim, tail: float, light_tails: bool, worst_case: Limits | None) -> None:
        self._claim, self._estimand, self._tail = claim, claim.estimand, tail
        self._light_tails, self._worst_case = light_tails, worst_case
        self._known: dict[tuple[Fraction | None, int, int, float], Limit] = {}

    @cached_property
    def _both(self) -> _Part:
        return _Part(self._claim, list(self._claim.claim.averages), self._light_tails)

    @cached_property
    def _parts(self) -> list[_Part]:
        sides = self._claim.claim.averages
        if self._claim.needs_programs or self._claim.statement.standardise:
            return [self._both] * len(sides)
        return [_Part(self._claim, [side], self._light_tails) for side in sides]

    def side_limit(self, bias: Fraction | None, place: int, sign: int, tail: float) -> Limit:
        """A tangent can overshoot what the gaps could hide at all, so no limit passes the side's worst case."""
        key, side = (bias, place, sign, tail), self._estimand.sides[place]
        if key not in self._known:
            self._known = {known: limit for known, limit in self._known.items() if known[0] == bias}
            limit = side.limit(self._parts[place].completions(bias), sign, tail)
            widest = side.end(sign)
            if self._worst_case is not None:
                widest = self._worst_case.side_limit(None, place, sign, tail).value
            self._known[key] = limit._replace(value=widest) if sign * limit.value >= sign * as_float(widest) else limit
        return self._known[key]

    def limit(self, bias: Fraction | None, sign: int) -> ClaimLimit:
        """Exact bounds are asked only where floats cannot tell: whether one is infinite, or sides share their gaps."""
        estimand = self._estimand
        found = estimand.limit(partial(self.side_limit, bias), sign, self._tail)
        may_be_linked = len(estimand.sides) > 1 and estimand.is_linear and not self._claim.has_closed_form
        may_be_linked = may_be_linked and not estimand.statement.standardise
        if not may_be_linked and not estimand.statement.quantity.has_open_end:
            return found
        exact = self._claim.reach(bias, sign)
        if exact is None or math.isinf(exact.outer):
            return found._replace(value=exact.outer) if exact and sign * exact.outer > 0 else found
        joint = None
        if isinstance(estimand, Difference) and may_be_linked and _are_linked(estimand, found.sides, exact):
            joint = self._joint_limit(estimand, bias, sign, exact)
        return joint if joint and sign * joint.value < sign * found.value else found

    def _joint_limit(self, contrast: Difference, bias: Fraction | None, sign: int, exact: Reach) -> ClaimLimit | None:
        """Linearises the contrast itself, a quotient by its logarithm, at the completion that gives the bound."""
        completions, member = self._both.completions(bias), exact.witness()
        whole, centre = float(self._claim.table.design.weight.sum()), as_float(exact.outer)
        gain, counts, reach = np.zeros(1), np.zeros(1), 0.0
        for place, side in enumerate(self._claim.reduced.lowered.averages):
            average, size = completions.average(contrast.sides[place]), member.value(side.denominator)
            value = as_float(member.value(side.numerator) / size) if size else 0.0
            slope = contrast.slope(place, value)
            if not size or not slope:
                return None
            scale = int(contrast.lowered.averages[place].denominator[ANY_TASK].max())
            slope *= sign * (-1 if contrast.is_quotient and centre < 0 else 1) / (float(size / scale) * whole)
            gain = gain + slope * (average.numerator - value * average.denominator)
            counts = counts + slope * average.denominator
            reach += slope * (average.end(1 if slope > 0 else -1) - value)

        bound = completions.linearise(Gradient(gain, counts, reach), completions.best(gain))
        limit = mean_limit(
            bound._replace(is_plain=False, simple_variance=0.0), self._tail, light_tails=self._light_tails
        )
        if not contrast.is_quotient:
            return ClaimLimit(centre + sign * limit.value, [limit])
        log_factor = sign * math.copysign(limit.value, centre)
        return ClaimLimit(centre * math.exp(min(log_factor, _LARGEST_EXPONENT)), [limit])


def _are_linked(contrast: Difference, sides: list[Limit], exact: Reach) -> bool:
    """Whether no one completion takes both sides to their own extremes."""
    first, second = (as_float(side.value) if side.bound is None else side.bound.value for side in sides)
    apart, bound = contrast.of_sides(first, second), as_float(exact.outer)
    return apart is None or abs(as_float(apart) - bound) > _SAME * (abs(first) + abs(second) + abs(bound))

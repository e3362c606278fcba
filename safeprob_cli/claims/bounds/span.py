"""A claim's bounds at one `bias`, over all the ways in which its spec can be read, and the verdict that they give."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.estimands.estimand import Reach
from safeprob_cli.claims.result import ClaimVerdict, Interval
from safeprob_cli.claims.thresholds import allows, verdict_on
from safeprob_cli.limits.claims import ROUNDING
from safeprob_cli.model.events import Missing, Numeric, SameAs, conditions, declared_behind, variables_of
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

_ENCLOSED = Fraction(1, 10**8)
"""An enclosure that is this narrow, for a quantity that ranges over 1, counts as a sharp bound."""


class Extreme(NamedTuple):
    """The furthest reach, and the reading that has it."""

    reach: Reach
    claim: LoweredClaim


class ClaimBounds(NamedTuple):
    interval: Interval
    exact: bool
    """Whether the credal set is exact. An enclosure may still make an end a float."""
    sharp: bool
    verdict: ClaimVerdict | None
    breach: Extreme | None
    """An extreme that fails the thresholds."""


class Span:
    """Some readings of one claim, such as under a linear and a flexible fit. The claim must hold under each."""

    def __init__(self, claims: Sequence[LoweredClaim], within: Interval | None = None) -> None:
        """No bound passes `within`, which are bounds under fewer assumptions."""
        self.claims, self.within = claims, within

    def extreme(self, bias: Fraction | None, sign: int, goal: Fraction | None = None) -> Extreme | None:
        """The greatest (sign 1) or least (-1) value; None if what is given can never happen under some reading."""
        found = []
        for claim in self.claims:
            if sign in claim.signs:
                reach = claim.reach(bias, sign, goal)
                if reach is None:
                    return None
                found.append(Extreme(reach, claim))
        reach, claim = max(found, key=lambda extreme: sign * extreme.reach.inner)
        inner, outer = reach.inner, max((extreme.reach.outer for extreme in found), key=lambda end: sign * end)
        return Extreme(Reach(self.clipped(inner), self.clipped(outer), reach.witness), claim)

    def clipped(self, value: Number) -> Number:
        return value if self.within is None else min(max(value, self.within.lower), self.within.upper)

    def may_be_empty(self, bias: Fraction | None) -> bool:
        """Whether some member leaves a side without any case."""
        return any(claim.may_be_empty(bias) for claim in self.claims)

    @property
    def least_bias(self) -> Fraction | None:
        """The least that leaves each reading a member; None if none does."""
        found = [claim.least_bias for claim in self.claims]
        return None if None in found else max(bias for bias in found if bias is not None)

    def bounds(self, bias: Fraction | None) -> ClaimBounds | None:
        """None if what is given can never happen."""
        low, high = (self.extreme(bias, sign) for sign in (-1, 1))
        if low is None or high is None:
            return None
        first = self.claims[0]
        estimand, thresholds = first.estimand, first.statement.thresholds
        exact = all(claim.is_exact(bias) and claim.estimand.exact for claim in self.claims)
        exact = exact and not first.statement.quantity.is_rounded
        statements = [own.statement for own in (estimand, *first.assumptions)]
        proves = low.claim.is_sharp and high.claim.is_sharp and not _relaxes_agreement(statements)

        def moved(value: Number, share: Fraction) -> Number:
            return value if isinstance(value, float) else value + share * estimand.size_near(value)

        rounding = ROUNDING if estimand.is_linear and not exact else Fraction(0)
        outer = Interval(moved(low.reach.outer, -rounding), moved(high.reach.outer, rounding))
        inner = Interval(moved(low.reach.inner, rounding), moved(high.reach.inner, -rounding))
        verdict = verdict_on(thresholds, outer, inner if proves else None) if thresholds else None
        failing = [
            found
            for sign, found, end in zip((-1, 1), (low, high), inner, strict=True)
            if not allows(thresholds, sign, end)
        ]

        def shown(found: Reach) -> Number:
            is_exact = (exact and found.inner == found.outer) or (not estimand.is_linear and self.within is None)
            return found.outer if is_exact else as_float(found.outer)

        def is_attained(found: Reach) -> bool:
            return moved(found.outer, -_ENCLOSED) <= found.inner <= moved(found.outer, _ENCLOSED)

        return ClaimBounds(
            interval=Interval(shown(low.reach), shown(high.reach)),
            exact=exact,
            sharp=proves and is_attained(low.reach) and is_attained(high.reach),
            verdict=verdict,
            breach=failing[0] if failing and proves else None,
        )


def _relaxes_agreement(statements: Sequence[Statement]) -> bool:
    """Whether a number is in a `same_as` and also used otherwise. The two uses are then filled in separately."""
    events = [event for statement in statements for event in statement.events]
    agreements: set[SameAs] = set()
    others = [variable for own in statements for variable in (*own.quantity.measured, *own.by)]
    for event in events:
        for leaf in conditions(event):
            if isinstance(leaf, SameAs) and (isinstance(leaf.left, Numeric) or isinstance(leaf.right, Numeric)):
                agreements.add(leaf)
            elif not isinstance(leaf, Missing):
                others += variables_of(leaf)

    compared = [variable for agreement in agreements for variable in variables_of(agreement)]
    comparisons = Counter(declared for variable in compared for declared in declared_behind(variable))
    used_otherwise = {declared for variable in others for declared in declared_behind(variable)}
    return any(count > 1 or variable in used_otherwise for variable, count in comparisons.items())

"""A claim's bounds at one `bias`, and the verdict that they give."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.claims.extremes import ROUNDING, Reach
from safeprob_cli.claims.lowered import LoweredClaim
from safeprob_cli.claims.result import ClaimVerdict, Ends
from safeprob_cli.claims.thresholds import allows, verdict_on
from safeprob_cli.claims.values import finite_span
from safeprob_cli.model.events import Missing, Numeric, SameAs, conditions, declared_behind, variables_of
from safeprob_cli.model.statements import Contrast, Quantile, Statement, measured_in
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

_ENCLOSED = Fraction(1, 10**8)
"""An enclosure that is this narrow, for a quantity that ranges over 1, counts as a sharp bound."""


class ClaimBounds(NamedTuple):
    ends: Ends
    exact: bool
    """Whether the credal set is exact. An enclosure may still make an end a float."""
    sharp: bool
    verdict: ClaimVerdict | None
    breach: Reach | None
    """An extreme that fails the thresholds."""


def find_bounds(lowered: LoweredClaim, bias: Fraction | None, relaxed: bool = False) -> ClaimBounds | None:
    """None if what is given can never happen. If the credal set is `relaxed`, its members prove nothing."""
    statement, exact = lowered.statement, lowered.is_exact(bias)
    low, high = (lowered.reach(bias, sign) for sign in (-1, 1))
    if low is None or high is None:
        return None

    def slack(value: Number, share: Fraction) -> Fraction:
        if isinstance(value, float):
            return Fraction(0)
        if statement.contrast is not Contrast.DIFFERENCE:
            return share * max(abs(value), Fraction(1))
        return share * finite_span(statement, lowered.claim.quantity) * (1 + abs(statement.times))

    is_quantile = isinstance(statement.quantity, Quantile)
    rounding = Fraction(0) if exact or is_quantile else ROUNDING
    outer = Ends(low.outer - slack(low.outer, rounding), high.outer + slack(high.outer, rounding))
    inner = Ends(low.inner + slack(low.inner, rounding), high.inner - slack(high.inner, rounding))
    verdict = None
    if statement.thresholds:
        verdict = verdict_on(statement.thresholds, outer, None if relaxed else inner)

    breach = None
    for sign, found, reached in ((1, high, inner.upper), (-1, low, inner.lower)):
        if not relaxed and not allows(statement.thresholds, sign, reached):
            breach = found

    def shown(found: Reach) -> Number:
        is_exact = is_quantile or (exact and found.inner == found.outer)
        return found.outer if is_exact else as_float(found.outer)

    def is_attained(found: Reach) -> bool:
        width = max(found.inner, found.outer) - min(found.inner, found.outer)
        return found.inner == found.outer or width <= slack(found.outer, _ENCLOSED)

    sharp = not relaxed and is_attained(low) and is_attained(high)
    return ClaimBounds(Ends(shown(low), shown(high)), exact, sharp, verdict, breach)


def relaxes_agreement(statements: list[Statement]) -> bool:
    """Whether a number is in a `same_as` and also used otherwise. The two uses are then filled in separately."""
    events = [event for statement in statements for event in statement.events]
    agreements: set[SameAs] = set()
    others = [variable for own in statements for variable in (*measured_in(own.quantity), *own.by)]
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

"""A decision's losses and actions in the user's own terms."""

import math
from decimal import Decimal
from fractions import Fraction

from safeprob_cli.commands.decide.listed import Listed
from safeprob_cli.commands.decide.scored import Scored
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.report.view import View, digits_for

_SHORT_DENOMINATOR = 20
_NOISE = 1e-9
"""Inexact figures that agree to this share of their size are shown as one."""


class Figures:
    def __init__(self, stakes: Listed | Scored) -> None:
        self.actions = stakes.actions.labels.names if isinstance(stakes, Listed) else ()
        self.sense = "utility" if isinstance(stakes, Listed) and stakes.actions.utility else "loss"
        self.forecasts = isinstance(stakes, Scored) and stakes.loss is not Loss.ZERO_ONE
        """Whether a rule states probabilities or stakes, where others pick one of several at random."""
        self.name = self.actions.__getitem__ if isinstance(stakes, Listed) else stakes.task.values.name
        """Of a rule's value."""

    def own(self, loss: Number) -> Number:
        return -loss if self.sense == "utility" else loss

    def ends(self, losses: tuple[Number, Number]) -> tuple[Number, Number]:
        lower, upper = sorted(map(self.own, losses))
        return lower, upper


def amount(view: View, value: Number, exact: bool = True, digits: int = 4) -> str:
    """Like `View.text`, but amounts are easier to compare as 50.1 and 2.313 than as 501/10 and 1006/435."""
    if exact and not view.exact and isinstance(value, Fraction) and 1 < abs(value) < 10**9:
        if value * 1000 % 1 == 0:
            return str(Decimal(value.numerator) / value.denominator)
        if _SHORT_DENOMINATOR < value.denominator <= 1000:
            return f"{float(value):.{digits - 1}f}"
    return view.text(value, exact, digits)


def digits_apart(one: Number, other: Number) -> int:
    """Enough digits to tell two amounts apart."""
    size = max(one, -one, other, -other)
    if not 0 < size < math.inf:
        return 4
    share = max(one - other, other - one) / size
    return digits_for(share) if isinstance(share, Fraction) or share > _NOISE else 4

"""What an update does in one decision, and how far it may miss its promise.

The allowance is a share of the expected size of the loss, member by member. A pasted float errs in proportion to
itself, so a promise errs in proportion to an expectation. A share of the loss table's range would let one entry that
is rare or impossible hide any miss.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.numerics.ratios import Mask, Ratios, times
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import Losses

GRAIN = 2**100
"""Inexact promises are rounded to 1 over this, as adding thousands of unrelated long fractions takes minutes."""
PASTED = Fraction(1, 10**12)
"""More than the rounding of a probability that was typed as a float."""
TIE = 10**9
"""Under an inexact forecast, expected losses tie if they agree to one part in this many of the expected distance
between them."""


class LossSizes(NamedTuple):
    """Both are by cell, and neither changes when a constant is added to every loss."""

    actual: Ratios
    """The size of the rule's loss."""
    foreseen: Ratios
    """What the promise's own rounding is a share of. It matters under a member for which `actual` vanishes."""


class Policy(NamedTuple):
    """The rule that is best by an update's predictions (the Bayes act), with what it loses and what it promises."""

    rule: Forecast
    """Its values are actions or, for a scoring rule, the task's."""
    loss: Ratios
    """At each cell."""
    promise: Ratios
    """For each report, the loss that the update expects."""
    sizes: Callable[[], LossSizes]
    """What the tolerance is a share of."""
    grain: int = GRAIN
    """Finer for a table of small losses."""
    near_ties: Mask | None = None
    """The reports for which rounding decides which actions tie."""
    least_loss: Ratios | None = None
    """At each cell, however those ties fall."""
    infinite: Mask | None = None
    """For logarithms, which `loss` and `promise` hold rounded: the cells at which the loss is infinite."""
    noise: Fraction = Fraction(0)
    """How far that rounding can move a difference."""
    enclosing: Callable[[], Iterable["Policy"]] = tuple
    """Policies with a multiple of the unrounded one in their convex hull, if they can be found."""
    optimal: bool = False
    """Whether it is the worst-case optimal update for this very loss, which never loses more than its value."""

    @property
    def losses(self) -> Losses:
        """`loss`, in floats with its infinite cells where it is a logarithm."""
        return self.loss if self.infinite is None else np.where(self.infinite, np.inf, self.loss.floats())


def absolute(values: Ratios) -> Ratios:
    return Ratios(abs(values.num), values.den)


def floored(values: Ratios, grain: int) -> Ratios:
    """Rounded down to whole multiples of 1 over `grain`."""
    return Ratios(times(values.num, grain) // values.denominators(), grain)


def allowances(solver: ProblemSolver, sizes: LossSizes, exact: bool) -> tuple[Ratios, Ratios]:
    """Two amounts by cell. A miss up to the mean of the first is tolerated, and one past that of the second is not."""

    def allowance(share: Fraction) -> Ratios:
        for_pasting = min(share / 2, PASTED)
        return sizes.actual * (share - for_pasting) + sizes.foreseen * for_pasting

    stated = allowance(solver.problem.tolerance)
    if exact:
        return stated, stated
    surely_within, _ = solver.limits(exact)
    return allowance(surely_within), stated + (sizes.actual + sizes.foreseen) * SLACK

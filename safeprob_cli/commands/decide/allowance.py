"""How far a rule may miss its promise: a share of the expected size of its loss, member by member.

A pasted float errs in proportion to itself, so a promise errs in proportion to an expectation. A share of the loss
table's range would let one entry that is rare or impossible hide any miss.
"""

from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.numerics.ratios import Ratios, times
from safeprob_cli.updates.scoring import worst_member

PASTED = Fraction(1, 10**12)
"""More than the rounding of a probability that was typed as a float."""


class Sizes(NamedTuple):
    """Both are by cell, and neither changes when a constant is added to every loss."""

    actual: Ratios
    """The size of the rule's loss."""
    foreseen: Ratios
    """What the promise's own rounding is a share of. It matters under a member for which `actual` vanishes."""


def absolute(values: Ratios) -> Ratios:
    return Ratios(abs(values.num), values.den)


def floored(values: Ratios, grain: int) -> Ratios:
    return Ratios(times(values.num, grain) // values.denominators(), grain)


def held_to_members(solver: ProblemSolver, sizes: Sizes, grain: int) -> Sizes:
    """An update cannot widen its allowance by foreseeing more than any member brings about."""
    most = (worst_member(solver, sizes.actual) * sizes.actual).total()
    cap = Ratios(0 * sizes.actual.num) + Fraction(int(most * grain), grain)
    return sizes._replace(foreseen=floored(sizes.foreseen.where((sizes.foreseen - cap).num < 0, cap), grain))


def allowances(solver: ProblemSolver, sizes: Sizes, exact: bool) -> tuple[Ratios, Ratios]:
    """By cell. A miss up to the mean of the first is tolerated, and one past the mean of the second is not."""
    within, tolerance = solver.limits(exact)[0], solver.problem.tolerance

    def mixed(share: Fraction) -> Ratios:
        own = min(share / 2, PASTED)
        return sizes.actual * (share - own) + sizes.foreseen * own

    past = mixed(tolerance)
    return (past, past) if exact else (mixed(within), past + (sizes.actual + sizes.foreseen) * SLACK)

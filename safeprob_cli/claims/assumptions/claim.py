"""A claim over the populations that meet assumptions by name."""

import itertools
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.claims.assumptions.fitting import Populations
from safeprob_cli.claims.assumptions.polytope import NamedFamily
from safeprob_cli.claims.assumptions.tables import StatedBias
from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.estimands.kinds import estimand_of
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.independence import MIN_CASES_A_ROW
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.problem import ANY_TASK, LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.ratios import total

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.limit import Limits


class NamedClaim(LoweredClaim):
    """`whole` is the claim on all the cells of the populations' recording, of which the family may have only some."""

    def __init__(
        self, statement: Statement, whole: LinearStatement, populations: Populations, bias: StatedBias | None
    ) -> None:
        self._family = populations.family(bias)
        super().__init__(self._family.recording.table, estimand_of(statement, self._family.restricted(whole)))
        self.whole, self.populations, self.stated_bias = whole, populations, bias
        self.left_out: tuple[str, ...] = ()

    @property
    def family(self) -> NamedFamily:
        return self._family

    @property
    def remarks(self) -> tuple[str, ...]:
        return self.left_out

    @cached_property
    def is_sharp(self) -> bool:
        """Only if members that meet every independence attain both bounds."""
        if self.left_out or self._family.recording.is_partial:
            return False
        ends = (self.reach(None, sign) for sign in (-1, 1) if self._family.relaxed)
        return all(end is not None and self._family.is_true_member(end.witness()) for end in ends)

    def limits(self, tail: float, light_tails: bool, worst_case: "Limits | None") -> "Limits":
        from safeprob_cli.claims.intervals.profile import ProfileLimits

        return ProfileLimits(self, tail)


def named_claims(statement: Statement, populations: Populations, bias: StatedBias | None) -> list[NamedClaim]:
    """One claim, or one for each end where its numbers were cut into classes. Each says what it had to leave out."""
    left_out, recording = [], populations.recording
    classed = [number for number in statement.quantity.numbers if number in recording.classed]
    if classed and total(recording.table.cases) < MIN_CASES_A_ROW * recording.table.reports:
        raise UndecidedError("the cases are too few to lay them on a number with so many values")
    try:
        populations.family(bias)
    except (UndecidedError, EmptyError) as error:
        if bias is None or (isinstance(error, EmptyError) and populations.spec.confidence is None):
            raise
        why = str(error) or "the best fit of the assumptions by name breaks it, perhaps by chance"
        left_out, bias = [f"`bias` and the assumptions by name are each used on their own: {why}."], None

    if classed:
        names = " and ".join(number.name for number in classed)
        left_out.append(f"For the assumptions by name, each value of {names} counts as anywhere within its class.")
    claims = []
    for signs, whole in _lowerings(statement, populations, classed).items():
        claims.append(NamedClaim(statement, whole, populations, bias))
        claims[-1].signs, claims[-1].left_out = signs, tuple(left_out)
    return claims


def _lowerings(
    statement: Statement, populations: Populations, classed: list[Numeric]
) -> dict[tuple[int, ...], LinearStatement]:
    """By the ends that each serves. For one end, each cell takes the end of its classes that helps it most."""
    table = populations.recording.table
    points, lowered = table.points, lower_statement(statement, table.points)
    directions = estimand_of(statement, lowered).directions
    if not classed:
        return {(-1, 1): lowered}
    if directions is None:
        raise UndecidedError("under them, a ratio needs values that are not negative")
    corners = []
    for ends in itertools.product(*((table.line(own).class_low, table.line(own).class_high) for own in classed)):
        moved = {own: table.line(own).positions(end[points.codes[own]]) for own, end in zip(classed, ends, strict=True)}
        corners.append(lower_statement(statement, replace(points, positions={**points.positions, **moved})).averages)

    def towards(sign: int) -> LinearStatement:
        sides = []
        for place, (side, direction) in enumerate(zip(lowered.averages, directions, strict=True)):
            gains = [sign * direction * corner[place].numerator[ANY_TASK] for corner in corners]
            sides.append(side._replace(numerator={ANY_TASK: sign * direction * np.max(gains, axis=0)}))
        return lowered._replace(quantity=sides[0], versus=sides[1] if len(sides) > 1 else None)

    return {(sign,): towards(sign) for sign in (-1, 1)}

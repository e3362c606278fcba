"""A claim of which only counts, entries of `assume` and `bias` are known."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.claims.baselines.baseline import SETTLED, Baseline
from safeprob_cli.claims.bounds.closed_form import OpenReports, has_fixed_sides
from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.estimands.estimand import Estimand, Reach
from safeprob_cli.claims.estimands.kinds import estimand_of
from safeprob_cli.claims.estimands.side import SideEnd
from safeprob_cli.credal.credal_set import combine
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.family import CountsFamily
from safeprob_cli.credal.reduction import Reduction, kinds_of
from safeprob_cli.model.evaluation import codes_at
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.points import Points
from safeprob_cli.model.problem import ANY_TASK, LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import marks, pairs
from safeprob_cli.numerics.ratios import Exact, Mask, sums

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.limit import Limits


def counted_claim(statement: Statement, table: CellTable, stated: Sequence[Statement] = ()) -> "CountedClaim":
    """The claim and the entries of `assume`, lowered on a table."""
    estimand, *assumptions = (estimand_of(own, lower_statement(own, table.points)) for own in (statement, *stated))
    return CountedClaim(table, estimand, assumptions)


def readings(
    statement: Statement, table: CellTable, stated: Sequence[Statement] = (), flexible: Sequence[bool] = (False, True)
) -> list["CountedClaim"]:
    """All that a claim must hold under on one table. Numbers under `standardise` enter in each `flexible` way."""
    plain = counted_claim(statement, table, stated)
    if not statement.standardise or not all(side.denominator[ANY_TASK].any() for side in plain.claim.averages):
        return plain.placements()
    from safeprob_cli.claims.estimands.standardised import Standardisation

    claims = []
    has_numbers = any(isinstance(variable, Numeric) for variable in statement.standardise)
    for is_flexible in flexible if has_numbers else [False]:
        model = Standardisation(statement, table, plain.claim, flexible=is_flexible)
        if is_flexible and not model.has_enough_cases:
            continue
        for signs in [(-1,), (1,)] if model.lacking(0) or model.lacking(1) else [(-1, 1)]:
            for claim in CountedClaim(table, model.estimand(signs[0]), plain.assumptions).placements():
                claim.signs, claim.is_flexible = tuple(set(signs) & set(claim.signs)), is_flexible
                claims.append(claim)
    return [claim for claim in claims if claim.signs]


class CountedClaim(LoweredClaim):
    """It takes a `bias` only if its table has a baseline."""

    def __init__(self, table: CellTable, estimand: Estimand, assumptions: Sequence[Estimand] = ()) -> None:
        sides = [side.on(self, table) for side in estimand.sides]
        super().__init__(table, type(estimand)(estimand.statement, estimand.lowered, sides, estimand.changed))
        self.assumptions = assumptions
        self._lowered = [own.lowered for own in (estimand, *assumptions)]

    def placements(self) -> list["CountedClaim"]:
        """The claim at each end, where it depends on a place that the baseline leaves open, as past the last censored
        time. Where its sides do not say which place is the worst, those cells are free.
        """
        baseline, directions = self.table.baseline, self.estimand.directions
        if baseline is None or not (baseline.seen & (baseline.open_group != SETTLED)).any():
            return [self]
        claimed, *assumed = (
            np.any([baseline.undetermined(gains) for gains in lowered.coefficients], axis=0) & baseline.seen
            for lowered in self._lowered
        )
        matters = np.any([claimed, *assumed], axis=0)
        if not matters.any():
            return [self]
        if directions is None or np.any(assumed) or not has_fixed_sides(self.table, self.claim):
            return [self._on(baseline.freed(matters), (-1, 1))]
        gain = combine(*zip(directions, (side.numerator for side in self.claim.averages), strict=True))[ANY_TASK]
        return [self._on(baseline.placed(sign * gain), (sign,)) for sign in (-1, 1)]

    def _on(self, baseline: Baseline, signs: tuple[int, ...]) -> "CountedClaim":
        claim = CountedClaim(replace(self.table, baseline=baseline), self.estimand, self.assumptions)
        claim.signs = signs
        return claim

    @cached_property
    def kept(self) -> Mask:
        return super().kept if self.table.baseline is None else ~_left_out(self.table, self.statement, self._lowered)

    @cached_property
    def _reduction(self) -> Reduction:
        return Reduction(self.table.cell_report, self.table.weight, self._lowered, self.odds, self.kept)

    @cached_property
    def family(self) -> CountsFamily:
        baseline = self.table.baseline
        return self._reduction.family(self._lowered[1:], baseline is None or baseline.exact)

    @cached_property
    def reduced(self) -> Estimand:
        return estimand_of(self.statement, self._reduction.apply(self.claim))

    @property
    def needs_programs(self) -> bool:
        return bool(self.assumptions)

    @cached_property
    def has_closed_form(self) -> bool:
        return not self.assumptions and has_fixed_sides(self.table, self.claim)

    @cached_property
    def _reports(self) -> list[OpenReports]:
        return [OpenReports(self.table, side, self.odds, self.kept) for side in self.claim.averages]

    def reach(self, bias: Fraction | None, sign: int, goal: Fraction | None = None) -> Reach | None:
        if not self.has_closed_form:
            return super().reach(bias, sign, goal)
        if self.may_be_empty(bias):
            return None

        @functools.cache
        def end_of(place: int, direction: int) -> SideEnd:
            return self.estimand.sides[place].closed_extreme(self._reports[place], bias or Fraction(1), direction)

        corner = self.estimand.corner(lambda place, direction: end_of(place, direction).value, sign)

        def witness() -> Member:
            aim = combine(*((1, end_of(*end).aim()) for end in enumerate(corner.signs)))
            return self.credal(bias).maximize(self._reduction.merged_gains(aim[ANY_TASK]))

        return Reach(corner.value, corner.value, witness)

    def is_exact(self, bias: Fraction | None) -> bool:
        return all(side.exact for side in self._reports) if self.has_closed_form else super().is_exact(bias)

    def may_be_empty(self, bias: Fraction | None) -> bool:
        return not all(side.size for side in self._reports) if self.has_closed_form else super().may_be_empty(bias)

    def on_table(self, member: Member) -> Member:
        return Member.of(self._reduction.invert(member.mass))

    def limits(self, tail: float, light_tails: bool, worst_case: "Limits | None") -> "Limits":
        claim = self._merged() if self.assumptions and not (self.table.baseline or self.statement.standardise) else self
        return LoweredClaim.limits(claim, tail, light_tails, worst_case)

    def _merged(self) -> "CountedClaim":
        """A program can have several best completions. On merged cells, no unused column decides which is found."""
        reduction, whole = self._reduction, self.table
        merged, drawn = reduction.merged_report, reduction.merged_report >= 0
        table = replace(
            whole,
            points=Points(len(reduction.cell_report), report=reduction.cell_report),
            weight=reduction.counts,
            cases=sums(whole.cases[drawn], merged[drawn], len(reduction.counts)),
            patterns=whole.patterns and whole.patterns._replace(of_row=np.asarray(merged[whole.patterns.of_row])),
        )
        stated = (own.statement for own in self.assumptions)
        return CountedClaim(table, self.reduced, list(map(estimand_of, stated, self.family.assumptions)))


def _left_out(table: CellTable, statement: Statement, lowered: Sequence[LinearStatement]) -> Mask:
    """The cells that get no mass. `lowered` is the claim and then the assumptions, on the table's cells.

    The at-random fit gives such a cell nothing. That is enough where confidence limits allow for one more case, which
    may show it. Otherwise its report must also leave open a seen outcome that the statements treat alike or, under a
    mean or a quantile, two different seen values. Without this, every label that was declared but never seen would be
    free to take a whole gap, and `bias` would bind less the finer the labels were.
    """
    baseline, points = table.baseline, table.points
    assert baseline is not None
    unfit: Mask = baseline.fit == 0 if baseline.is_free is None else (baseline.fit == 0) & ~baseline.is_free
    if baseline.binds_unseen or not unfit.any():
        return unfit & table.reports_with(~unfit)[table.cell_report]
    elsewhere = unfit & (baseline.open_group != SETTLED)
    has_two_values = np.zeros(table.reports, dtype=np.bool_)
    for variable in statement.quantity.measured:
        values = points.positions[variable].key if isinstance(variable, Numeric) else codes_at(variable, points)
        has_two_values |= table.varies(values, among=baseline.seen)

    # Seen values say nothing of a side of the claim on which the report has none.
    sides = [side.denominator[ANY_TASK] for side in lowered[0].averages]
    is_outside = ~np.any(sides, axis=0).astype(np.bool_)
    dropped = unfit & has_two_values[table.cell_report]
    if dropped.any() and any(table.varies(side).any() for side in sides):
        dropped &= is_outside | _has_seen_twin(table, sides, table.reports_with(dropped))

    rest = unfit & ~dropped
    functions = [gains for own in lowered for gains in own.coefficients]
    return np.asarray(elsewhere | dropped | (rest & _has_seen_twin(table, functions, table.reports_with(rest))))


def _has_seen_twin(table: CellTable, functions: Sequence[Exact], reports: Mask) -> Mask:
    """The cells of these reports that agree in every function with a seen cell of their report."""
    assert table.baseline is not None
    cells = np.flatnonzero(reports[table.cell_report])
    found = np.zeros(table.points.size, dtype=np.bool_)
    if len(cells):
        report, _, twins = pairs(table.cell_report[cells], kinds_of([function[cells] for function in functions]))
        found[cells] = marks(twins[table.baseline.seen[cells]], len(report))[twins]
    return found

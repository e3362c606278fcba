"""Cells from the few columns of a data file that a claim needs. That lets a spec declare any number of columns."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from safeprob_cli.claims.baselines.fit import Conditioning, Fit, conditionings, needs_for
from safeprob_cli.claims.bounds.counted import counted_claim
from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.cells.naming import cell_name, hidden_values, joint_table, outcome_name, pattern_name
from safeprob_cli.claims.cells.source import ANYTHING, Source, is_of_outcomes
from safeprob_cli.claims.cells.table import CellTable, with_ends
from safeprob_cli.claims.result import Interval
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_UNSEEN_NAMES, MAX_WHOLE_OUTCOMES
from safeprob_cli.limits.sampling import MAX_UNPOOLED_REPORTS
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Derived, Event, Labelled
from safeprob_cli.model.mechanism import FirstNames, JointTable, Mechanism
from safeprob_cli.model.projection import Needs, find_patterns, row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import first_of, marks
from safeprob_cli.numerics.memory import Memory
from safeprob_cli.numerics.ratios import Mask

_KEPT = 9
"""Claims on the same variables tend to follow one another, and a table can be as long as the file."""


class FileSource(Source):
    def __init__(self, spec: CompiledSpec, *, binds_unseen: bool = False) -> None:
        """`binds_unseen` gives no mass to what the baseline gives none, as `confidence` always does."""
        super().__init__(spec)
        assert spec.cases is not None
        self.cases, self._binds_unseen = spec.cases, binds_unseen or spec.confidence is not None
        self._remembered = Memory(_KEPT)

    def table(self, statement: Statement, assumptions: Sequence[Statement], *, least: bool = False) -> CellTable:
        context = self.spec.variables if self._is_small and not least else ()
        needs = needs_for(self.spec, [statement, *assumptions], context)
        return self._remembered(needs, lambda: self._projection(needs))

    def fitted_tables(self, statement: Statement, assumptions: Sequence[Statement]) -> list[CellTable]:
        found = conditionings(self.spec, [statement, *assumptions])
        return [table for conditioning in found for table in self._fitted(conditioning, statement.sides)]

    def _fitted(self, conditioning: Conditioning, sides: tuple[Event, ...]) -> list[CellTable]:
        fit = self._remembered(
            conditioning, lambda: Fit(self.cases, conditioning, self.spec.dropouts, self._binds_unseen)
        )
        return self._remembered((conditioning, sides), lambda: fit.tables(sides))

    def pooled(self, statement: Statement) -> Source:
        if len(self.cases.size) <= MAX_UNPOOLED_REPORTS:
            return self
        from safeprob_cli.claims.cells.binning import binned_cases

        def source() -> Source:
            cases = binned_cases(self.spec, statement)
            return self if cases is None else FileSource(self.spec._replace(cases=cases))

        return self._remembered((statement.path, "pooled"), source)

    def declared_range(self, statement: Statement) -> Interval:
        """Puts every cell into one report, so that the counts say nothing. The cells must hold every outcome."""
        assumptions = [own for own in self.spec.assumptions if own.versus is None and is_of_outcomes(own)]
        if not assumptions or not is_of_outcomes(statement) or statement.standardise:
            return ANYTHING
        table = self.table(statement, assumptions)
        named = dict.fromkeys(variable for own in (statement, *assumptions) for variable in own.variables)
        axes = [variable for variable in named if isinstance(variable, Labelled | Derived)]
        if len(axes) < len(named) or any(axis not in table.points.codes for axis in axes):
            return ANYTHING
        outcome = row_numbers((table.points.codes[axis] for axis in axes), table.points.size)
        if outcome.max() + 1 < math.prod(len(axis.labels) for axis in axes):
            return ANYTHING
        one, points = np.ones(1, dtype=np.int64), replace(table.points, report=np.zeros_like(table.cell_report))
        claim = counted_claim(statement, replace(table, points=points, weight=one, cases=one), assumptions)
        lower, upper = (claim.reach(None, sign) for sign in (-1, 1))
        return ANYTHING if lower is None or upper is None else Interval(lower.outer, upper.outer)

    def unseen(self, table: CellTable) -> FirstNames:
        def named() -> FirstNames:
            assert table.baseline is not None and table.patterns is not None
            outcome, axes = row_numbers(table.points.codes.values(), table.points.size), table.patterns.axes
            outcomes = int(outcome.max()) + 1
            cells = first_of(outcome, outcomes)[~marks(outcome[table.baseline.seen], outcomes)]
            names = (outcome_name(self.spec, table, cell, axes) for cell in cells[:MAX_UNSEEN_NAMES].tolist())
            return FirstNames(tuple(names), len(cells))

        return self._remembered(table, named)

    def describe(
        self, claim: LoweredClaim, member: Member, focus: Mask, *, exact: bool, brief: bool
    ) -> tuple[Mechanism, JointTable | None]:
        mechanism = hidden_values(claim.table, claim.statement, member.mass, focus, exact)
        return mechanism, None if brief else joint_table(self.spec, claim, member.mass, exact)

    def names(self, claim: LoweredClaim, cell: int) -> tuple[str, str]:
        table, measured = claim.table, claim.statement.quantity.measured
        assert table.patterns is not None
        axes, report = list(table.patterns.axes), table.cell_report.item(cell)
        return pattern_name(table.patterns, report, axes, measured), cell_name(table, cell, axes, measured)

    @cached_property
    def _is_small(self) -> bool:
        sizes = (len(own.labels) if isinstance(own, Labelled) else math.inf for own in self.spec.variables)
        return math.prod(sizes) <= MAX_WHOLE_OUTCOMES

    def _projection(self, needs: Needs) -> CellTable:
        patterns = find_patterns(self.cases.columns, needs, MAX_CLAIM_CELLS)
        return with_ends(CellTable.of_patterns(self.cases, patterns, MAX_CLAIM_CELLS), needs.measured)

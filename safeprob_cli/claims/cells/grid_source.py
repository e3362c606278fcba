"""Cells from the spec's whole problem: for counts, a marginal or rules, and for claims about reports or tasks."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims.baselines.saturated import baseline_from
from safeprob_cli.claims.bounds.lowered import LoweredClaim, WholeClaim
from safeprob_cli.claims.cells.source import ANYTHING, Source, is_of_outcomes
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.result import Interval
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_UNSEEN_NAMES, ROUNDING
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Asked, declared_behind
from safeprob_cli.model.mechanism import FirstNames, JointTable, Mechanism
from safeprob_cli.model.points import Points
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.model.projection import Needs, find_patterns
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Mask
from safeprob_cli.updates.mechanisms import describe_mechanism, joint_table


class GridSource(Source):
    is_file = False

    def __init__(self, spec: CompiledSpec, solver: ProblemSolver) -> None:
        super().__init__(spec)
        self._solver, self._problem, self._family = solver, solver.problem, solver.family
        self.has_counts, self.takes_bias = self._problem.observed is not None, self._problem.takes_bias

    def table(self, statement: Statement, assumptions: Sequence[Statement], *, least: bool = False) -> CellTable:
        return self._table

    def fitted_tables(self, statement: Statement, assumptions: Sequence[Statement]) -> list[CellTable]:
        return [self._fitted_table]

    def only_counts(self, statement: Statement) -> bool:
        return self._problem.only_counts and not any(own.mentions(Asked) for own in (statement, *self.spec.assumptions))

    def claims(self, statement: Statement) -> Sequence[LoweredClaim]:
        if self.only_counts(statement):
            return super().claims(statement)
        return [WholeClaim(statement, self._table, self.spec.assumptions, self._solver, biased=False)]

    def biased_claims(self, statement: Statement) -> Sequence[LoweredClaim]:
        if self.only_counts(statement):
            return super().biased_claims(statement)
        table = self._fitted_table if self._family.bias_is_against_data else self._table
        return [WholeClaim(statement, table, self.spec.assumptions, self._solver, biased=True)]

    def possible(self, table: CellTable) -> Mask:
        return super().possible(table) if self.has_counts else self._solver.credal.engine.possible

    def allows(self, masses: Sequence[Fraction], exact: bool) -> bool | None:
        """Rows on tasks are passed over, as the task selector can adapt."""
        for row in self._family.constraints.polytope(self._family.lines(None)).rows:
            if all(column < len(masses) for column in row.terms):
                largest = max(map(abs, map(Fraction, row.terms.values())), default=Fraction(0))
                if row.miss(masses) > (0 if exact else ROUNDING * largest):
                    return False if self._family.bias_is_against_data else None
        return True

    def declared_range(self, statement: Statement) -> Interval:
        """A file lists only the reports that were seen. They give the range if they fit every outcome between them."""
        problem, is_of_file = self._problem, self.spec.cases is not None
        has_unseen = (problem.live & ~marks(problem.reports.cell_outcome, problem.outcomes.size)).any()
        if self._family.spreads or (is_of_file and (has_unseen or not is_of_outcomes(statement))):
            return ANYTHING
        stated = zip(self.spec.assumptions, problem.assumptions, strict=True)
        linear = [lowered for own, lowered in stated if own.versus is None and (is_of_outcomes(own) or not is_of_file)]
        credal = CredalFamily(problem._replace(observed=None, assumptions=tuple(linear))).without_bias
        lower, upper = (self.claims(statement)[0].estimand.reach(credal, sign) for sign in (-1, 1))
        return ANYTHING if lower is None or upper is None else Interval(lower.outer, upper.outer)

    def unseen(self, table: CellTable) -> FirstNames:
        free = self._family.free
        return FirstNames(tuple(map(self._problem.outcomes.name, free[:MAX_UNSEEN_NAMES].tolist())), len(free))

    def describe(
        self, claim: LoweredClaim, member: Member, focus: Mask, *, exact: bool, brief: bool
    ) -> tuple[Mechanism, JointTable | None]:
        named = {declared.name for variable in claim.statement.variables for declared in declared_behind(variable)}
        about = [variable for variable in self._problem.outcomes.variables if variable.name in named]
        asked = next((task for task, size in claim.claim.quantity.denominator.items() if size.any()), ANY_TASK)
        mechanism = describe_mechanism(self._problem, member, focus, exact, asked, about)
        return mechanism, None if brief else joint_table(self._problem, member, exact)

    def names(self, claim: LoweredClaim, cell: int) -> tuple[str, str]:
        reports = self._problem.reports
        return reports.labels[reports.cell_report.item(cell)], self._problem.outcomes.name(
            reports.cell_outcome.item(cell)
        )

    @cached_property
    def _table(self) -> CellTable:
        problem, cases = self._problem, self.spec.cases
        points = Points.of_cells(problem.outcomes, problem.reports)
        if problem.observed is None:
            none = np.zeros(len(problem.reports.labels), dtype=np.int64)
            return CellTable(points, none, none)
        counts = problem.observed.counts
        if cases is None:
            return CellTable(points, counts, counts, problem.observed.scale)
        patterns = find_patterns(cases.columns, Needs(self.spec.variables), MAX_CLAIM_CELLS)
        return CellTable(points, counts, patterns.total(cases.size), patterns=patterns, rows=cases)

    @cached_property
    def _fitted_table(self) -> CellTable:
        if self.spec.adjust is not None:
            raise UndecidedError("`adjust` does not apply to a statement about `message`, `report` or `task`")
        outcome, names = self._problem.reports.cell_outcome, tuple(variable.name for variable in self.spec.variables)
        is_true = self._problem.reports.true  # At random, a message is taken at its word.
        baseline = baseline_from(self._table, outcome, self._family.baseline, self._family.bound[outcome] & is_true)
        baseline = replace(baseline, fit=np.where(is_true, baseline.fit, 0))
        baseline = replace(
            baseline, given=names if len(names) > 1 else (), binds_unseen=self.spec.confidence is not None
        )
        return replace(self._table, baseline=baseline)

"""Where a claim's cells come from: the columns of a data file that it needs, or the spec's whole problem."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from safeprob_cli.claims.baseline import baseline_from, fit_labels, unseen_outcomes
from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.measurement import paired_numbers, with_measurements
from safeprob_cli.claims.naming import outcome_name
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError, refuse
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_FITTED_CELLS, MAX_UNSEEN_NAMES, MAX_WHOLE_OUTCOMES
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import AnyVariable, Asked, Labelled, Reported
from safeprob_cli.model.mechanism import FirstNames
from safeprob_cli.model.points import Points
from safeprob_cli.model.projection import Needs, TooManyCellsError, find_patterns, label_cells, needs_of
from safeprob_cli.model.statements import Statement, measured_in

_KEPT_TABLES = 4
"""Claims on the same variables tend to follow one another, and a table can be as long as the file."""


class CellSource:
    """Makes the cell tables of one spec, and keeps the latest for the claims that follow."""

    def __init__(self, spec: CompiledSpec, solver: ProblemSolver | None = None) -> None:
        """Raises InputError for a spec with named assumptions, which these tables would pass over."""
        if spec.named is not None:
            raise refuse("only `check` and `explain` can use this key", spec.named.path, on_key=True)
        self.spec, self._solver = spec, solver
        self._tables: dict[tuple[Needs, bool], CellTable | UndecidedError] = {}
        self._latest_labels: tuple[Needs, CellTable] | None = None
        self._unseen: tuple[CellTable, FirstNames] | None = None

    @property
    def solver(self) -> ProblemSolver:
        """Of the whole problem, which is built only for a claim that needs it."""
        if self._solver is None:
            self._solver = ProblemSolver(self.spec.whole_problem())
        return self._solver

    def projects(self, statement: Statement) -> bool:
        """Whether the claim can be answered on a few columns of a data file."""
        statements = (statement, *self.spec.assumptions)
        return self.spec.data_alone and not any(own.mentions(Reported, Asked) for own in statements)

    def has_counts(self) -> bool:
        return self.spec.cases is not None or self.solver.problem.observed is not None

    def knows_only_counts(self, statement: Statement) -> bool:
        """Whether nothing is known but counts, assumptions and `bias`, and no task is mentioned."""
        if self.projects(statement):
            return True
        statements = (statement, *self.spec.assumptions)
        return self.solver.problem.only_counts and not any(own.mentions(Asked) for own in statements)

    def table(self, statement: Statement, assumptions: Sequence[Statement], *, least: bool = False) -> CellTable:
        """The cells that tell apart all that the statements name. Unless `least`, a small spec keeps all variables."""
        if not self.projects(statement):
            return self._whole_table
        context = self._labelled if self._is_small and not least else ()
        return self._projection(self._needs([statement, *assumptions], context), fitted=False)

    def fitted_table(self, statement: Statement, assumptions: Sequence[Statement]) -> CellTable:
        """The same with the variables of `adjust`, and with the missing-at-random fit."""
        if not self.projects(statement):
            return self._fitted_whole_table
        adjust = self._labelled if self.spec.adjust is None else self.spec.adjust
        needs = self._needs([statement, *assumptions], adjust)
        return self._projection(needs._replace(paired=paired_numbers([statement, *assumptions])), fitted=True)

    def unseen(self, table: CellTable) -> FirstNames:
        """The outcomes of a fitted projection that the data leave possible, and that no case showed on its own."""
        if self._unseen is None or self._unseen[0] is not table:
            assert table.patterns is not None
            cells, axes = unseen_outcomes(table), table.patterns.axes
            names = tuple(outcome_name(self.spec, table, cell, axes) for cell in cells[:MAX_UNSEEN_NAMES].tolist())
            self._unseen = table, FirstNames(names, len(cells))
        return self._unseen[1]

    @cached_property
    def _labelled(self) -> tuple[Labelled, ...]:
        return tuple(variable for variable in self.spec.variables if isinstance(variable, Labelled))

    @cached_property
    def _is_small(self) -> bool:
        outcomes = math.prod(len(variable.labels) for variable in self._labelled)
        return len(self._labelled) == len(self.spec.variables) and outcomes <= MAX_WHOLE_OUTCOMES

    def _needs(self, statements: Sequence[Statement], beside: Sequence[AnyVariable]) -> Needs:
        """Variables are put in declared order, so that claims which need the same ones share a table."""
        needs = needs_of(
            [*beside, *(variable for own in statements for variable in own.variables)],
            [event for own in statements for event in own.events],
            [variable for own in statements for variable in measured_in(own.quantity)],
        )
        place = {variable.name: index for index, variable in enumerate(self.spec.variables)}
        ordered = sorted(needs.variables, key=lambda variable: (place.get(variable.name, len(place)), variable.name))
        return needs._replace(variables=tuple(ordered))

    def _projection(self, needs: Needs, *, fitted: bool) -> CellTable:
        key = needs, fitted
        if key not in self._tables:
            try:
                self._tables[key] = self._fit(needs) if fitted else self._project(needs)
            except UndecidedError as error:
                self._tables[key] = error
        found = self._tables[key] = self._tables.pop(key)
        for old in list(self._tables)[:-_KEPT_TABLES]:
            del self._tables[old]
        if isinstance(found, UndecidedError):
            raise found
        return found

    def _project(self, needs: Needs) -> CellTable:
        return with_measurements(self._label_table(needs), needs.measured)

    def _fit(self, needs: Needs) -> CellTable:
        table = self._label_table(needs, MAX_FITTED_CELLS)
        return with_measurements(replace(table, baseline=fit_labels(table)), needs.measured, needs.paired)

    def _label_table(self, needs: Needs, most_cells: int = MAX_CLAIM_CELLS) -> CellTable:
        """`most_cells` does not count the patterns without a gap, which cost little."""
        cases = self.spec.cases
        assert cases is not None
        latest = self._latest_labels
        if latest is not None and latest[0] == needs and latest[1].points.size <= most_cells + latest[1].reports:
            return latest[1]
        patterns = find_patterns(cases.columns, needs, MAX_CLAIM_CELLS)
        try:
            points = label_cells(patterns, most_cells + patterns.size)
        except TooManyCellsError:
            message = f"the gaps in these variables can be filled in more than {most_cells:,} ways"
            raise TooManyCellsError(message) from None
        size = patterns.total(cases.size)
        weight = size if cases.design is None and cases.scale == 1 else patterns.total(cases.weight)
        self._latest_labels = needs, CellTable(points, weight, size, patterns=patterns)
        return self._latest_labels[1]

    @cached_property
    def _whole_table(self) -> CellTable:
        problem = self.solver.problem
        points = Points.of_cells(problem.outcomes, problem.reports)
        if problem.observed is None:
            none = np.zeros(len(problem.reports.labels), dtype=np.int64)
            return CellTable(points, none, none)
        counts, cases = problem.observed.counts, self.spec.cases
        if cases is None:
            return CellTable(points, counts, counts, problem.observed.scale)
        patterns = find_patterns(cases.columns, Needs(self._labelled), MAX_CLAIM_CELLS)
        return CellTable(points, counts, patterns.total(cases.size), patterns=patterns)

    @cached_property
    def _fitted_whole_table(self) -> CellTable:
        if self.spec.adjust is not None:
            raise UndecidedError("`adjust` does not apply to a statement about `message`, `report` or `task`")
        table, family = self._whole_table, self.solver.family
        outcome = self.solver.problem.reports.cell_outcome
        return replace(table, baseline=baseline_from(table, outcome, family.baseline, family.bound[outcome]))

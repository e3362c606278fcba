"""The entries of a task: the pairs of report and value that some member reaches."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.model.problem import Task
from safeprob_cli.numerics.indexing import distinct, even_shares, first_of, float_sums, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios
from safeprob_cli.updates.forecast import Forecast

if TYPE_CHECKING:
    from safeprob_cli.numerics.optimise.game import FoldedGame


_TRACE_MASS = 1e-10
"""With less mass than this, an optimiser cannot tell a report's truth."""


class Strategies(NamedTuple):
    """A proposed strategy for each side of the game: the forecaster's predictions, and the opponent's member."""

    chances: Ratios
    """Of each entry. They sum to exactly 1 in each report."""
    mass: Ratios
    """Of each cell. The masses meet the constraints exactly."""
    proved: bool
    """Whether exact arithmetic has shown the two to be a saddle point."""


class TaskEntries:
    """Sorted by report, then value. Reports are numbered among those that can occur."""

    def __init__(self, cases: JudgedCases, task: Task) -> None:
        reports = cases.problem.reports
        self.cases, self.task = cases, task
        self.cell_value = task.at_cells(reports)
        self.cells = np.flatnonzero(cases.possible)
        entry_report, self.value, place = pairs(reports.cell_report[self.cells], self.cell_value[self.cells])
        self.reports, self.report = distinct(entry_report)
        """The problem's number for each report that can occur, and each entry's place among those."""
        self.of_cell = np.full(reports.cells, -1)
        """The entry of each cell, or -1 for one that no member reaches."""
        self.of_cell[self.cells] = place
        self.count = len(self.value)

    @cached_property
    def sample(self) -> Indices:
        """A cell of each entry."""
        return self.cells[first_of(self.of_cell[self.cells], self.count)]

    def masses(self, mass: Ratios) -> Ratios:
        """The entries' masses, from the cells'."""
        return mass[self.cells].sums(self.of_cell[self.cells], self.count)

    def rough_masses(self, mass: Ratios) -> Floats:
        return float_sums(mass[self.cells].floats(), self.of_cell[self.cells], self.count)

    def anywhere(self, marked: Mask) -> Mask:
        """For each entry, whether any of its report's is marked."""
        return marks(self.report[marked], len(self.reports))[self.report]

    def sent(self, mass: Ratios) -> Mask:
        """For each entry, whether a member with these masses sends its report more than a trace of the time."""
        return self.anywhere(self.rough_masses(mass) > _TRACE_MASS)

    def peaks(self, values: Exact) -> Exact:
        """The greatest of each report's values."""
        peaks: Exact = np.maximum.reduceat(values, np.flatnonzero(starts_run(self.report)))
        return peaks

    def folded(self, offset: Floats) -> "FoldedGame":
        """The game over the credal polytope, reduced by its symmetries. `offset` is added to each entry's loss."""
        from safeprob_cli.numerics.optimise.game import fold

        polytope, problem = self.cases.polytope(), self.cases.problem
        if not self.cases.selective and (problem.marginal.known or problem.observed is not None):
            # Other rows then imply the first, that all masses sum to 1, which would link every part of the game.
            polytope = polytope._replace(rows=polytope.rows[1:])
        return fold(polytope, self.of_cell, self.report, offset)

    def forecast(self, chances: Ratios, exact: bool) -> Forecast:
        """One group a report. One that cannot occur spreads its prediction evenly over the values it allows."""
        reports = self.cases.problem.reports
        count, used = len(reports.labels), chances.num > 0
        group, value, chances = self.reports[self.report[used]], self.value[used], chances[used]
        idle = ~marks(self.reports, count)[reports.cell_report]
        if idle.any():
            idle_group, idle_value, _ = pairs(reports.cell_report[idle], self.cell_value[idle])
            group, value = np.append(group, idle_group), np.append(value, idle_value)
            chances = Ratios.joined([chances, even_shares(idle_group)])
            order = np.argsort(group, kind="stable")
            group, value, chances = group[order], value[order], chances[order]
        return Forecast(np.arange(count), group, value, chances, exact)

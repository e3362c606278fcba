"""The entries of a task: the pairs of report and value that some member reaches."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import Task
from safeprob_cli.numerics.indexing import distinct, first_of, float_sums, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios, sums, times
from safeprob_cli.updates.forecast import Forecast

if TYPE_CHECKING:
    from safeprob_cli.numerics.optimise.game import Folded

GRAIN = 2**52


class Play(NamedTuple):
    """A strategy for each side."""

    chances: Ratios
    """Of each entry. They sum to exactly 1 in each report."""
    mass: Ratios
    """Of each cell, under a true member."""
    proved: bool


class Entries:
    """Sorted by report, then value. Reports are numbered among those that can occur."""

    def __init__(self, solver: ProblemSolver, task: Task) -> None:
        reports = solver.problem.reports
        self.solver, self.task = solver, task
        self.cell_value = task.values.of(reports.cell_outcome)
        self.cells = np.flatnonzero(solver.credal.engine.possible)
        own, self.value, place = pairs(reports.cell_report[self.cells], self.cell_value[self.cells])
        self.reports, self.report = distinct(own)
        self.of_cell = np.full(reports.cells, -1)
        self.of_cell[self.cells] = place
        self.count = len(self.value)

    @cached_property
    def sample(self) -> Indices:
        """A cell of each entry."""
        return self.cells[first_of(self.of_cell[self.cells], self.count)]

    def masses(self, mass: Ratios) -> Ratios:
        return mass[self.cells].sums(self.of_cell[self.cells], self.count)

    def rough_masses(self, mass: Ratios) -> Floats:
        return float_sums(mass[self.cells].floats(), self.of_cell[self.cells], self.count)

    def anywhere(self, marked: Mask) -> Mask:
        """For each entry, whether any of its report's is marked."""
        return marks(self.report[marked], len(self.reports))[self.report]

    def sent(self, mass: Ratios) -> Mask:
        """For each entry, whether its report has enough mass for an optimiser to tell its truth."""
        return self.anywhere(self.rough_masses(mass) > 1e-10)

    def folded(self, offset: Floats) -> "Folded":
        from safeprob_cli.numerics.optimise.game import fold

        polytope, problem = self.solver.credal.polytope(), self.solver.problem
        if problem.marginal.known or problem.observed is not None:
            # Other rows then imply the first, that all masses sum to 1, which would link every part of the game.
            polytope = polytope._replace(rows=polytope.rows[1:])
        return fold(polytope, self.of_cell, self.report, offset)

    def forecast(self, chances: Ratios, exact: bool) -> Forecast:
        """One group a report. One that cannot occur spreads its prediction evenly over the values it allows."""
        reports = self.solver.problem.reports
        count, used = len(reports.labels), chances.num > 0
        group, value, chances = self.reports[self.report[used]], self.value[used], chances[used]
        if (idle := ~marks(self.reports, count)[reports.cell_report]).any():
            more, values, _ = pairs(reports.cell_report[idle], self.cell_value[idle])
            group, value = np.append(group, more), np.append(value, values)
            order = np.argsort(group, kind="stable")
            group, value, chances = group[order], value[order], Ratios.joined([chances, evenly(more >= 0, more)])[order]
        return Forecast(np.arange(count), group, value, chances, exact)


def evenly(chosen: Mask, group: Indices) -> Ratios:
    """Equal shares for the chosen items of each group."""
    return Ratios(times(chosen, 1), np.bincount(group[chosen])[group])


def rounded(weights: Floats, group: Indices, least: int = 0) -> Ratios:
    """Shares of each group in whole grains that sum to exactly 1. The largest takes up the rounding."""
    totals = float_sums(weights, group)[group]
    grains = np.maximum(np.rint(weights / np.where(totals > 0, totals, 1) * GRAIN).astype(np.int64), least)
    order = np.lexsort((-grains, group))
    largest = order[starts_run(group[order])]
    grains[largest] += (GRAIN - sums(grains, group, int(group.max()) + 1)[group[largest]]).astype(np.int64)
    return Ratios(grains, GRAIN)

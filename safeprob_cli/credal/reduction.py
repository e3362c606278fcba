"""A smaller problem with the same answers for one statement.

Where only counts, assumptions and `bias` are known, the cells of a report that no statement tells apart act as one
cell with their summed odds. A file with many variables has millions of cells, and a statement sees a few a report.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.credal.reference import Reference
from safeprob_cli.labels import Labels
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement, Marginal, Problem
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import distinct, first_of, pairs
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, sums, times


def can_merge(problem: Problem, statements: Sequence[LinearStatement]) -> bool:
    about_tasks = any(statement.mentions_task for statement in (*problem.assumptions, *statements))
    return problem.only_counts and not about_tasks


class Merged(CredalFamily):
    """Each merged cell is an outcome of its own. It keeps the whole problem's reference, summed."""

    def __init__(self, whole: CredalFamily, statements: Sequence[LinearStatement]) -> None:
        problem, reports = whole.problem, whole.problem.reports
        kind = times(whole.bound[reports.cell_outcome], 1)
        for statement in (*problem.assumptions, *statements):
            for average in statement.averages:
                for gains in (average.numerator, average.denominator):
                    kind = pairs(kind, distinct(gains[ANY_TASK])[1])[2]
        report, _, self._merged_cell = pairs(reports.cell_report, kind)
        self._whole, self._example = whole, first_of(self._merged_cell, len(report))
        cells, zeros = np.arange(len(report)), 0 * report
        super().__init__(
            problem._replace(
                outcomes=Grid((Variable("cell", Labels(range(len(cells)))),)),
                marginal=Marginal(zeros, zeros + 1, 1, known=False),
                reports=reports._replace(cell_report=report, cell_outcome=cells),
                message_selector=problem.message_selector._replace(low=zeros, high=zeros + 1, scale=1, rule=zeros - 1),
                task_selector=problem.task_selector._replace(rule=zeros, tie=None),
                assumptions=tuple(map(self.restate, problem.assumptions)),
            )
        )

    @cached_property
    def baseline(self) -> Reference:
        whole = self._whole.baseline
        weights = whole.weights[self._whole.problem.reports.cell_outcome]
        return Reference(sums(weights, self._merged_cell, len(self._example)), whole.exact)

    @cached_property
    def bound(self) -> Mask:
        return self._whole.bound[self._whole.problem.reports.cell_outcome[self._example]]

    def restate(self, statement: LinearStatement) -> LinearStatement:
        def merged(average: LinearRatio) -> LinearRatio:
            numerator, denominator = average.numerator[ANY_TASK], average.denominator[ANY_TASK]
            return average._replace(
                numerator={ANY_TASK: numerator[self._example]}, denominator={ANY_TASK: denominator[self._example]}
            )

        return statement._replace(
            quantity=merged(statement.quantity), versus=statement.versus and merged(statement.versus)
        )

    def expand(self, mass: Ratios) -> Ratios:
        """The whole problem's masses. Under `bias` bound cells share by their odds; else the first takes all."""
        merged: Indices = self._merged_cell
        weight = times(np.arange(len(merged)) == self._example[merged], 1)
        if self.problem.message_selector.bias is not None:
            odds = self._whole.baseline.weights[self._whole.problem.reports.cell_outcome]
            weight = np.where(self.bound[merged], odds, weight)
        return mass[merged] * Ratios(weight, sums(weight, merged, len(self._example))[merged])

"""The linear constraints that a marginal and the selectors add to those of the counts."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.credal.constraints import ALWAYS, CountConstraints, cells_by, sum_is
from safeprob_cli.errors import KeyPath
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.ratios import Indices


class ProblemConstraints(CountConstraints):
    def __init__(self, problem: Problem) -> None:
        counts = None if problem.observed is None else problem.observed.counts
        super().__init__(problem.reports.cell_report, counts, problem.assumptions, len(problem.tasks))
        self.problem = problem

    def known_rows(self) -> Iterator[tuple[KeyPath, Row]]:
        yield from self._marginal()
        yield from super().known_rows()
        yield from self._message_selector()
        if self.with_tasks:
            yield from self._task_selector()

    @cached_property
    def _cells_of_outcome(self) -> dict[int, list[int]]:
        return cells_by(self.problem.reports.cell_outcome)

    def _marginal(self) -> Iterator[tuple[KeyPath, Row]]:
        marginal = self.problem.marginal
        constrained = self.problem.live & ((marginal.low > 0) | (marginal.high < marginal.scale))
        for outcome in np.flatnonzero(constrained).tolist():
            low, high = (Fraction(end.item(outcome), marginal.scale) for end in (marginal.low, marginal.high))
            yield ("marginal",), sum_is(self._cells_of_outcome.get(outcome, ()), low, high)

    def _message_selector(self) -> Iterator[tuple[KeyPath, Row]]:
        selector, reports = self.problem.message_selector, self.problem.reports
        false = ~reports.true
        for cell in np.flatnonzero((selector.low > 0) | (selector.high < selector.scale)).tolist():
            outcome = reports.cell_outcome.item(cell)
            low, high = (Fraction(end.item(cell), selector.scale) for end in (selector.low, selector.high))
            path: KeyPath = ("message_selector", "rules", selector.rule.item(outcome))
            if false[cell]:
                message = reports.message.item(reports.cell_report[cell])
                if (low, high) == reports.wrong[message]:
                    path = ("messages", reports.messages[message], "wrong")
            for row in _share_is(cell, self._cells_of_outcome[outcome], low, high):
                yield path, row
        if selector.tie is not None:
            for row in self._ties(selector.tie, np.arange(self.cells)):
                yield ("message_selector", "depends_on"), row
        for message, causes in selector.by_message.items():
            _, tie = distinct(causes.of(np.arange(self.problem.outcomes.size)))
            for row in self._ties(tie, np.flatnonzero(reports.message[reports.cell_report] == message)):
                yield ("message_selector", "depends_on", reports.messages[message]), row

    def _ties(self, tie: Indices, cells: Indices) -> Iterator[Row]:
        """A class sends the message of these cells with one chance, which is 0 unless all its outcomes can send it."""
        reports = self.problem.reports
        cell_class, class_size = tie[reports.cell_outcome], np.bincount(tie[self.problem.live])
        weight = self.problem.marginal.low[reports.cell_outcome].tolist()
        option = cell_class * len(reports.messages) + reports.message[reports.cell_report]
        for places in cells_by(option[cells]).values():
            first, *others = cells[places].tolist()
            if 1 + len(others) < class_size[cell_class[first]]:
                yield sum_is([first, *others], 0, 0)
            else:
                yield from (Row({cell: 1, first: -Fraction(weight[cell], weight[first])}, 0, 0) for cell in others)

    def _task_selector(self) -> Iterator[tuple[KeyPath, Row]]:
        selector = self.problem.task_selector
        tasks = selector.options
        for cell, rule in enumerate(selector.rule.tolist()):
            for task, asked in selector.when.items():
                yield ALWAYS, Row({self.offset(task) + cell: 1} | ({cell: -1} if asked[cell] else {}), 0, 0)
            yield ALWAYS, Row({cell: -1} | {self.offset(task) + cell: 1 for task in tasks}, 0, 0)
            for task in tasks:
                low, high = (Fraction(end.item(rule, task), selector.scale) for end in (selector.low, selector.high))
                for row in _share_is(self.offset(task) + cell, [cell], low, high):
                    yield ("task_selector", "rules", rule), row


def _share_is(column: int, whole: Iterable[int], low: Fraction, high: Fraction) -> Iterator[Row]:
    """A column lies between two shares of the sum of some columns."""

    def excess_over(share: Fraction) -> dict[int, Fraction]:
        terms = dict.fromkeys(whole, -share)
        terms[column] = terms.get(column, Fraction(0)) + 1
        return {own: factor for own, factor in terms.items() if factor}

    if low == high:
        yield Row(excess_over(low), 0, 0)
        return
    if low > 0:
        yield Row(excess_over(low), 0, None)
    if high < 1:
        yield Row(excess_over(high), None, 0)

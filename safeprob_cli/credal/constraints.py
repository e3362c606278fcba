"""A credal set as linear constraints, kept apart by the line of the spec that each comes from.

The first columns are the cells' masses. Where an assumption mentions `task`, each task has as many again.
Last come the scales that `bias` needs, one a report.
"""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.errors import KeyPath, UndecidedError, refuse
from safeprob_cli.model.problem import ANY_TASK, Gains, LinearRatio, LinearStatement, Problem
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row
from safeprob_cli.numerics.ratios import Exact, Indices, total

MAX_COLUMNS = 300_000

RowsByKey = dict[KeyPath, list[Row]]
ALWAYS: KeyPath = ()
"""The place of the rows that every distribution meets. The first of them, and of every polytope, is the total mass."""


def _cells_by(index: Indices) -> dict[int, list[int]]:
    cells: dict[int, list[int]] = {}
    for cell, key in enumerate(index.tolist()):
        cells.setdefault(key, []).append(cell)
    return cells


def _sum_is(columns: Iterable[int], low: Rational | None, high: Rational | None) -> Row:
    return Row(dict.fromkeys(columns, 1), low, high)


def _share_is(column: int, whole: Iterable[int], low: Fraction, high: Fraction) -> Iterator[Row]:
    """A column lies between two shares of the sum of some columns."""
    for share, *sides in [(low, 0, 0)] if low == high else [(low, 0, None), (high, None, 0)]:
        if low == high or 0 < share < 1:
            terms = dict.fromkeys(whole, -share)
            terms[column] = terms.get(column, Fraction(0)) + 1
            yield Row({j: c for j, c in terms.items() if c}, *sides)


class Constraints:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cells = problem.reports.cells
        self.with_tasks = any(statement.mentions_task for statement in problem.assumptions)
        self.columns = self.cells * (1 + self.with_tasks * len(problem.tasks))

    def offset(self, task: int) -> int:
        return 0 if task == ANY_TASK else self.cells * (1 + task)

    def terms(self, gains: Gains) -> dict[int, Rational]:
        terms: dict[int, Rational] = {}
        for task, gain in gains.items():
            used = np.flatnonzero(gain)
            terms.update(zip((used + self.offset(task)).tolist(), gain[used].tolist(), strict=True))
        return terms

    def polytope(self, lines: RowsByKey) -> Polytope:
        biased = ("message_selector", "bias") in lines
        columns = self.columns + biased * len(self.problem.reports.labels)
        return Polytope(columns, list(itertools.chain.from_iterable(lines.values())))

    def with_bias(self, odds: Exact, bias: Fraction) -> RowsByKey:
        """All lines, and for each bound cell `t * odds <= mass <= bias * t * odds` with its report's scale t."""
        lines, reports, rows, whole = self.lines, self.problem.reports, [], total(odds)
        weights = odds[reports.cell_outcome].tolist()
        for report, cells in _cells_by(reports.cell_report).items():
            bound, scale = [cell for cell in cells if weights[cell]], self.columns + report
            for cell in bound if len(bound) > 1 else ():
                weight = Fraction(weights[cell], whole)
                rows.append(Row({cell: 1, scale: -weight}, 0, 0 if bias == 1 else None))
                if bias != 1:
                    rows.append(Row({cell: 1, scale: -bias * weight}, None, 0))
        return lines | {("message_selector", "bias"): rows}

    @cached_property
    def lines(self) -> RowsByKey:
        """All but `bias`."""
        differences = [statement for statement in self.problem.assumptions if statement.versus is not None]
        return self.plain_lines | {s.path: list(self._assumption(s)) for s in differences}

    @cached_property
    def plain_lines(self) -> RowsByKey:
        """All but `bias` and the assumptions with `versus`, which are linear only given these."""
        if self.columns > MAX_COLUMNS:
            raise UndecidedError(f"this needs a linear program of more than {MAX_COLUMNS:,} variables, the limit")
        lines: RowsByKey = {ALWAYS: [_sum_is(range(self.cells), 1, 1)]}
        for path, row in itertools.chain(self._marginal(), self._observed(), self._messages(), self._tasks()):
            lines.setdefault(path, []).append(row)
        return lines | {s.path: list(self._assumption(s)) for s in self.problem.assumptions if s.versus is None}

    @cached_property
    def _of_outcome(self) -> dict[int, list[int]]:
        return _cells_by(self.problem.reports.cell_outcome)

    def _marginal(self) -> Iterator[tuple[KeyPath, Row]]:
        low, high, scale = self.problem.marginal[:3]
        for outcome in np.flatnonzero(self.problem.live & ((low > 0) | (high < scale))).tolist():
            ends = Fraction(low.item(outcome), scale), Fraction(high.item(outcome), scale)
            yield ("marginal",), _sum_is(self._of_outcome.get(outcome, ()), *ends)

    def _observed(self) -> Iterator[tuple[KeyPath, Row]]:
        if (observed := self.problem.observed) is not None:
            whole = total(observed.counts)
            for report, cells in _cells_by(self.problem.reports.cell_report).items():
                share = Fraction(observed.counts.item(report), whole)
                yield ("observed",), _sum_is(cells, share, share)

    def _messages(self) -> Iterator[tuple[KeyPath, Row]]:
        selector, outcomes = self.problem.message_selector, self.problem.reports.cell_outcome
        for cell in np.flatnonzero((selector.low > 0) | (selector.high < selector.scale)).tolist():
            outcome = outcomes.item(cell)
            ends = (Fraction(end.item(cell), selector.scale) for end in (selector.low, selector.high))
            for row in _share_is(cell, self._of_outcome[outcome], *ends):
                yield ("message_selector", "rules", selector.rule.item(outcome)), row
        if selector.tie is not None:
            yield from ((("message_selector", "depends_on"), row) for row in self._ties(selector.tie))

    def _ties(self, tie: Indices) -> Iterator[Row]:
        reports, weights = self.problem.reports, self.problem.marginal.low
        classes, sizes = tie[reports.cell_outcome], np.bincount(tie[self.problem.live])
        weight = weights[reports.cell_outcome].tolist()
        options = classes * len(reports.messages) + reports.message[reports.cell_report]
        for first, *others in _cells_by(options).values():
            if 1 + len(others) < sizes[classes[first]]:
                yield _sum_is([first, *others], 0, 0)
            else:
                yield from (Row({cell: 1, first: -Fraction(weight[cell], weight[first])}, 0, 0) for cell in others)

    def _tasks(self) -> Iterator[tuple[KeyPath, Row]]:
        selector, tasks = self.problem.task_selector, range(len(self.problem.tasks))
        for cell, rule in enumerate(selector.rule.tolist() if self.with_tasks else ()):
            yield ALWAYS, Row({cell: -1} | {self.offset(task) + cell: 1 for task in tasks}, 0, 0)
            for task in tasks:
                ends = (Fraction(end.item(rule, task), selector.scale) for end in (selector.low, selector.high))
                for row in _share_is(self.offset(task) + cell, [cell], *ends):
                    yield ("task_selector", "rules", rule), row

    def _assumption(self, statement: LinearStatement) -> Iterator[Row]:
        """A bound on a ratio is linear once multiplied out; one on a difference, if its denominators are fixed."""
        terms = self.terms(statement.quantity.numerator)
        given = self.terms(statement.quantity.denominator)
        if statement.versus is not None:
            size = self._fixed(statement.quantity, (*statement.path, "given"))
            factor = -statement.times * size / self._fixed(statement.versus, (*statement.path, "versus"))
            terms = _combine(terms, factor, self.terms(statement.versus.numerator))
        for key, bound in statement.bounds.items():
            yield Row(
                _combine(terms, -bound, given),
                None if key == "at_most" else 0,
                None if key == "at_least" else 0,
            )

    def _fixed(self, average: LinearRatio, path: KeyPath) -> Fraction:
        from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram

        program, terms = LinearProgram(self.polytope(self.plain_lines)), self.terms(average.denominator)
        try:
            most, least = (sign * program.maximize(_combine({}, sign, terms)).value for sign in (1, -1))
        except InfeasibleError:
            raise EmptyError from None
        if most == 0:
            raise refuse("this can never happen", path)
        if least != most:
            hint = "under `assume`, both sides of `versus` need events whose probability the rest of the spec fixes"
            raise refuse("the probability of this event is not fixed, so the assumption is not linear", path, hint)
        return most


def _combine(first: dict[int, Rational], factor: Rational, second: dict[int, Rational]) -> dict[int, Rational]:
    combined = first | {column: first.get(column, 0) + factor * value for column, value in second.items()}
    return {column: value for column, value in combined.items() if value}

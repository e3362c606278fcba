"""A credal set as linear constraints, kept apart by the key of the spec that each comes from.

The first columns are the cells' masses. Where an assumption mentions `task`, each task has as many again.
Last come the scales that `bias` needs, one a report.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.refusals import impossible_event, nonlinear_difference
from safeprob_cli.credal.tilt import bias_rows
from safeprob_cli.errors import KeyPath, UndecidedError
from safeprob_cli.limits.credal import MAX_PROGRAM_COLUMNS
from safeprob_cli.model.problem import ANY_TASK, Gains, LinearRatio, LinearStatement, Problem
from safeprob_cli.numerics.indexing import distinct, starts_run
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row
from safeprob_cli.numerics.ratios import Exact, Indices, Ratios, total

RowsByKey = dict[KeyPath, list[Row]]
ALWAYS: KeyPath = ()
"""The place of the rows that every distribution meets. The first of them, and of every polytope, is the total mass."""
BIAS: KeyPath = ("message_selector", "bias")


def cells_by(index: Indices) -> dict[int, list[int]]:
    """The cells that have each index."""
    cells: dict[int, list[int]] = {}
    for cell, key in enumerate(index.tolist()):
        cells.setdefault(key, []).append(cell)
    return cells


def sum_is(columns: Iterable[int], low: Rational | None, high: Rational | None) -> Row:
    return Row(dict.fromkeys(columns, 1), low, high)


class CountConstraints:
    """What the reports' counts, the assumptions and `bias` say of the cells."""

    def __init__(
        self, cell_report: Indices, counts: Exact | None, assumptions: Sequence[LinearStatement], tasks: int = 0
    ) -> None:
        self.cell_report, self.counts, self.assumptions = cell_report, counts, assumptions
        self.cells = len(cell_report)
        self.with_tasks = any(statement.mentions_task for statement in assumptions)
        self.columns = self.cells * (1 + tasks) if self.with_tasks else self.cells

    def offset(self, task: int) -> int:
        """The first column of a task's masses."""
        return 0 if task == ANY_TASK else self.cells * (1 + task)

    def terms(self, gains: Gains) -> dict[int, Rational]:
        """A linear function by column."""
        terms: dict[int, Rational] = {}
        for task, gain in gains.items():
            used = np.flatnonzero(gain)
            terms.update(zip((used + self.offset(task)).tolist(), gain[used].tolist(), strict=True))
        return terms

    def polytope(self, lines: RowsByKey) -> Polytope:
        scales = int(self.cell_report[-1]) + 1 if BIAS in lines else 0
        return Polytope(self.columns + scales, list(itertools.chain.from_iterable(lines.values())))

    def with_bias(self, odds: Exact, bias: Fraction) -> RowsByKey:
        """All lines, and those of `bias` for each report that has odds between two cells."""
        lines, weights = self.lines, odds.tolist()
        rows: list[Row] = []
        for report, cells in cells_by(self.cell_report).items():
            bound = [cell for cell in cells if weights[cell]]
            if len(bound) < 2:
                continue
            whole = sum(weights[cell] for cell in bound)
            outcomes = [([cell], Fraction(weights[cell], whole)) for cell in bound]
            rows += bias_rows(outcomes, self.columns + report, bias)
        return lines | {BIAS: rows}

    @cached_property
    def lines(self) -> RowsByKey:
        """All but `bias`."""
        differences = [statement for statement in self.assumptions if statement.versus is not None]
        return self.plain_lines | self._rows_by_path(differences)

    @cached_property
    def plain_lines(self) -> RowsByKey:
        """All but `bias` and the assumptions with `versus`, which are linear only given these."""
        if self.columns > MAX_PROGRAM_COLUMNS:
            limit = f"{MAX_PROGRAM_COLUMNS:,}"
            raise UndecidedError(f"this needs a linear program of more than {limit} variables, the limit")
        lines: RowsByKey = {ALWAYS: [sum_is(range(self.cells), 1, 1)]}
        for path, row in self.known_rows():
            lines.setdefault(path, []).append(row)
        one_sided = [statement for statement in self.assumptions if statement.versus is None]
        return lines | self._rows_by_path(one_sided)

    def _rows_by_path(self, statements: Sequence[LinearStatement]) -> RowsByKey:
        """One entry of `assume` can be several statements, as a ratio with two thresholds is."""
        lines: RowsByKey = {}
        for statement in statements:
            lines.setdefault(statement.path, []).extend(self.assumption_rows(statement))
        return lines

    def known_rows(self) -> Iterator[tuple[KeyPath, Row]]:
        """All that is known beside the assumptions and `bias`: here, that each report has its observed share."""
        if self.counts is None:
            return
        whole = total(self.counts)
        for report, cells in cells_by(self.cell_report).items():
            share = Fraction(self.counts.item(report), whole)
            yield ("observed",), sum_is(cells, share, share)

    def assumption_rows(self, statement: LinearStatement) -> Iterator[Row]:
        """A bound on a ratio is linear once multiplied out; one on a difference, if its denominators are fixed."""
        terms = self.terms(statement.quantity.numerator)
        given = self.terms(statement.quantity.denominator)
        if statement.versus is not None:
            size = self._fixed(statement.quantity, (*statement.path, "given"))
            other_size = self._fixed(statement.versus, (*statement.path, "versus"))
            terms = _combine(terms, -statement.times * size / other_size, self.terms(statement.versus.numerator))
        for key, bound in statement.bounds.items():
            low = None if key == "at_most" else 0
            high = None if key == "at_least" else 0
            yield Row(_combine(terms, -bound, given), low, high)

    def _fixed(self, average: LinearRatio, path: KeyPath) -> Fraction:
        """The denominator, which must be the same under every member."""
        least, most = self._range(average.denominator)
        if most == 0:
            raise impossible_event(path)
        if least != most:
            raise nonlinear_difference(path)
        return most

    def _range(self, gains: Gains) -> tuple[Fraction, Fraction]:
        from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram

        first = starts_run(self.cell_report)
        if self.counts is not None and ANY_TASK in gains and not (starts_run(gains[ANY_TASK]) & ~first).any():
            shares = Ratios(self.counts[self.cell_report[first]], total(self.counts))
            value = shares.dot(gains[ANY_TASK][first])
            return value, value
        program, terms = LinearProgram(self.polytope(self.plain_lines)), self.terms(gains)
        try:
            return -program.maximize(_combine({}, -1, terms)).value, program.maximize(terms).value
        except InfeasibleError:
            raise EmptyError from None


def _combine(first: dict[int, Rational], factor: Rational, second: dict[int, Rational]) -> dict[int, Rational]:
    combined = first | {column: first.get(column, 0) + factor * value for column, value in second.items()}
    return {column: value for column, value in combined.items() if value}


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

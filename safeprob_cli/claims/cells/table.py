"""The cells on which a claim is answered, with the weight of each report."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims.baselines.baseline import Baseline
from safeprob_cli.claims.design.complex import ComplexDesign, ReplicateDesign
from safeprob_cli.claims.design.simple import Design
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS
from safeprob_cli.model.cases import Cases
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.number_line import NumberLine
from safeprob_cli.model.points import Points
from safeprob_cli.model.projection import Patterns, TooManyCellsError, label_cells
from safeprob_cli.numerics.indexing import marks, spans, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, times, total


@dataclass(frozen=True, eq=False)
class CellTable:
    """Cells are sorted by report, and every report has at least one."""

    points: Points
    weight: Exact
    """Of each report, in any unit."""
    cases: Exact
    """How many cases each report stands for, over `case_scale`."""
    case_scale: int = 1
    patterns: Patterns | None = None
    """For a projection of a data file: its reports are these patterns."""
    rows: Cases | None = None
    """The file that the patterns are of."""
    baseline: Baseline | None = None

    @classmethod
    def of_patterns(cls, cases: Cases, patterns: Patterns, most_cells: int) -> "CellTable":
        """A cell for each choice of labels that a pattern leaves possible. Those without a gap do not count."""
        try:
            points = label_cells(patterns, most_cells + patterns.size)
        except TooManyCellsError:
            message = f"the gaps in these variables can be filled in more than {most_cells:,} ways"
            raise TooManyCellsError(message) from None
        size = patterns.total(cases.size)
        weight = size if cases.design is None and cases.scale == 1 else patterns.total(cases.weight)
        return cls(points, weight, size, patterns=patterns, rows=cases)

    @cached_property
    def design(self) -> Design:
        """How the cases behind its reports were drawn."""
        if self.rows is None or self.rows.design is None:
            return Design(Ratios(self.cases, self.case_scale).floats())
        assert self.patterns is not None
        if self.rows.design.replicates is None:
            return ComplexDesign(self.rows, self.patterns.of_row, self.reports)
        return ReplicateDesign(self.rows, self.rows.design.replicates, self.patterns.of_row, self.reports)

    def line(self, variable: Numeric) -> NumberLine:
        """A number's classes, and the interval that each report leaves possible."""
        assert self.patterns is not None
        return self.patterns.lines[variable]

    def on_line(self, variable: Numeric, line: NumberLine) -> "CellTable":
        """The table with another line for a number, whose cells are still to be spread over it."""
        assert self.patterns is not None
        return replace(self, patterns=self.patterns._replace(lines={**self.patterns.lines, variable: line}))

    @property
    def cell_report(self) -> Indices:
        assert self.points.report is not None
        return self.points.report

    @property
    def reports(self) -> int:
        return len(self.weight)

    @cached_property
    def starts_report(self) -> Mask:
        """Whether each cell is the first of its report."""
        return starts_run(self.cell_report)

    @cached_property
    def sizes(self) -> Indices:
        """How many cells each report has."""
        return np.bincount(self.cell_report, minlength=self.reports)

    def reports_with(self, cells: Mask) -> Mask:
        """The reports that have one of these cells."""
        return marks(self.cell_report[cells], self.reports)

    def varies(self, values: Exact, among: Mask | None = None) -> Mask:
        """The reports in which these values, one for each cell, are not all the same."""
        if among is None:
            return self.reports_with(starts_run(values) & ~self.starts_report)
        report = self.cell_report[among]
        return marks(report[starts_run(values[among]) & ~starts_run(report)], self.reports)

    def open_reports(self, values: Exact) -> Mask:
        """The reports that have weight, and that leave these values open."""
        return self.varies(values) & (self.weight > 0)

    def fixed_total(self, values: Exact) -> int:
        """The weighted sum of values, one for each cell, that no report leaves open."""
        return total(times(self.weight, values[self.starts_report]))

    def cases_in(self, reports: Mask | Indices) -> Fraction:
        """How many cases these reports stand for."""
        return Fraction(total(self.cases[reports]), self.case_scale)


def with_ends(table: CellTable, measured: tuple[Numeric, ...]) -> CellTable:
    """For the worst case: each cell of a projection becomes one for each end of the measured numbers in its class."""
    for variable in measured:
        line, code = table.line(variable), table.points.codes[variable]
        low = np.maximum(line.low[table.cell_report], line.class_low[code])
        high = np.minimum(line.high[table.cell_report], line.class_high[code])
        table, _ = spread(table, variable, np.arange(len(low)), (low, high), is_measured=True)
    return table


def spread(
    table: CellTable, variable: Numeric, cell: Indices, interval: tuple[Exact, Exact], *, is_measured: bool
) -> tuple[CellTable, Indices]:
    """The cells for some intervals of keys, each of which belongs to a cell of the table, in order.

    A mean or a quantile is extreme at the ends of an interval, and an event is constant within each class of the
    number. So an interval needs a cell for each class that it meets, and for a measured number one at either end.
    Also returns the interval of each new cell. The new table has no baseline.
    """
    line, (low, high) = table.line(variable), interval
    first, last = line.class_of(low), line.class_of(high)
    classes = last - first + 1
    if 2 * classes.sum() > MAX_CLAIM_CELLS + 2 * table.reports:
        raise TooManyCellsError(f"the gaps in these numbers can be filled in more than {MAX_CLAIM_CELLS:,} ways")
    owner, code = np.repeat(np.arange(len(cell)), classes), spans(first, classes)
    key = np.where(code == first[owner], low[owner], line.class_low[code])
    if is_measured:
        top = np.where(code == last[owner], high[owner], line.class_high[code])
        end = np.repeat(np.arange(len(key)), np.where(key == top, 1, 2))
        owner, code, key = owner[end], code[end], np.where(starts_run(end), key[end], top[end])

    points = table.points.take(cell[owner])
    positions = {**points.positions, variable: line.positions(key)}
    points = replace(points, codes={**points.codes, variable: code}, positions=positions)
    return replace(table, points=points, baseline=None), owner

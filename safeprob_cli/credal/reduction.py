"""Fewer cells with the same answers to some statements, where only counts, assumptions and `bias` are known.

The cells of a report that no statement tells apart act as one cell with their summed odds. Reports that are left
with the same cells, and that `bias` does not constrain, act as one report with their summed counts.
"""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.credal.family import CountsFamily
from safeprob_cli.model.problem import ANY_TASK, Gains, LinearRatio, LinearStatement
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import distinct, first_of, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, sums


def kinds_of(functions: Sequence[Exact]) -> Indices:
    """A number for each cell, which it shares with just the cells that agree with it in every function."""
    return row_numbers((distinct(function)[1] for function in functions), len(functions[0]))


class Reduction:
    """`cell_report`, `counts` and `odds` describe the smaller problem.

    Its cells and reports are in an order that depends only on what the statements see, `bias` aside.
    """

    def __init__(
        self, cell_report: Indices, counts: Exact, statements: Sequence[LinearStatement], odds: Exact, kept: Mask
    ) -> None:
        """`odds` are 0 at the cells that `bias` leaves free. Only the cells in `kept` can have mass."""
        self._cells = cells = np.flatnonzero(kept & (counts > 0)[cell_report])
        self._size, self._cell_odds = len(cell_report), odds[cells]
        report, has_odds = cell_report[cells], self._cell_odds > 0
        functions = [gains[cells] for statement in statements for gains in statement.coefficients]
        kind = kinds_of(functions) if functions else np.zeros_like(cells)

        # `bias` tilts a report only if it has odds between two kinds of cell.
        report_of_kind, _, _ = pairs(report[has_odds], kind[has_odds])
        is_tilted = np.bincount(report_of_kind, minlength=len(counts)) > 1
        is_bound = has_odds & is_tilted[report]

        # First, within each report: a *part* is its cells of one kind that are all bound or all free.
        part_report, part_kind, self._part = pairs(report, 2 * kind + is_bound)

        # Then across reports: those with the same kinds of part become one, and so do their parts.
        reports, place = distinct(part_report)
        self.merged_report = np.full(len(counts), -1)
        """The report of the smaller problem that each report becomes, or -1."""
        self.merged_report[reports] = _alike_reports(place, part_kind, is_tilted[reports])
        merged_report_of_part = self.merged_report[part_report]
        self.cell_report, _, self._merged_cell = pairs(merged_report_of_part, part_kind)
        self.counts = sums(counts[reports], self.merged_report[reports], int(self.cell_report[-1]) + 1)
        self._report_share = Ratios(counts[part_report], self.counts[merged_report_of_part])

        merged = self._merged_cell[self._part]
        self.odds = sums(np.where(is_bound, self._cell_odds, 0), merged, len(self.cell_report))
        self._example = cells[first_of(merged, len(self.cell_report))]
        """One of the cells that each merged cell stands for."""

    def merged_gains(self, gain: Exact) -> Gains:
        """A function that tells apart no more cells than the statements do, on the merged cells."""
        return {ANY_TASK: gain[self._example]}

    def apply(self, statement: LinearStatement) -> LinearStatement:
        """One of the statements, on the merged cells."""

        def merged(side: LinearRatio) -> LinearRatio:
            numerator = self.merged_gains(side.numerator[ANY_TASK])
            denominator = self.merged_gains(side.denominator[ANY_TASK])
            return side._replace(numerator=numerator, denominator=denominator)

        return statement.with_sides(merged)

    def family(self, assumptions: Sequence[LinearStatement], exact_odds: bool) -> CountsFamily:
        """The credal sets of the smaller problem. The assumptions must be among the statements."""
        merged = [self.apply(assumption) for assumption in assumptions]
        return CountsFamily(self.cell_report, self.counts, merged, self.odds, exact_odds)

    def invert(self, mass: Ratios) -> Ratios:
        """The masses before merging. Cells share by their odds; where none has any, the first takes all."""
        part, parts = self._part, len(self._merged_cell)
        is_first = marks(first_of(part, parts), len(part))
        has_odds = marks(part[self._cell_odds > 0], parts)[part]
        weight = np.where(has_odds, self._cell_odds, is_first.astype(np.int64))
        share = Ratios(weight, sums(weight, part, parts)[part])
        part_mass = (mass[self._merged_cell] * self._report_share).reduced()
        return (part_mass[part] * share).placed(self._cells, self._size)


def _alike_reports(report: Indices, kind: Indices, is_tilted: Mask) -> Indices:
    """Numbers for the reports, given each one's sorted kinds of cell. Only untilted ones with equal kinds share one."""
    starts = np.flatnonzero(starts_run(report))
    ends = np.append(starts[1:], len(report))
    # A report with one kind is known by it. Later numbers go to each list of several, and then to each tilted report.
    signature, first_spare = kind[starts].copy(), int(kind.max()) + 1
    several = np.flatnonzero((ends - starts > 1) & ~is_tilted)
    listed = [kind[start:end].tobytes() for start, end in zip(starts[several], ends[several], strict=True)]
    rank = {kinds: index for index, kinds in enumerate(sorted(set(listed)))}
    signature[several] = [first_spare + rank[kinds] for kinds in listed]
    signature[is_tilted] = first_spare + len(rank) + np.arange(is_tilted.sum())
    return distinct(signature)[1]

"""A claim's bounds at any `bias` from one sort, where each report says on which side its cases are.

Then a side's denominator is fixed, and its extreme is a sum over reports. Within one, the extreme tilt multiplies
the odds of the values past some cut by the bias (as in Rosenbaum's sensitivity model), and cumulative sums find it.
"""

from fractions import Fraction

import numpy as np

from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.limits.credal import MAX_EXACT_TILTED_REPORTS
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement
from safeprob_cli.numerics.indexing import distinct, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, plus, summable, sums, times, total


def has_fixed_sides(table: CellTable, lowered: LinearStatement) -> bool:
    """Whether the reports fix both denominators, and no gap matters to both sides."""
    if any(table.varies(side.denominator[ANY_TASK]).any() for side in lowered.averages):
        return False
    matters = [table.varies(side.numerator[ANY_TASK]) for side in lowered.averages]
    return len(matters) == 1 or not (matters[0] & matters[1]).any()


class FixedSide:
    """One side of a claim whose denominator the reports fix."""

    def __init__(self, table: CellTable, side: LinearRatio, odds: Exact, kept: Mask) -> None:
        """`odds` are 0 at the cells that `bias` leaves free. Only the cells in `kept` can have mass."""
        gain, report, first = side.numerator[ANY_TASK], table.cell_report, table.starts_report
        self.size = table.fixed_total(side.denominator[ANY_TASK])
        is_open = table.open_reports(gain)[report]
        settled = first & ~is_open
        self._settled_total = total(times(table.weight[report[settled]], gain[settled]))

        cells = np.flatnonzero(is_open & kept)
        reports, place = distinct(report[cells])
        gain, is_free = gain[cells], odds[cells] == 0
        self._weight = table.weight[reports]
        self._free_report, self._free_least, self._free_most = _ends_by_report(place[is_free], gain[is_free])
        self._tilts = _Tilts(place[~is_free], gain[~is_free], odds[cells][~is_free])
        self.exact = len(self._tilts.report) <= MAX_EXACT_TILTED_REPORTS

    def extreme(self, bias: Fraction, sign: int) -> Fraction:
        """The greatest (sign 1) or least (-1) value. A free cell takes its whole report if it beats the tilt."""
        reports = len(self._weight)
        free_gain = self._free_most if sign > 0 else self._free_least
        best = Ratios(free_gain).placed(self._free_report, reports)
        if len(self._tilts.report):
            tilted = self._tilts.extreme_means(bias, sign).placed(self._tilts.report, reports)
            has_free, has_tilt = marks(self._free_report, reports), marks(self._tilts.report, reports)
            beats_tilt = sign * (best - tilted).num > 0
            best = best.where(has_free & (beats_tilt | ~has_tilt), tilted)
            if not self.exact:
                best = best.rounded()
        return (self._settled_total + best.dot(self._weight)) / self.size


def _ends_by_report(report: Indices, gain: Exact) -> tuple[Indices, Exact, Exact]:
    """The reports that have a cell, with the least and the greatest gain in each."""
    starts = np.flatnonzero(starts_run(report))
    if not len(starts):
        return starts, gain, gain
    return report[starts], np.minimum.reduceat(gain, starts), np.maximum.reduceat(gain, starts)


class _Tilts:
    """The bound cells of some reports, merged by gain and sorted, with cumulative sums of their odds and gains."""

    def __init__(self, report: Indices, gain: Exact, odds: Exact) -> None:
        levels, rank = distinct(gain)
        level_report, level, place = pairs(report, rank)
        self._gain, weight = levels[level], sums(odds, place, len(level))
        self._start = np.flatnonzero(starts_run(level_report))
        self._end = np.append(self._start[1:], len(level))[: len(self._start)]
        self.report = level_report[self._start]
        self._weight_before = np.append(0, np.cumsum(summable(weight)))
        self._gain_before = np.append(0, np.cumsum(summable(times(weight, self._gain))))

    def extreme_means(self, bias: Fraction, sign: int) -> Ratios:
        """Each report's extreme mean. Its cut is the first value that is not below the mean that it gives."""
        low_factor, high_factor = bias.denominator, bias.numerator
        if sign < 0:
            low_factor, high_factor = high_factor, low_factor
        first, last = self._start, self._end - 1  # Bisection, in all reports at once.
        while (first < last).any():
            middle = (first + last) // 2
            gained, size = self._totals(middle, low_factor, high_factor)
            is_past_cut = times(self._gain[middle], size) >= gained
            first, last = np.where(is_past_cut, first, middle + 1), np.where(is_past_cut, middle, last)
        return Ratios(*self._totals(first, low_factor, high_factor))

    def _totals(self, cut: Indices, low_factor: int, high_factor: int) -> tuple[Exact, Exact]:
        """Each report's total gain and weight, with one factor on the odds below its cut and another on the rest."""

        def tilted(before: Exact) -> Exact:
            below, rest = before[cut] - before[self._start], before[self._end] - before[cut]
            return plus(times(below, low_factor), times(rest, high_factor))

        return tilted(self._gain_before), tilted(self._weight_before)

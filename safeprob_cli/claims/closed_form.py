"""A claim's bounds at any `bias` from one sort, where each report says on which side its cases are.

Then a side's denominator is fixed, and its extreme is a sum over reports. Within one, the extreme tilt multiplies
the odds of the values past some cut by the bias (as in Rosenbaum's sensitivity model), and cumulative sums find it.
"""

import bisect
from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.extremes import cautious_level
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


class FixedSide(ABC):
    """One side of a claim whose denominator the reports fix."""

    def __init__(self, table: CellTable, side: LinearRatio, odds: Exact, kept: Mask) -> None:
        """`odds` are 0 at the cells that `bias` leaves free. Only the cells in `kept` can have mass."""
        self._side, gain, report = side, side.numerator[ANY_TASK], table.cell_report
        self.size = table.fixed_total(side.denominator[ANY_TASK])
        is_open = table.open_reports(gain)[report]
        settled = table.starts_report & ~is_open & (side.denominator[ANY_TASK] > 0)
        self._settled_gain, self._settled_weight = gain[settled], table.weight[report[settled]]

        cells = np.flatnonzero(is_open & kept)
        reports, place = distinct(report[cells])
        gain, is_free = gain[cells], odds[cells] == 0
        self._weight = table.weight[reports]
        self._free_report, self._free_least, self._free_most = _ends_by_report(place[is_free], gain[is_free])
        self._tilts = _Tilts(place[~is_free], gain[~is_free], odds[cells][~is_free])
        is_rounded = table.baseline is not None and not table.baseline.exact
        self.exact = not is_rounded and len(self._tilts.report) <= MAX_EXACT_TILTED_REPORTS

    @abstractmethod
    def extreme(self, bias: Fraction, sign: int) -> Fraction:
        """The greatest (sign 1) or least (-1) value."""

    @abstractmethod
    def aim(self, bias: Fraction, sign: int) -> Exact:
        """Gains over the table's cells that are greatest where the side takes that extreme."""

    def _open_total(self, free: Exact, tilted: Ratios, sign: int) -> Fraction:
        """The weighted sum of each open report's extreme. A free cell takes its whole report if it beats the tilt."""
        reports = len(self._weight)
        best = Ratios(free).placed(self._free_report, reports)
        if len(self._tilts.report):
            tilted = tilted.placed(self._tilts.report, reports)
            has_free, has_tilt = marks(self._free_report, reports), marks(self._tilts.report, reports)
            beats_tilt = sign * (best - tilted).num > 0
            best = best.where(has_free & (beats_tilt | ~has_tilt), tilted)
        return (best if len(self._tilts.report) <= MAX_EXACT_TILTED_REPORTS else best.rounded()).dot(self._weight)


class FixedMean(FixedSide):
    """A probability, a mean or any other ratio of linear functions."""

    @cached_property
    def _settled_total(self) -> int:
        return total(times(self._settled_weight, self._settled_gain))

    def extreme(self, bias: Fraction, sign: int) -> Fraction:
        free = self._free_most if sign > 0 else self._free_least
        return (self._settled_total + self._open_total(free, self._tilts.extreme_means(bias, sign), sign)) / self.size

    def aim(self, bias: Fraction, sign: int) -> Exact:
        return sign * self._side.numerator[ANY_TASK]


class FixedQuantile(FixedSide):
    """A quantile is greatest where the chance of each value and those below it is least."""

    def __init__(self, table: CellTable, side: LinearRatio, odds: Exact, kept: Mask, level: Fraction) -> None:
        super().__init__(table, side, odds, kept)
        self._level, self._scale = level, int(side.denominator[ANY_TASK].max(initial=1))
        self._gains = distinct(side.numerator[ANY_TASK][side.denominator[ANY_TASK] > 0])[0]
        rank = np.searchsorted(self._gains, self._settled_gain)
        self._settled_up_to = np.cumsum(sums(self._settled_weight, rank, len(self._gains)))

    def extreme(self, bias: Fraction, sign: int) -> Fraction:
        return Fraction(self._gains.item(self._rank(bias, sign)), self._scale)

    def aim(self, bias: Fraction, sign: int) -> Exact:
        gain, reached = self._side.numerator[ANY_TASK], self._gains[self._rank(bias, sign)]
        return np.asarray((sign * gain >= sign * reached) & (self._side.denominator[ANY_TASK] > 0), dtype=np.int64)

    def _rank(self, bias: Fraction, sign: int) -> int:
        needed = cautious_level(self._level, sign, self.exact) * self.size / self._scale

        def is_reached(rank: int) -> bool:
            gain = self._gains[rank]
            free = (self._free_most if sign > 0 else self._free_least) <= gain
            tilted = self._tilts.extreme_shares(gain, bias, -sign)
            return bool(
                self._settled_up_to.item(rank) + self._open_total(free.astype(np.int64), tilted, -sign) >= needed
            )

        return bisect.bisect_left(range(len(self._gains) - 1), True, key=is_reached)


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
        self._levels, self._key = levels, level_report * len(levels) + level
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

    def extreme_shares(self, gain: int, bias: Fraction, sign: int) -> Ratios:
        """Each report's greatest (sign 1) or least (-1) share of the values up to `gain`."""
        level = np.searchsorted(self._levels, gain, side="right")
        cut = np.searchsorted(self._key, self.report * len(self._levels) + level)
        before, factor = self._weight_before, bias**sign
        below = times(before[cut] - before[self._start], factor.numerator)
        return Ratios(below, plus(below, times(before[self._end] - before[cut], factor.denominator)))

    def _totals(self, cut: Indices, low_factor: int, high_factor: int) -> tuple[Exact, Exact]:
        """Each report's total gain and weight, with one factor on the odds below its cut and another on the rest."""

        def tilted(before: Exact) -> Exact:
            below, rest = before[cut] - before[self._start], before[self._end] - before[cut]
            return plus(times(below, low_factor), times(rest, high_factor))

        return tilted(self._gain_before), tilted(self._weight_before)

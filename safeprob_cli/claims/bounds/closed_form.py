"""A side's totals at any `bias` from one sort, where each report says on which side its cases are.

Then the side's denominator is fixed, and the extreme of a total is a sum over reports.
"""

from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.credal.tilt import Tilts
from safeprob_cli.limits.credal import MAX_EXACT_TILTED_REPORTS
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement
from safeprob_cli.numerics.indexing import distinct, marks, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, indicator, summable, sums, times, total


def has_fixed_sides(table: CellTable, lowered: LinearStatement) -> bool:
    """Whether the reports fix both denominators, and no gap matters to both sides."""
    if any(table.varies(side.denominator[ANY_TASK]).any() for side in lowered.averages):
        return False
    matters = [table.varies(side.numerator[ANY_TASK]) for side in lowered.averages]
    return len(matters) == 1 or not (matters[0] & matters[1]).any()


class OpenReports:
    """The reports of one such side, split into those that settle its numerator and those that leave it open."""

    def __init__(self, table: CellTable, side: LinearRatio, odds: Exact, kept: Mask) -> None:
        """`odds` are 0 at the cells that `bias` leaves free. Only the cells in `kept` can have mass."""
        gain, report = side.numerator[ANY_TASK], table.cell_report
        self.size = table.fixed_total(side.denominator[ANY_TASK])
        is_open = table.open_reports(gain)[report]
        settled = table.starts_report & ~is_open & (side.denominator[ANY_TASK] > 0)
        self._settled_gain, self._settled_weight = gain[settled], table.weight[report[settled]]

        cells = np.flatnonzero(is_open & kept)
        reports, place = distinct(report[cells])
        gain, is_free = gain[cells], odds[cells] == 0
        self._weight = table.weight[reports]
        self._free_report, self._free_least, self._free_most = _ends_by_report(place[is_free], gain[is_free])
        self._tilts = Tilts(place[~is_free], gain[~is_free], odds[cells][~is_free])
        is_rounded = table.baseline is not None and not table.baseline.exact
        self.exact = not is_rounded and len(self._tilts.report) <= MAX_EXACT_TILTED_REPORTS

    @cached_property
    def settled_total(self) -> int:
        """Of the numerator, over the reports that settle it."""
        return total(times(self._settled_weight, self._settled_gain))

    def extreme_total(self, bias: Fraction, sign: int) -> Fraction:
        """The greatest (sign 1) or least (-1) total of the numerator over the open reports."""
        free = self._free_most if sign > 0 else self._free_least
        return self._open_total(free, self._tilts.extreme_means(bias, sign), sign)

    def extreme_weight_up_to(self, gain: int, bias: Fraction, sign: int) -> Fraction:
        """The greatest (sign 1) or least (-1) weight of all the side's cases whose numerator is at most `gain`."""
        gains, weight_before = self._settled_in_order
        free = indicator((self._free_least if sign > 0 else self._free_most) <= gain)
        settled: int = weight_before.item(np.searchsorted(gains, gain, side="right"))
        return settled + self._open_total(free, self._tilts.extreme_shares(gain, bias, sign), sign)

    @cached_property
    def _settled_in_order(self) -> tuple[Exact, Exact]:
        gains, rank = distinct(self._settled_gain)
        return gains, np.append(0, np.cumsum(summable(sums(self._settled_weight, rank, len(gains)))))

    def _open_total(self, free: Exact, tilted: Ratios, sign: int) -> Fraction:
        """The weighted sum of each open report's extreme. A free cell takes its whole report if it beats the tilt."""
        reports, best = len(self._weight), tilted
        if len(self._free_report):
            best, tilted = Ratios(free).placed(self._free_report, reports), tilted.placed(self._tilts.report, reports)
            has_free, has_tilt = marks(self._free_report, reports), marks(self._tilts.report, reports)
            if has_tilt.any():
                best = best.where(has_free & ((sign * (best - tilted).num > 0) | ~has_tilt), tilted)
        return (best if len(self._tilts.report) <= MAX_EXACT_TILTED_REPORTS else best.rounded()).dot(self._weight)


def _ends_by_report(report: Indices, gain: Exact) -> tuple[Indices, Exact, Exact]:
    """The reports that have a cell, with the least and the greatest gain in each."""
    starts = np.flatnonzero(starts_run(report))
    if not len(starts):
        return starts, gain, gain
    return report[starts], np.minimum.reduceat(gain, starts), np.maximum.reduceat(gain, starts)

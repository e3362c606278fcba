"""Observed reports and an unknown marginal: each report spreads its own count over its outcomes."""

from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.numerics.indexing import distinct, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Ratios, filled, plus, sums, times, total

MAX_EXACT_BIASED_REPORTS = 100
"""Under `bias` each report has its own denominator. Past this many, shares are rounded to `_GRAIN`."""
_GRAIN = 2**120


class ObservedCountsEngine:
    """Under `bias`, a cell with odds w > 0 is *bound*: in its report it has mass between t * w and bias * t * w,
    for some t. The other cells are free."""

    closed_form = spreads_counts = True
    chooses_by_outcome = False

    def __init__(self, cell_report: Indices, counts: Exact, odds: Exact | None = None, bias: Fraction = Fraction(1)):
        self.block = report = cell_report
        self.counts, self.total, self.bias = counts, total(counts), bias
        self.possible = counts[report] > 0
        weight = 0 * report if odds is None else odds
        bound = (weight > 0) & self.possible
        bound &= np.bincount(report[bound], minlength=len(counts))[report] > 1
        self.bound, self.free = np.flatnonzero(bound), np.flatnonzero(self.possible & ~bound)
        self.weight = weight[self.bound]
        self.exact = bool(starts_run(report[self.bound]).sum() <= MAX_EXACT_BIASED_REPORTS)
        self.cost = 10_000 + len(report) + 50 * len(self.bound)

    def _share(self, part: Exact, whole: Exact) -> Ratios:
        return Ratios(part, whole) if self.exact else Ratios(times(part, _GRAIN) // whole, _GRAIN)

    def maximize(self, gains: Exact) -> Ratios:
        best = self._best_free_cells(gains)
        count = len(self.counts)
        if not len(self.bound):
            return Ratios(times(marks(best, len(gains)), self.counts[self.block]), self.total)
        report = self.block[self.bound]
        tilted, gain, size = self._tilt(gains[self.bound], report)
        bound_wins = size > 0
        bound_wins[self.block[best]] &= gain[self.block[best]] >= times(gains[best], size[self.block[best]])
        part = times(marks(best, len(gains)) & ~bound_wins[self.block], 1).astype(tilted.dtype)
        part[self.bound] = np.where(bound_wins[report], tilted, 0)
        used = np.flatnonzero(part)
        share = self._share(part[used], np.where(bound_wins, size, filled(count, 1))[self.block[used]])
        place = np.full(len(gains), -1)
        place[used] = np.arange(len(used))
        return (share * Ratios(self.counts[self.block[used]], self.total)).lookup(place)

    def _best_free_cells(self, gains: Exact) -> Indices:
        """The first of the greatest in each report that has any."""
        report, gain = self.block[self.free], gains[self.free]
        if not len(report):
            return report
        first = starts_run(report)
        best = np.flatnonzero(gain == np.maximum.reduceat(gain, np.flatnonzero(first))[np.cumsum(first) - 1])
        return self.free[best[starts_run(report[best])]]

    def _tilt(self, gains: Exact, report: Indices) -> tuple[Exact, Exact, Exact]:
        """The bound cells' weights that make each report's mean gain greatest, and its total gain and weight.

        Cells above the mean get the factor `bias`. This is Dinkelbach's iteration in all reports at once.
        """
        levels, rank = distinct(gains)
        level_report, level, cell_level = pairs(report, rank)
        gain, weight = levels[level], sums(self.weight, cell_level, len(level))
        factors = filled(2, max(self.bias.numerator, self.bias.denominator))
        factors[0] = self.bias.denominator
        raised = np.zeros(len(level), dtype=np.int64)
        while True:
            tilted = times(weight, factors[raised])
            size, earned = (sums(part, level_report, len(self.counts)) for part in (tilted, times(tilted, gain)))
            above = (times(gain, size[level_report]) > earned[level_report]).astype(np.int64)
            if (above == raised).all():
                return times(self.weight, factors[raised[cell_level]]), earned, size
            raised = above

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> Bounds | None:
        """A group of whole reports has a fixed mass, so each report takes its own extreme."""
        report_group = group[starts_run(self.block)]
        if asked is not None or (report_group[self.block] != group).any():
            return None
        cells = np.concatenate([self.free, self.bound])
        report, entry_value, entry = pairs(self.block[cells], value[cells])
        count, reports = len(report), len(self.counts)
        free_here = np.bincount(entry[: len(self.free)], minlength=count)
        free_else = np.bincount(self.block[self.free], minlength=reports)[report] - free_here
        here = sums(self.weight, entry[len(self.free) :], count)
        rest = sums(here, report, reports)[report] - here
        lower = self._part(here, rest, 1 / self.bias, free_else > 0, (free_else == 0) & (rest == 0))
        upper = self._part(here, rest, self.bias, 0 * here > 0, (free_here > 0) | (rest == 0))
        kept = np.flatnonzero(report_group[report] >= 0)
        row_group, row_value, row = pairs(report_group[report[kept]], entry_value[kept])
        mass = sums(self.counts, report_group + 1, int(report_group.max()) + 2)[row_group + 1]
        per_mass = Ratios(filled(len(mass), 1), mass)
        ends = ((share[kept] * self.counts[report[kept]]).sums(row, len(mass)) * per_mass for share in (lower, upper))
        return Bounds(row_group, row_value, *ends).possible()

    def _part(self, here: Exact, rest: Exact, factor: Fraction, nothing: Exact, everything: Exact) -> Ratios:
        """The share of weight `here`, tilted by a factor, against `rest`; or else 0 or 1."""
        if not len(self.bound):
            return Ratios(everything.astype(np.int64))
        part = times(np.where(nothing, 0, here), factor.numerator)
        whole = plus(part, times(rest, factor.denominator))
        return self._share(np.where(everything, 1, part), np.where(everything | (part == 0), 1, whole))

"""Observed reports and an unknown marginal: each report spreads its own count over its outcomes."""

from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.choices import first_of_greatest
from safeprob_cli.credal.engines.protocol import Bounds, Engine
from safeprob_cli.credal.tilt import Tilts, tilted_share
from safeprob_cli.limits.credal import MAX_EXACT_TILTED_REPORTS, closed_form_cost
from safeprob_cli.numerics.indexing import marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, filled, sums, times, total

_STEPS_A_BOUND_CELL = 50
"""A tilt takes a sort and a few rounds of exact sums."""


class ObservedCountsEngine(Engine):
    """Under `bias`, the cells with positive odds are bound, as `credal.tilt` says. The others are free."""

    closed_form = spreads_counts = True

    def __init__(self, cell_report: Indices, counts: Exact, odds: Exact | None = None, bias: Fraction = Fraction(1)):
        self.block = report = cell_report
        self.counts, self.total, self.bias = counts, total(counts), bias
        self._possible = counts[report] > 0
        if odds is None:
            odds = np.zeros_like(report)
        has_odds = (odds > 0) & self.possible
        is_tilted = np.bincount(report[has_odds], minlength=len(counts)) > 1  # Odds need two cells to hold between.
        is_bound = has_odds & is_tilted[report]
        self.bound, self.free = np.flatnonzero(is_bound), np.flatnonzero(self.possible & ~is_bound)
        self.weight = odds[self.bound]
        self.exact = bool(is_tilted.sum() <= MAX_EXACT_TILTED_REPORTS)
        self.cost = closed_form_cost(len(report)) + _STEPS_A_BOUND_CELL * len(self.bound)

    @property
    def possible(self) -> Mask:
        return self._possible

    def _share(self, part: Exact, whole: Exact) -> Ratios:
        share = Ratios(part, whole)
        return share if self.exact else share.rounded()

    def maximize(self, gains: Exact) -> Ratios:
        """Each report gives its count to its best free cell or to its best tilt, whichever gains more."""
        best = self.free[first_of_greatest(gains[self.free], self.block[self.free], len(self.counts))]
        is_best = marks(best, len(gains))
        if not len(self.bound):
            return Ratios(times(is_best, self.counts[self.block]), self.total)

        bound_report, best_report = self.block[self.bound], self.block[best]
        tilted = Tilts(bound_report, gains[self.bound], self.weight).tilted_odds(self.bias)
        gain, size = (sums(part, bound_report, len(self.counts)) for part in (times(tilted, gains[self.bound]), tilted))
        tilt_wins = size > 0
        tilt_wins[best_report] &= gain[best_report] >= times(gains[best], size[best_report])

        part = np.zeros(len(gains), dtype=tilted.dtype)
        part[is_best & ~tilt_wins[self.block]] = 1
        part[self.bound] = np.where(tilt_wins[bound_report], tilted, 0)
        whole = np.where(tilt_wins, size, 1)
        used = np.flatnonzero(part)
        report = self.block[used]
        mass = self._share(part[used], whole[report]) * Ratios(self.counts[report], self.total)
        return mass.placed(used, len(gains))

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> Bounds | None:
        """A group of whole reports has a fixed mass, so each report takes its own extreme."""
        report_group = group[starts_run(self.block)]
        if asked is not None or (report_group[self.block] != group).any():
            return None
        report, entry_value, lower, upper = self._shares_of_values(value)
        kept = np.flatnonzero(report_group[report] >= 0)
        row_group, row_value, row = pairs(report_group[report[kept]], entry_value[kept])
        grouped = report_group >= 0
        group_count = sums(self.counts[grouped], report_group[grouped], int(report_group.max()) + 1)
        per_count = Ratios(filled(len(row_group), 1), group_count[row_group])

        def in_groups(share: Ratios) -> Ratios:
            return (share[kept] * self.counts[report[kept]]).sums(row, len(row_group)) * per_count

        return Bounds(row_group, row_value, in_groups(lower), in_groups(upper)).possible()

    def _shares_of_values(self, value: Indices) -> tuple[Indices, Indices, Ratios, Ratios]:
        """Each report with each value that it can hide, and the least and the greatest share of that value in it."""
        cells = np.concatenate([self.free, self.bound])
        report, entry_value, entry = pairs(self.block[cells], value[cells])
        free_entry, bound_entry = entry[: len(self.free)], entry[len(self.free) :]
        free_here = np.bincount(free_entry, minlength=len(report))
        free_elsewhere = np.bincount(self.block[self.free], minlength=len(self.counts))[report] - free_here
        here = sums(self.weight, bound_entry, len(report))
        elsewhere = sums(here, report, len(self.counts))[report] - here

        can_lose_all = free_elsewhere > 0
        must_take_all = ~can_lose_all & (elsewhere == 0)
        can_take_all = (free_here > 0) | (elsewhere == 0)
        lower = self._tilted_share(np.where(can_lose_all, 0, here), elsewhere, 1 / self.bias, must_take_all)
        upper = self._tilted_share(here, elsewhere, self.bias, can_take_all)
        return report, entry_value, lower, upper

    def _tilted_share(self, here: Exact, elsewhere: Exact, factor: Fraction, takes_all: Mask) -> Ratios:
        """The share of the weight `here`, multiplied by a factor, against that `elsewhere`; 1 where it `takes_all`."""
        if not len(self.bound):
            return Ratios(takes_all.astype(np.int64))
        share = tilted_share(here, elsewhere, factor)
        return self._share(np.where(takes_all, 1, share.num), np.where(takes_all | (share.num == 0), 1, share.den))

"""A cell table in floats, with the reports whose filling matters set apart: its gaps.

A *function* is one array: a value for each report, which counts where the report is no gap, and then one for each
cell of the gaps. A *filling* gives each cell of the gaps its share of its report.
"""

from functools import cached_property

import numpy as np

from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.sampling.design import SimpleSample
from safeprob_cli.numerics.indexing import spans
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, sums


class Gaps:
    def __init__(
        self, table: CellTable, sample: SimpleSample, is_gap: Mask, odds: Exact | None, kept: Mask | None
    ) -> None:
        """`odds` are 0 at the cells that `bias` leaves free. Only the cells in `kept` can have mass."""
        self.table, self.sample = table, sample
        self.reports = np.flatnonzero(is_gap & (sample.weight > 0))
        self.weight = sample.weight[self.reports]
        first_cell, self._sizes = np.flatnonzero(table.starts_report), table.sizes[self.reports]
        self.cells = spans(first_cell[self.reports], self._sizes)
        self.starts = np.cumsum(self._sizes) - self._sizes
        self.slot_cell = np.concatenate([first_cell, self.cells])
        """The cell of the table at each place of a function."""
        self.settled_weight = sample.weight.copy()
        self.settled_weight[self.reports] = 0

        self.kept = np.ones(len(self.cells), dtype=np.bool_) if kept is None else kept[self.cells]
        self.odds = np.zeros(len(self.cells)) if odds is None else self.shares(odds[self.cells])
        self.is_bound = self.odds > 0
        self.is_free = self.kept & ~self.is_bound

    @cached_property
    def gap_of_cell(self) -> Indices:
        return np.repeat(np.arange(len(self.reports)), self._sizes)

    def function(self, values: Exact, scale: int = 1) -> Floats:
        """From a value at each cell of the table, over `scale`."""
        return Ratios(values[self.slot_cell], scale).floats()

    def in_gaps(self, function: Floats) -> Floats:
        return function[self.table.reports :]

    def total(self, values: Floats) -> Floats:
        """Of each gap, from a value at each of its cells."""
        return np.add.reduceat(values, self.starts)

    def greatest(self, values: Floats, among: Mask) -> Floats:
        """Likewise; minus infinity for a gap that has none of these cells."""
        return np.maximum.reduceat(np.where(among, values, -np.inf), self.starts)

    def at_cells(self, values: Floats) -> Floats:
        """Each gap's value, at all of its cells."""
        return np.repeat(values, self._sizes)

    def by_report(self, function: Floats, filling: Floats) -> Floats:
        """The function's mean in each report."""
        means = function[: self.table.reports].copy()
        means[self.reports] = self.total(filling * self.in_gaps(function))
        return means

    def weighted_sum(self, function: Floats, filling: Floats) -> float:
        settled = self.settled_weight @ function[: self.table.reports]
        return float(settled + self.weight @ self.total(filling * self.in_gaps(function)))

    def shares(self, odds: Exact) -> Floats:
        """Each cell's share of its gap, from whole numbers at the gaps' cells."""
        whole = np.maximum(sums(odds, self.gap_of_cell, len(self.reports)), 1)
        return Ratios(odds, np.repeat(whole, self._sizes)).floats()

    def best_filling(self, gain: Floats, bias: float) -> Floats:
        """The filling under which a function is greatest. A free cell takes its whole gap if it beats the tilt."""
        gain = self.in_gaps(gain)
        best_free = self.greatest(gain, self.is_free)
        part = (self.is_free & (gain == self.at_cells(best_free))).astype(np.float64)
        if self.is_bound.any():
            tilted, mean = self._best_tilt(gain, bias)
            part = np.where(self.at_cells(mean) >= self.at_cells(best_free), tilted, part)
        return np.asarray(part / self.at_cells(self.total(part)))

    def _best_tilt(self, gain: Floats, bias: float) -> tuple[Floats, Floats]:
        """The odds with those of the cells below their gap's mean divided by the bias, and the means that result."""
        tilted = self.odds.copy()
        can_fall = self.is_bound & (gain < self.at_cells(self.greatest(gain, self.is_bound))) & (bias > 1)
        while True:
            size = self.total(tilted)
            mean = np.divide(self.total(tilted * gain), size, out=np.full(len(size), -np.inf), where=size > 0)
            falls = np.flatnonzero(can_fall & (gain < self.at_cells(mean)))
            if not len(falls):
                return tilted, mean
            tilted[falls] /= bias
            can_fall[falls] = False

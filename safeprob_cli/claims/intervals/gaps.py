"""A cell table in floats, with the reports whose completion matters set apart: its gaps.

A *function* is one array: a value for each report, which counts where the report is no gap, and then one for each
cell of the gaps. A *completion* gives each cell of the gaps its share of its report.
"""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.estimands.side import Side
from safeprob_cli.claims.intervals.limit import Average
from safeprob_cli.credal.tilt import Tilts
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_MAGNITUDE
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import spans
from safeprob_cli.numerics.memory import Memory
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, as_float, quotients, sums

_FAR = 1000
"""An infinite end is put at this multiple of the finite values' size. The exact bounds say whether it is reached."""


class Gaps:
    def __init__(self, claim: LoweredClaim, is_gap: Mask) -> None:
        self.table, self.design = table, design = claim.table, claim.table.design
        self.reports = np.flatnonzero(is_gap & (design.weight > 0))
        self.weight = design.weight[self.reports]
        first_cell, self._sizes = np.flatnonzero(table.starts_report), table.sizes[self.reports]
        self.cells = spans(first_cell[self.reports], self._sizes)
        self.starts = np.cumsum(self._sizes) - self._sizes
        self.slot_cell = np.concatenate([first_cell, self.cells])
        """The cell of the table at each place of a function."""
        self.settled_weight = design.weight.copy()
        self.settled_weight[self.reports] = 0

        self.kept = claim.kept[self.cells]
        odds = claim.odds[self.cells]
        self.odds = Ratios(odds, self.at_cells(np.maximum(sums(odds, self.gap_of_cell, len(self.reports)), 1))).floats()
        """Each cell's share of its gap's bound cells, under the baseline."""
        self.is_bound = self.odds > 0
        self.is_free = self.kept & ~self.is_bound
        self._sorted: tuple[Floats, Tilts] | None = None
        self._averages = Memory(4)  # A search over `bias` asks for the same sides at each step.

    @cached_property
    def gap_of_cell(self) -> Indices:
        return np.repeat(np.arange(len(self.reports)), self._sizes)

    def average(self, side: Side) -> Average:
        return self._averages(side, lambda: self._in_floats(side))

    def _in_floats(self, side: Side) -> Average:
        """A side's ratio in floats. Raises UndecidedError where they cannot hold its values."""
        numerator, denominator = (gains[ANY_TASK] for gains in side.ratio.functions)
        least, most, span = as_float(side.end(-1)), as_float(side.end(1)), side.span
        too_large = max(-least, most) > MAX_MAGNITUDE and not side.quantity.has_open_end
        if too_large or (span and not Fraction(1 / MAX_MAGNITUDE) < span < MAX_MAGNITUDE):
            sizes = f"{1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}"
            raise UndecidedError(f"confidence limits take values between {sizes} in size")
        scale = int(denominator.max()) or 1
        top, bottom = (Ratios(values[self.slot_cell], scale).floats() for values in (numerator, denominator))
        if math.isinf(most - least):
            top = np.clip(top, -_FAR * float(span), _FAR * float(span))
        return Average(top, bottom, least, most, is_share=side.is_share)

    def in_gaps(self, function: Floats) -> Floats:
        """The function's values at the cells of the gaps."""
        return function[self.table.reports :]

    def total(self, values: Floats) -> Floats:
        """Of each gap, from a value at each of its cells."""
        return np.add.reduceat(values, self.starts)

    def greatest(self, values: Floats, among: Mask | bool = True) -> Floats:
        """Each gap's greatest value among some of its cells; minus infinity for a gap that has none of them."""
        return np.maximum.reduceat(np.where(among, values, -np.inf), self.starts)

    def at_cells(self, values: Exact) -> Exact:
        """Each gap's value, at all of its cells."""
        return np.repeat(values, self._sizes)

    def varies(self, function: Floats) -> bool:
        """Whether the function takes two values in some gap."""
        values = self.in_gaps(function)
        return bool((values != self.at_cells(values[self.starts])).any())

    def by_report(self, function: Floats, completion: Floats) -> Floats:
        """The function's mean in each report."""
        means = function[: self.table.reports].copy()
        means[self.reports] = self.total(completion * self.in_gaps(function))
        return means

    def weighted_sum(self, function: Floats, completion: Floats) -> float:
        """The function's total over all cases."""
        settled = self.settled_weight @ function[: self.table.reports]
        return float(settled + self.weight @ self.total(completion * self.in_gaps(function)))

    def best_completion(self, gain: Floats, bias: float) -> Floats:
        """The completion under which a function is greatest. A free cell takes its whole gap if it beats the tilt."""
        gain, tilted = self.in_gaps(gain), self.odds.copy()
        if bias > 1 and self.is_bound.any():
            tilted[self.is_bound] = self._tilts(gain[self.is_bound]).tilted_odds(Fraction(bias))
        if self.is_free.any():
            size, best_free = self.total(tilted), self.greatest(gain, self.is_free)
            tilt_wins = (size > 0) & (quotients(self.total(tilted * gain), size) >= best_free)
            tilted = np.where(self.at_cells(tilt_wins), tilted, self.is_free & (gain == self.at_cells(best_free)))
        return np.asarray(tilted / self.at_cells(self.total(tilted)))

    def _tilts(self, gain: Floats) -> Tilts:
        """The latest sort is kept, as a search over `bias` asks for the same gain again."""
        if self._sorted is None or not np.array_equal(self._sorted[0], gain):
            self._sorted = gain, Tilts(self.gap_of_cell[self.is_bound], gain, self.odds[self.is_bound])
        return self._sorted[1]

"""The sampling error of a baseline, which the same cases estimate as those whose gaps it fills.

A gap's *donors* are the complete cases from which its odds are estimated.
"""

from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.baselines.baseline import Baseline
from safeprob_cli.claims.intervals.gaps import Gaps
from safeprob_cli.numerics.indexing import float_sums, starts_run
from safeprob_cli.numerics.ratios import Floats, quotients

_LONE_DONOR = 1.5
"""An effective number of donors below this shows nothing of their spread."""


class Imputed(NamedTuple):
    """What estimating the baseline does to the total of a function, while each cell keeps its tilt."""

    influence: Floats
    """Of a unit of weight in each report."""
    extra_case: float
    """The most that one more complete case adds through the gaps that it helps to fill."""
    finite_sample_bias: float


class ImputationError:
    def __init__(self, gaps: Gaps, baseline: Baseline) -> None:
        self._gaps, self._baseline = gaps, baseline
        self._stratum, self._strata = baseline.stratum[gaps.cells], int(baseline.stratum.max()) + 1
        self._starts_stratum = starts_run(self._stratum)
        self._starts_stratum[gaps.starts] = True
        self._stratum_of_report = baseline.stratum[gaps.slot_cell[: gaps.table.reports]]
        self.is_donor = baseline.informs & (gaps.design.weight > 0)

        def of_donors(amount: Floats) -> Floats:
            by_stratum = float_sums(amount * self.is_donor, self._stratum_of_report, self._strata)
            return gaps.total(by_stratum[self._stratum] * self._starts_stratum)

        self._donor_weight = of_donors(gaps.design.weight)
        self._donors = quotients(self._donor_weight**2, of_donors(gaps.design.squared_weight))
        """Kish's effective number of each gap's donors."""

    def carried(self, counts: Floats, completion: Floats) -> Floats:
        """For each report, the total of a function over the gaps that a unit of its weight fills."""
        gaps = self._gaps
        return self._to_donors(gaps.weight * gaps.total(completion * gaps.is_bound * gaps.in_gaps(counts)))

    def influence(self, function: Floats, completion: Floats) -> Floats:
        """Of a unit of weight in each report. Deviations from a mean of n donors count sqrt(n / (n - 1)) times.

        A lone donor has no mean of its own to deviate from, so the function's overall mean, 0, stands in for it.
        """
        gaps = self._gaps
        share, deviation = self._deviations(function, completion)
        slope = share * deviation * gaps.at_cells(gaps.weight * np.sqrt(1 + 1 / np.maximum(self._donors - 1, 1)))
        slope[np.abs(deviation) <= 1e-13 * np.abs(gaps.in_gaps(function))] = 0
        is_lone = gaps.at_cells(self._donors < _LONE_DONOR)
        influence = self.carried(function, completion * is_lone)
        for stage in self._baseline.stages:
            of_parts = float_sums(slope, stage.part[gaps.cells], stage.parts)
            if np.abs(of_parts).max() > 1e-10 * np.abs(slope).max():
                influence += stage.influence(of_parts, gaps.design.weight)
        return influence

    def error(self, function: Floats, completion: Floats, bias: float, light_tails: bool) -> Imputed:
        """A tilted mean is concave in its donors' shares, so a sample's falls short, and over many strata that adds up.

        One more donor with the worst value seen, whose odds are multiplied by bias - 1, is enough to make that good in
        each stratum. In the stratum where it matters most, the limit's own extra case does so.
        """
        gaps = self._gaps
        values = gaps.in_gaps(function)
        seen = np.concatenate([function[: gaps.table.reports][gaps.settled_weight > 0], values[gaps.is_bound]])
        worst_seen = np.concatenate([function[: gaps.table.reports], np.minimum(values, seen.max())])
        allowances = self._one_more_donor(worst_seen, completion, bias - 1) if bias > 1 else np.zeros(1)
        return Imputed(
            influence=self.influence(function, completion),
            extra_case=float(self._one_more_donor(function, completion, bias).max()),
            finite_sample_bias=float(allowances.sum() - (0 if light_tails else allowances.max())),
        )

    def _deviations(self, function: Floats, completion: Floats) -> tuple[Floats, Floats]:
        """The shares of the bound cells, and how far each cell's value lies above the mean of its gap's bound ones."""
        gaps = self._gaps
        values, share = gaps.in_gaps(function), completion * gaps.is_bound
        return share, values - gaps.at_cells(quotients(gaps.total(share * values), gaps.total(share)))

    def _to_donors(self, of_gap: Floats) -> Floats:
        """An amount for each gap, shared among its donors by their weight."""
        each = self._gaps.at_cells(quotients(of_gap, self._donor_weight)) * self._starts_stratum
        return np.asarray(float_sums(each, self._stratum, self._strata)[self._stratum_of_report] * self.is_donor)

    def _one_more_donor(self, function: Floats, completion: Floats, odds_factor: float) -> Floats:
        """For each stratum, what one more donor adds to the total if it has the worst value, and so much of its odds.

        Its share of a gap is x / (1 + x), where x is its tilted weight over that of all the gap's donors.
        """
        gaps, baseline = self._gaps, self._baseline
        share, deviation = self._deviations(function, completion)
        bound_share = gaps.total(share)
        least_tilt = quotients(-gaps.greatest(-quotients(share, gaps.odds), gaps.is_bound), bound_share)
        at_risk = 1 if baseline.at_risk is None else baseline.at_risk[gaps.cells[gaps.starts]]
        odds = gaps.at_cells(odds_factor * least_tilt / np.maximum(self._donors * at_risk, 1))
        if baseline.shift is not None:
            shift = baseline.shift[gaps.cells]
            odds = odds * shift * gaps.at_cells(gaps.total(gaps.odds / shift))
        added = gaps.at_cells(gaps.weight * bound_share) * odds / (1 + odds) * np.maximum(deviation, 0)
        if baseline.ending_last is not None:
            added += self._outliving(function, share, odds_factor, baseline.ending_last)
        is_worst = np.flatnonzero(added == gaps.at_cells(gaps.greatest(added)))
        worst = is_worst[starts_run(gaps.gap_of_cell[is_worst])]
        return float_sums(added[worst], self._stratum[worst])

    def _outliving(self, function: Floats, share: Floats, odds_factor: float, ending_last: Floats) -> Floats:
        """What one more donor adds at each gap's last cell, if it outlives all others.

        A survival curve drops to 0 where its last case ends, however many were censored before. That donor would
        share the drop with the few cases that end there.
        """
        gaps, place = self._gaps, np.arange(len(share), dtype=np.float64)
        top = gaps.greatest(place).astype(np.int64)
        last = np.maximum(gaps.greatest(place, gaps.is_bound), gaps.starts).astype(np.int64)
        values, added = gaps.in_gaps(function), np.zeros(len(share))
        taken = odds_factor / (odds_factor + np.maximum(self._donors, 1) * ending_last[gaps.cells[top]])
        added[top] = gaps.weight * share[last] * taken * np.maximum(values[top] - values[last], 0)
        return added

"""Weights, clusters and strata: the usual variance for units drawn with replacement (Wolter 2007, chapter 2)."""

import numpy as np

from safeprob_cli.claims.design.simple import Design, Domain
from safeprob_cli.model.cases import Cases, Replicates
from safeprob_cli.numerics.indexing import first_of, float_sums, marks, pairs
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios, quotients

MARKEDLY_FEWER = 0.75
"""Weights count as unequal where the effective number of units is below this share of their number."""
_MANY_UNITS = 100
"""Below this effective number, unequal units also cost degrees of freedom."""


class ComplexDesign(Design):
    """An entry is a report within a cluster, or else within a stratum."""

    is_complex = True

    def __init__(self, cases: Cases, report_of_row: Indices, reports: int) -> None:
        design = cases.design
        assert design is not None
        weight, size = Ratios(cases.weight, cases.scale).floats(), Ratios(cases.size).floats()
        self.cases = float_sums(size, report_of_row, reports)
        self.weight = float_sums(weight, report_of_row, reports)
        self.squared_weight = float_sums(design.squared_weight, report_of_row, reports)

        self.is_clustered = design.cluster is not None
        group_of_row = design.stratum if design.cluster is None else design.cluster
        self._group, self._report, entry = pairs(group_of_row, report_of_row)
        self._entry_weight, self._entry_cases = float_sums(weight, entry), float_sums(size, entry)
        self._entry_squares = float_sums(design.squared_weight, entry)
        self._entry_stratum = design.stratum[first_of(entry, len(self._group))]
        self._group_stratum = np.zeros(int(self._group[-1]) + 1, dtype=np.int64)
        self._group_stratum[self._group] = self._entry_stratum
        self._drawn = design.units.astype(np.float64)

    def covariance(self, influence: Floats) -> Floats:
        """The sum over strata of n / (n - 1) times the products of their n units' totals, centred on their mean.

        A stratum with one unit is centred on the grand mean, which is 0 for an influence. That errs wide.
        """
        factor = self._drawn / np.maximum(self._drawn - 1, 1)
        at_entries = influence[:, self._report]
        totals = np.array([float_sums(row * self._entry_weight, self._group) for row in at_entries])
        if self.is_clustered:
            squares = (totals * factor[self._group_stratum]) @ totals.T
            totals = np.array([float_sums(row, self._group_stratum, len(factor)) for row in totals])
        else:
            squares = (at_entries * self._entry_squares * factor[self._entry_stratum]) @ at_entries.T
        return np.asarray(squares - quotients(totals, self._drawn[: totals.shape[1]] - 1) @ totals.T)

    def units_in(self, reports: Mask) -> float:
        return float(self._units_by_stratum(reports).sum())

    def carrying_units(self, carried: Floats) -> float:
        if not self.is_clustered:
            return super().carrying_units(carried)
        squares = float_sums(self._entry_weight * carried[self._report], self._group) ** 2
        return float(squares.sum() ** 2 / (squares @ squares))

    def domain(self, reports: Mask) -> Domain:
        weight = float(self.weight @ reports)
        typical_weight = float(self.squared_weight @ reports) / weight
        effective_units = weight / typical_weight
        if self.is_clustered:
            cluster_weight = float_sums(self._entry_weight * reports[self._report], self._group)
            effective_units = weight**2 / float(cluster_weight @ cluster_weight)

        # A unit without a case of the domain stays in the variance, but gives no degree of freedom.
        present = self._units_by_stratum(reports)
        units, drawn = float(present.sum()), float(self._drawn.sum())
        freedom = min(float(np.minimum(present, self._drawn - 1).sum()), units - 1)
        inflation = 1.0
        if 1 < effective_units < min(MARKEDLY_FEWER * drawn, _MANY_UNITS):
            freedom = min(freedom, effective_units - 1)
            inflation = effective_units / (effective_units - 1) * (drawn - 1) / drawn
        return Domain(
            reports=reports,
            cases=float(self.cases @ reports),
            weight=weight,
            typical_weight=typical_weight,
            units=units,
            effective_units=effective_units,
            degrees_of_freedom=freedom,
            inflation=inflation,
        )

    def _units_by_stratum(self, reports: Mask) -> Floats:
        inside = reports[self._report]
        if not self.is_clustered:
            return float_sums(self._entry_cases * inside, self._entry_stratum, len(self._drawn))
        present = marks(self._group[inside], len(self._group_stratum))
        return float_sums(present.astype(np.float64), self._group_stratum, len(self._drawn))


class ReplicateDesign(ComplexDesign):
    """The variance from a survey's replicate weights, which stand for its clusters and strata."""

    def __init__(self, cases: Cases, replicates: Replicates, report_of_row: Indices, reports: int) -> None:
        super().__init__(cases, report_of_row, reports)
        self._scale = replicates.scale
        self._weights = np.column_stack([float_sums(own, report_of_row, reports) for own in replicates.weights.T])

    def covariance(self, influence: Floats) -> Floats:
        """scale * sum over replicates of the products of the estimates' departures from the full sample's.

        A departure is the linear one over the growth of the weight of the cases that move the estimate. For a mean
        that is exactly its departure.
        """
        moves_it = (influence != 0).astype(np.float64)
        weight, replicated = (moves_it @ self.weight)[:, None], moves_it @ self._weights
        linear = influence @ self._weights - (influence @ self.weight)[:, None]
        departures = linear * np.divide(weight, replicated, out=np.ones(linear.shape), where=replicated > 0)
        return np.asarray(self._scale * departures @ departures.T)

    def domain(self, reports: Mask) -> Domain:
        domain = super().domain(reports)
        return domain._replace(degrees_of_freedom=min(domain.degrees_of_freedom, self._weights.shape[1] - 1))

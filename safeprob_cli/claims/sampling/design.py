"""How the cases behind each report were drawn, and the variance that this gives a total.

The variance is the usual one for units drawn with replacement within strata (Wolter 2007, chapter 2).
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.model.cases import Cases
from safeprob_cli.numerics.indexing import first_of, float_sums, marks, pairs
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios

MARKEDLY_FEWER = 0.75
"""Weights count as unequal where the effective number of units is below this share of their number."""
_MANY_UNITS = 100
"""Below this effective number, unequal units also cost degrees of freedom."""


class Domain(NamedTuple):
    """The part of the sample that a bound rests on. A unit is a cluster, or else a case."""

    cases: float
    weight: float
    typical_weight: float
    """The mean weight of a case that is picked in proportion to its weight."""
    units: float
    effective_units: float
    """Kish's effective number, which is less where their weights differ."""
    degrees_of_freedom: float
    inflation: float = 1.0
    """Of the variance, which is understated where a few units carry most of the weight."""

    @property
    def effective_cases(self) -> float:
        """Kish's effective number."""
        return self.weight / self.typical_weight


class SimpleSample:
    """Independent cases of equal weight. Each array has an entry for each report."""

    is_complex = False
    is_clustered = False

    def __init__(self, cases: Floats) -> None:
        self.cases = self.weight = self.squared_weight = cases

    @cached_property
    def typical_weight(self) -> Floats:
        """The mean weight of a case that is picked in proportion to its weight."""
        return np.divide(self.squared_weight, self.weight, out=np.zeros(len(self.weight)), where=self.weight > 0)

    def covariance(self, influence: Floats) -> Floats:
        """Of some estimates. Each has a row, which says how far a unit of weight in each report moves it."""
        return np.asarray((influence * self.squared_weight) @ influence.T)

    def third_moment(self, influence: Floats) -> float:
        """Of an estimate, if its cases were independent."""
        return float((self.cases * influence * influence) @ influence)

    def units_in(self, reports: Mask) -> float:
        """How many units have a case in one of these reports."""
        return float(self.cases @ reports)

    def carrying_units(self, carried: Floats) -> float:
        """Satterthwaite's number of units behind a variance, if each report's cases count so many times."""
        squares = carried * carried
        return float((self.cases @ squares) ** 2 / (self.cases @ squares**2))

    def domain(self, reports: Mask) -> Domain:
        cases = self.units_in(reports)
        return Domain(cases, cases, 1.0, cases, cases, cases - 1)


class ComplexSample(SimpleSample):
    """Cases with weights, clusters or strata. An entry is a report within a cluster, or else within a stratum."""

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
        factor = self._drawn / (self._drawn - 1)
        at_entries = influence[:, self._report]
        totals = np.array([float_sums(row * self._entry_weight, self._group) for row in at_entries])
        if self.is_clustered:
            squares = (totals * factor[self._group_stratum]) @ totals.T
            totals = np.array([float_sums(row, self._group_stratum, len(factor)) for row in totals])
        else:
            squares = (at_entries * self._entry_squares * factor[self._entry_stratum]) @ at_entries.T
        strata = slice(totals.shape[1])
        return np.asarray(squares - (totals / (self._drawn[strata] - 1)) @ totals.T)

    def third_moment(self, influence: Floats) -> float:
        """The weights within a report are taken to be lognormal, as the sum of their cubes is not kept."""
        return float(self.cases @ (self.typical_weight * influence) ** 3)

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
        return Domain(float(self.cases @ reports), weight, typical_weight, units, effective_units, freedom, inflation)

    def _units_by_stratum(self, reports: Mask) -> Floats:
        inside = reports[self._report]
        if not self.is_clustered:
            return float_sums(self._entry_cases * inside, self._entry_stratum, len(self._drawn))
        present = marks(self._group[inside], len(self._group_stratum))
        return float_sums(present.astype(np.float64), self._group_stratum, len(self._drawn))

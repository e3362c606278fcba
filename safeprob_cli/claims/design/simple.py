"""Independent cases of equal weight, and the interface of every design. Each array has an entry for each report."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.numerics.ratios import Floats, Mask, quotients


class Domain(NamedTuple):
    """The part of the sample that a bound rests on. A unit is a cluster, or else a case."""

    reports: Mask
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
        """Kish's effective number: (sum of weights)^2 / sum of squared weights."""
        return self.weight / self.typical_weight


class Design:
    """How the cases behind each report were drawn. Subclasses add weights, clusters, strata and replicates."""

    is_complex = False
    is_clustered = False

    def __init__(self, cases: Floats) -> None:
        self.cases = self.weight = self.squared_weight = cases

    @cached_property
    def typical_weight(self) -> Floats:
        """The mean weight of a case that is picked in proportion to its weight."""
        return quotients(self.squared_weight, self.weight)

    def covariance(self, influence: Floats) -> Floats:
        """Of some estimates. Each has a row, which says how far a unit of weight in each report moves it."""
        return np.asarray((influence * self.squared_weight) @ influence.T)

    def units_in(self, reports: Mask) -> float:
        """How many units have a case in one of these reports."""
        return float(self.cases @ reports)

    def carrying_units(self, carried: Floats) -> float:
        """Satterthwaite's number of units behind a variance, if each report's cases count so many times."""
        squares = carried * carried
        return float((self.cases @ squares) ** 2 / (self.cases @ squares**2))

    def domain(self, reports: Mask) -> Domain:
        """The subgroup of the cases in these reports, with its degrees of freedom."""
        cases = self.units_in(reports)
        return Domain(
            reports=reports,
            cases=cases,
            weight=cases,
            typical_weight=1.0,
            units=cases,
            effective_units=cases,
            degrees_of_freedom=cases - 1,
        )

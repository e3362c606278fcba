"""A forecast beside the true bounds."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.numerics.indexing import find_pairs, marks, pairs
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios
from safeprob_cli.updates.forecast import Forecast

_FLOAT_ERROR = 1e-14
"""More than rounding can move a difference of two probabilities."""


class WorstRow(NamedTuple):
    gap: Fraction
    row: int
    sign: int
    """1 if the truth is above the prediction, else -1."""


class ForecastBounds(NamedTuple):
    """A row for each group that can be reported and each value that is predicted or possible, in order."""

    group: Indices
    value: Indices
    predicted: Ratios
    lower: Ratios
    upper: Ratios
    seen: Mask | None = None
    """Only in a table that leaves rows out: the groups that are known to occur."""

    @property
    def complete(self) -> bool:
        return self.seen is None

    def gaps(self) -> Floats:
        """The distance from each prediction to its further bound."""
        predicted = self.predicted.floats()
        return np.maximum(predicted - self.lower.floats(), self.upper.floats() - predicted)

    def worst(self) -> WorstRow | None:
        """The first row with the greatest gap. Floats only set aside the rows that are clearly not it."""
        if not len(self.group):
            return None
        gaps = self.gaps()
        rows = np.flatnonzero(gaps >= gaps.max() - _FLOAT_ERROR)
        below, above = self.predicted[rows] - self.lower[rows], self.upper[rows] - self.predicted[rows]
        low, high = below.argmax(), above.argmax()
        if (above.at(high), -high) > (below.at(low), -low):
            return WorstRow(above.at(high), int(rows[high]), 1)
        return WorstRow(below.at(low), int(rows[low]), -1)


def compare(forecast: Forecast, bounds: Bounds) -> ForecastBounds:
    """Lines the rows up. A value that one side lacks has probability 0 there."""
    if np.array_equal(forecast.row_group, bounds.group) and np.array_equal(forecast.row_value, bounds.value):
        return ForecastBounds(bounds.group, bounds.value, forecast.probability, bounds.lower, bounds.upper)
    shown = marks(bounds.group, forecast.groups)[forecast.row_group]
    group, value, _ = pairs(
        np.append(bounds.group, forecast.row_group[shown]), np.append(bounds.value, forecast.row_value[shown])
    )
    place = find_pairs(bounds.group, bounds.value, group, value)
    return ForecastBounds(
        group, value, forecast.at(group, value), bounds.lower.lookup(place), bounds.upper.lookup(place)
    )

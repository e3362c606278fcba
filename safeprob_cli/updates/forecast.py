"""What an update says about a task: groups of reports with one distribution each, and those beside the true bounds."""

import itertools
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.numerics.indexing import find_pairs, first_of, in_order_seen, marks, numbered, pairs, starts_of
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios

_EQUAL_DIGITS = 9
"""Inexact predictions that agree to this many decimals are equal."""
_FLOAT_ERROR = 1e-14
"""More than rounding can move a difference of two probabilities."""


class Forecast(NamedTuple):
    """A row is a group and a value with a positive probability; rows are sorted. A group may have none."""

    group: Indices
    """Of each report, numbered in the order of their first reports."""
    row_group: Indices
    row_value: Indices
    probability: Ratios
    exact: bool = True

    @property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    @property
    def predicts(self) -> Mask:
        """Whether each group has a prediction."""
        return marks(self.row_group, self.groups)

    def at(self, group: Indices, value: Indices) -> Ratios:
        """The probability of each of these values, given its group."""
        return self.probability.lookup(find_pairs(self.row_group, self.row_value, group, value))

    def merged(self, kind: Indices | None = None) -> "Forecast":
        """The same predictions, with groups that predict alike made one. With a `kind` for each, only within it."""
        keys: list[tuple[int, ...]]
        if self.exact:
            lowest = self.probability.reduced()
            keys = list(zip(self.row_value.tolist(), lowest.num.tolist(), lowest.denominators().tolist(), strict=True))
            starts = starts_of(self.row_group, self.groups).tolist()
        else:
            rounded = np.rint(self.probability.floats() * 10**_EQUAL_DIGITS)
            shown = rounded > 0
            keys = list(zip(self.row_value[shown].tolist(), rounded[shown].tolist(), strict=True))
            starts = starts_of(self.row_group[shown], self.groups).tolist()
        merged = numbered(tuple(keys[start:end]) for start, end in itertools.pairwise(starts))
        if kind is not None:
            merged = in_order_seen(pairs(merged, kind)[2])
        kept = marks(first_of(merged, int(merged.max()) + 1), self.groups)[self.row_group]
        rows = merged[self.row_group[kept]], self.row_value[kept], self.probability[kept]
        return Forecast(merged[self.group], *rows, self.exact)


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

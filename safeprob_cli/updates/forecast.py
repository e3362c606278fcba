"""What an update says about a task: groups of reports, and one distribution for each."""

import itertools
from typing import NamedTuple

import numpy as np

from safeprob_cli.numerics.indexing import find_pairs, first_of, in_order_seen, marks, numbered, pairs, starts_of
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, sums, times

_EQUAL_DIGITS = 9
"""Inexact predictions that agree to this many decimals are equal."""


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


class Formula(NamedTuple):
    """A prediction from a marginal: in each group, every entry's outcome counts with its factor for its row."""

    outcome: Indices
    factor: Exact
    row: Indices
    row_group: Indices
    row_value: Indices

    def weights(self, marginal: Exact) -> Exact:
        """Of each row, from the weights of the outcomes."""
        return sums(times(marginal[self.outcome], self.factor), self.row, len(self.row_group))

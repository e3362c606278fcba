"""What a data file holds, column by column, once its cells have been read."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from safeprob_cli.model.data import Accounting
from safeprob_cli.model.events import Declared, Labelled
from safeprob_cli.numerics.ratios import Exact, Floats, Indices


class LabelColumn(NamedTuple):
    """The labels that each row leaves possible."""

    choices: tuple[int, ...]
    """Distinct bit masks, in rising order: bit `i` stands for label `i`."""
    choice: Indices
    """Of each row, an index into `choices`. To save memory it may have any integer type."""


class End(IntEnum):
    """The kind of one end of a row's interval."""

    INCLUDED = 0
    EXCLUDED = 1
    OPEN = 2
    """As far as the variable's range goes. The number stored for this end is 0."""


class NumberColumn(NamedTuple):
    """The interval that each row leaves possible. An exact number has equal included ends, and a gap two open ones."""

    low: Exact
    high: Exact
    scale: int
    """The denominator of both."""
    low_end: Indices
    """An `End` for each row."""
    high_end: Indices


def column_of_gaps(variable: Declared, rows: int) -> LabelColumn | NumberColumn:
    zeros = np.zeros(rows, dtype=np.int64)
    if isinstance(variable, Labelled):
        return LabelColumn(((1 << len(variable.labels)) - 1,), zeros)
    return NumberColumn(zeros, zeros, 1, zeros + End.OPEN, zeros + End.OPEN)


class Replicates(NamedTuple):
    """A survey's replicate weights. The variance of a figure is `scale` times the sum, over the replicates, of its
    squared departure from the full sample's figure.
    """

    weights: Floats
    """Rows by replicates: each row's total weight under each replicate, in the file's own units. It may be negative."""
    scale: float
    method: str
    """As the report names it, such as `jackknife`."""


class Design(NamedTuple):
    """How the cases were drawn, where the spec names `weight`, `cluster`, `strata` or `replicates`."""

    squared_weight: Floats
    """Of each row: the sum of its cases' squared weights, in the file's own units."""
    stratum: Indices
    """Of each row; all 0 without `strata`."""
    cluster: Indices | None
    """Of each row, numbered across strata. None where each case was drawn on its own."""
    units: Indices
    """Of each stratum: how many clusters, or else cases, were drawn. Those that `where` leaves out count too."""
    weighted: bool
    """Whether the spec names `weight`."""
    whole_weights: bool
    """Whether every weight is a whole number, so that `count` may have been meant."""
    replicates: Replicates | None = None
    """With these there is one stratum and no cluster, as the replicates stand for both."""


class Cases(NamedTuple):
    """Rows with positive weight, in any order. A row stands for cases that agree in all columns, and may recur."""

    columns: Mapping[str, LabelColumn | NumberColumn]
    """By the name of the declared variable."""
    weight: Exact
    """Of each row: the total weight of its cases, over `scale`. Without `weight`, a case weighs 1."""
    scale: int
    size: Exact
    """How many cases each row stands for."""
    design: Design | None
    gaps: Mapping[str, Mapping[str, int]]
    """For each variable, the cases with a gap by the text that marks it; the empty cell is the empty text."""
    accounting: Accounting
    remarks: tuple[str, ...] = ()
    """Sentences on choices in reading the file that its author may not expect."""
    questions: tuple[str, ...] = ()
    """Signs that the rows are not what the spec takes them for, so that nothing may pass. Each is a sentence that names
    the column and the key to write.
    """

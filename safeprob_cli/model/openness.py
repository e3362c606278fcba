"""Which rows of a data file leave a variable open."""

import numpy as np

from safeprob_cli.limits.claims import MAX_CLAIM_CELLS
from safeprob_cli.model.cases import End, NumberColumn
from safeprob_cli.model.events import AnyVariable, Numeric
from safeprob_cli.model.projection import Columns, possible_labels
from safeprob_cli.numerics.ratios import Mask


def open_rows(variable: AnyVariable, columns: Columns) -> Mask:
    """The rows that leave more than one value possible."""
    if not isinstance(variable, Numeric):
        labels = possible_labels(variable, columns, MAX_CLAIM_CELLS)
        return np.array([mask.bit_count() > 1 for mask in labels.choices])[labels.choice]
    column = columns[variable.name]
    assert isinstance(column, NumberColumn)
    is_closed = (column.low_end == End.INCLUDED) & (column.high_end == End.INCLUDED)
    return np.asarray((column.low != column.high) | ~is_closed)


def has_gaps(variable: AnyVariable, columns: Columns) -> bool:
    """Whether some row leaves more than one value possible."""
    return bool(open_rows(variable, columns).any())


def has_intervals(variable: AnyVariable, columns: Columns) -> bool:
    """Whether some row leaves several values possible, but not all, as `3..6` or a censored time does."""
    if not isinstance(variable, Numeric):
        sizes = {mask.bit_count() for mask in possible_labels(variable, columns, MAX_CLAIM_CELLS).choices}
        return bool(sizes - {1, len(variable.labels)})
    column = columns[variable.name]
    assert isinstance(column, NumberColumn)
    is_empty = (column.low_end == End.OPEN) & (column.high_end == End.OPEN)
    return bool((open_rows(variable, columns) & ~is_empty).any())

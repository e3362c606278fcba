"""Gives the cells of a table the values that a number can take there.

A mean or a quantile is extreme at the ends of an interval, and an event is constant within each class of the number.
So an interval needs a cell for each class that it meets, and for a measured number one at either end of each.
"""

from dataclasses import replace

import numpy as np

from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.numerics.indexing import spans, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices


def with_ends(table: CellTable, measured: tuple[Numeric, ...]) -> CellTable:
    """For the worst case: each cell of a projection becomes one for each end of the measured numbers in its class."""
    for variable in measured:
        line, code = table.line(variable), table.points.codes[variable]
        low = np.maximum(line.low[table.cell_report], line.class_low[code])
        high = np.minimum(line.high[table.cell_report], line.class_high[code])
        table, _ = spread(table, variable, np.arange(len(low)), (low, high), is_measured=True)
    return table


def spread(
    table: CellTable, variable: Numeric, cell: Indices, interval: tuple[Exact, Exact], *, is_measured: bool
) -> tuple[CellTable, Indices]:
    """The cells for some intervals of keys, each of which belongs to a cell of the table, in order.

    Also returns the interval of each new cell. The new table has no baseline.
    """
    line, (low, high) = table.line(variable), interval
    first, last = line.class_of(low), line.class_of(high)
    classes = last - first + 1
    if 2 * classes.sum() > MAX_CLAIM_CELLS + 2 * table.reports:
        raise TooManyCellsError(f"the gaps in these numbers can be filled in more than {MAX_CLAIM_CELLS:,} ways")
    owner, code = np.repeat(np.arange(len(cell)), classes), spans(first, classes)
    key = np.where(code == first[owner], low[owner], line.class_low[code])
    if is_measured:
        top = np.where(code == last[owner], high[owner], line.class_high[code])
        end = np.repeat(np.arange(len(key)), np.where(key == top, 1, 2))
        owner, code, key = owner[end], code[end], np.where(starts_run(end), key[end], top[end])

    points = table.points.take(cell[owner])
    positions = {**points.positions, variable: line.positions(key)}
    points = replace(points, codes={**points.codes, variable: code}, positions=positions)
    return replace(table, points=points, baseline=None), owner

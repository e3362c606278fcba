"""Gives each cell of a projection the values that a measured number can take there.

A mean or a quantile is extreme at the ends of a row's interval, so the worst case needs only those. Under `bias`
a gap may also hide any value that was seen among the cases with the same labels, with the odds seen there.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.cell_table import Baseline, CellTable, ValueFit
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_COMMON_BITS, MAX_FITTED_CELLS
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.numerics.indexing import distinct, marks, pairs, spans
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, filled, integers, summable, sums, times


class _ValueLists(NamedTuple):
    """A list of values, of which each cell of the labels takes a run."""

    start: Indices
    length: Indices
    key: Exact
    """Of each value, on the variable's number line."""
    weight: Exact | None = None
    """In the at-random fit, in proportion within a run."""
    seen: Mask | None = None
    exact: bool = True
    unique: bool = True
    informs: Mask | None = None


def with_measurements(table: CellTable, measured: tuple[Numeric, ...]) -> CellTable:
    """A cell for each cell of the labels and each value of the measured numbers. A baseline is carried along."""
    lists = [_ends(table, own) if table.baseline is None else _seen_values(table, own) for own in measured]
    label_cell = np.arange(table.points.size)
    for variable, values in zip(measured, lists, strict=True):
        length = values.length[label_cell]
        if length.sum() > MAX_CLAIM_CELLS:
            raise TooManyCellsError(f"the gaps in {variable.name} can be filled in more than {MAX_CLAIM_CELLS:,} ways")
        parent = np.repeat(np.arange(len(length)), length)
        value = spans(values.start[label_cell], length)
        points = table.points.take(parent)
        position = points.positions[variable]._replace(key=values.key[value])
        points = replace(points, positions={**points.positions, variable: position})
        baseline = None if table.baseline is None else _spread_fit(table, parent, values, value)
        table, label_cell = replace(table, points=points, baseline=baseline), label_cell[parent]
    return table


def _interval(table: CellTable, variable: Numeric) -> tuple[Exact, Exact]:
    """The least and the greatest key at each cell: its pattern's interval, within the cell's class."""
    assert table.patterns is not None
    line, code = table.patterns.lines[variable], table.points.codes[variable]
    low, high = line.low[table.cell_report], line.high[table.cell_report]
    return np.maximum(low, line.class_low[code]), np.minimum(high, line.class_high[code])


def _ends(table: CellTable, variable: Numeric) -> _ValueLists:
    low, high = _interval(table, variable)
    return _ValueLists(2 * np.arange(len(low)), 1 + (low != high), np.column_stack([low, high]).ravel())


def _seen_values(table: CellTable, variable: Numeric) -> _ValueLists:
    """For each choice of labels, in rising order: the values seen with it, and the ends of its intervals."""
    assert table.patterns is not None and table.baseline is not None
    low, high = _interval(table, variable)
    outcome, is_exact = table.baseline.outcome, low == high
    keys, rank = distinct(np.concatenate([low, high[~is_exact]]))
    _, value_rank, place = pairs(np.concatenate([outcome, outcome[~is_exact]]), rank)
    start, end = place[: len(low)], place[: len(low)].copy()
    end[~is_exact] = place[len(low) :]
    values = _ValueLists(start, end - start + 1, keys[value_rank])

    line, code = table.patterns.lines[variable], table.points.codes[variable]
    is_gap = (low == line.class_low[code]) & (high == line.class_high[code]) & ~is_exact
    informs = (table.sizes == 1)[table.cell_report] & ~is_gap
    weight = table.weight[table.cell_report]
    values = values._replace(
        seen=marks(start[informs & is_exact], len(value_rank)), informs=table.reports_with(informs)
    )
    if is_exact[informs].all():
        return values._replace(weight=sums(weight[informs], start[informs], len(value_rank)))
    return _turnbull(values, informs, weight)


def _turnbull(values: _ValueLists, informs: Mask, weight: Exact) -> _ValueLists:
    """The nonparametric maximum-likelihood distribution, where some rows are intervals (Turnbull 1976)."""
    from safeprob_cli.numerics.optimise.likelihood import maximum_likelihood

    start, length = values.start[informs], values.length[informs]
    if length.sum() > MAX_FITTED_CELLS:
        raise TooManyCellsError(f"the intervals hold more than {MAX_FITTED_CELLS:,} values between them")
    row = np.repeat(np.arange(len(start)), length)
    counts = list(map(Fraction, weight[informs].tolist()))
    found = maximum_likelihood(spans(start, length), row, counts, len(values.key))
    return values._replace(weight=integers(found.weights), exact=found.exact, unique=found.unique)


def _spread_fit(table: CellTable, parent: Indices, values: _ValueLists, value: Indices) -> Baseline:
    """Each cell shares its fit among its values. The number never changes the odds between labels."""
    baseline, parents = table.baseline, table.points.size
    assert baseline is not None and values.weight is not None and values.seen is not None
    assert values.informs is not None
    is_alone = (np.bincount(parent) == 1)[parent]
    weight = np.where(is_alone, 1, values.weight[value])
    no_evidence = (sums(weight, parent, parents) == 0)[parent]
    weight = np.where(no_evidence, 1, weight)
    whole = sums(weight, parent, parents)

    several = np.flatnonzero((table.sizes > 1)[table.cell_report])
    factor, exact = _over_common_unit(baseline.fit[several], whole[several])
    multiplier = np.ones(parents, dtype=factor.dtype)
    multiplier[several] = factor

    seen = is_alone | values.seen[value]
    arbitrary = no_evidence if values.unique else no_evidence | (~seen & (weight > 0))
    leverage = baseline.leverage
    earlier = (own._replace(value=own.value[parent]) for own in baseline.values)
    return baseline._replace(
        values=(*earlier, ValueFit(value, values.informs)),
        fit=times(multiplier[parent], weight),
        seen=baseline.seen[parent] & seen,
        outcome=baseline.outcome[parent],
        arbitrary=baseline.arbitrary[parent] | (arbitrary & (baseline.fit > 0)[parent]),
        exact=baseline.exact and values.exact and exact,
        leverage=None if leverage is None else leverage[parent] * Ratios(weight, whole[parent]).floats(),
    )


def _over_common_unit(top: Exact, bottom: Exact) -> tuple[Exact, bool]:
    """Whole numbers in proportion to `top / bottom`, and whether they are exactly so."""
    unit = 1
    for denominator in set(bottom.tolist()):
        unit = math.lcm(unit, denominator)
        if unit.bit_length() > MAX_COMMON_BITS:
            unit = int(summable(bottom).max()) << MAX_COMMON_BITS
            return times(top, unit) // bottom, False
    return times(top, filled(len(top), unit) // bottom), True

"""Gives each cell of a projection the values that a measured number can take there.

A mean or a quantile is extreme at the ends of a row's interval, so the worst case needs only those. Under `bias`
a gap may also hide any value that was seen among the cases with the same labels, with the odds seen there.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.cell_table import Baseline, CellTable, ValueFit
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_COMMON_BITS, MAX_FITTED_CELLS
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.points import KEY_STEP, nearest_numerators
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.model.statements import Statement, measured_in
from safeprob_cli.numerics.indexing import distinct, marks, pairs, spans
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, filled, integers, plus, summable, sums, times


class _ValueLists(NamedTuple):
    """A list of values, of which each cell of the labels takes a run."""

    variables: tuple[Numeric, ...]
    """One number, or the two whose difference the values are."""
    start: Indices
    length: Indices
    key: Exact
    """Of each value, on the variable's number line."""
    weight: Exact | None = None
    """In the at-random fit, in proportion within a run."""
    seen: Mask | None = None
    """Whether a case showed this very value."""
    exact: bool = True
    unique: bool = True
    """Whether no other weights are as likely."""
    informs: Mask | None = None
    """The reports from which the weights are estimated."""


def paired_numbers(statements: Sequence[Statement]) -> tuple[Numeric, ...]:
    """The two numbers of a claim's `minus`, unless an assumption measures one of them in another way."""
    quantity = statements[0].quantity
    pair = tuple(variable for variable in measured_in(quantity) if isinstance(variable, Numeric))
    others = {variable for own in statements if own.quantity != quantity for variable in measured_in(own.quantity)}
    return pair if len(set(pair)) == 2 and others.isdisjoint(pair) else ()


def with_measurements(table: CellTable, measured: tuple[Numeric, ...], paired: tuple[Numeric, ...] = ()) -> CellTable:
    """A cell for each cell of the labels and each value of the measured numbers. A baseline is carried along."""
    assert table.patterns is not None
    lines = table.patterns.lines
    if any(len(lines[variable].class_low) > 1 and lines[variable].inexact.any() for variable in paired):
        paired = ()  # An event tells this number's gaps apart, so it needs values of its own.
    lists = [_seen_differences(table, *paired)] if paired else []
    for variable in measured:
        if variable not in paired:
            lists.append(_ends(table, variable) if table.baseline is None else _seen_values(table, variable))

    labels, label_cell = table, np.arange(table.points.size)
    for values in lists:
        length = values.length[label_cell]
        if length.sum() > MAX_CLAIM_CELLS:
            raise TooManyCellsError(f"the gaps in these numbers can be filled in more than {MAX_CLAIM_CELLS:,} ways")
        parent = np.repeat(np.arange(len(length)), length)
        value, label_cell = spans(values.start[label_cell], length), label_cell[parent]
        points = table.points.take(parent)
        keys = _keys_at(labels, values, value, label_cell)
        positions = {variable: points.positions[variable]._replace(key=key) for variable, key in keys.items()}
        points = replace(points, positions={**points.positions, **positions})
        baseline = None if table.baseline is None else _spread_fit(table, parent, values, value)
        table = replace(table, points=points, baseline=baseline)
    return table


def _keys_at(labels: CellTable, values: _ValueLists, value: Indices, label_cell: Indices) -> dict[Numeric, Exact]:
    """Each variable's key at the new cells. A difference is split into two numbers that the row allows."""
    key = values.key[value]
    if len(values.variables) == 1:
        return {values.variables[0]: key}
    first, second = values.variables
    first_low, first_high = (end[label_cell] for end in _closed_interval(labels, first))
    low, high = (end[label_cell] for end in _closed_interval(labels, second))
    least, most = np.maximum(low, first_low - key), np.minimum(high, first_high - key)
    subtracted = np.minimum(np.maximum(least, 0), most)  # Any value between would do: this is the one nearest to 0.
    return {first: subtracted + key, second: subtracted}


def _interval(table: CellTable, variable: Numeric) -> tuple[Exact, Exact]:
    """The least and the greatest key at each cell: its pattern's interval, within the cell's class."""
    assert table.patterns is not None
    line, code = table.patterns.lines[variable], table.points.codes[variable]
    low, high = line.low[table.cell_report], line.high[table.cell_report]
    return np.maximum(low, line.class_low[code]), np.minimum(high, line.class_high[code])


def _ends(table: CellTable, variable: Numeric) -> _ValueLists:
    """For the worst case: the two ends of each cell's interval, or its one value."""
    low, high = _interval(table, variable)
    keys = np.column_stack([low, high]).ravel()
    return _ValueLists((variable,), start=2 * np.arange(len(low)), length=np.where(low == high, 1, 2), key=keys)


def _closed_interval(table: CellTable, variable: Numeric) -> tuple[Exact, Exact]:
    """Like `_interval`, with excluded ends taken in."""
    low, high = _interval(table, variable)
    return KEY_STEP * nearest_numerators(low), KEY_STEP * nearest_numerators(high)


def _seen_values(table: CellTable, variable: Numeric) -> _ValueLists:
    """For a baseline. An interval that covers its whole class says nothing of the values in it, and is a gap."""
    assert table.patterns is not None
    low, high = _interval(table, variable)
    line, code = table.patterns.lines[variable], table.points.codes[variable]
    is_gap = (low == line.class_low[code]) & (high == line.class_high[code]) & (low != high)
    return _fitted_values(table, (variable,), low, high, is_gap)


def _seen_differences(table: CellTable, first: Numeric, second: Numeric) -> _ValueLists:
    """A change from baseline is filled from the changes that were seen, which keeps the pairs together."""
    (first_low, first_high), (second_low, second_high) = (_closed_interval(table, own) for own in (first, second))
    low, high = plus(first_low, -second_high), plus(first_high, -second_low)
    return _fitted_values(table, (first, second), low, high, np.asarray(low != high))


def _fitted_values(
    table: CellTable, variables: tuple[Numeric, ...], low: Exact, high: Exact, is_gap: Mask
) -> _ValueLists:
    """For each choice of labels, in rising order: the values seen with it, and the ends of its intervals."""
    assert table.baseline is not None
    outcome, is_exact = table.baseline.outcome, low == high
    keys, rank = distinct(np.concatenate([low, high[~is_exact]]))
    _, value_rank, place = pairs(np.concatenate([outcome, outcome[~is_exact]]), rank)
    # `place` has every cell's lower end, and then the upper ends of the cells that are intervals.
    start, end = place[: len(low)], place[: len(low)].copy()
    end[~is_exact] = place[len(low) :]

    informs = (table.sizes == 1)[table.cell_report] & ~is_gap
    weight, seen = table.weight[table.cell_report], marks(start[informs & is_exact], len(value_rank))
    values = _ValueLists(
        variables, start, end - start + 1, keys[value_rank], seen=seen, informs=table.reports_with(informs)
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

    # The cells of one report need a common unit. A cell that is alone in its report can keep any.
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

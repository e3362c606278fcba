"""How many cases each row stands for, what they weigh, and in which clusters and strata they were drawn."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.data.cells import Cell, CellError, GapMarks, read_number
from safeprob_cli.data.counting import NO_NUMBER
from safeprob_cli.data.keys import Key
from safeprob_cli.data.plan import ReadPlan
from safeprob_cli.data.tally import scale_for, scaled
from safeprob_cli.data.units import RowUnits, identifiers
from safeprob_cli.errors import refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.cases import Design, Replicates
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, as_float, sums, times

_NO_CODES = GapMarks(())
_UNLIKE_TOTALS = 2
"""Replicate weights whose mean total is off by this factor are in other units than the weights."""


class Amounts(NamedTuple):
    """An entry for each unit, as in `Cases` and `Design`."""

    size: Exact
    weight: Exact
    scale: int
    squared_weight: Floats | None = None
    whole_weights: bool = True


def read_weight(cell: Cell, what: str = "weight") -> Fraction:
    if not cell.text:
        raise CellError(f"the {what} is empty", "write 0 if this row should not count")
    if cell.declared_missing:
        raise CellError(f"the file declares the {what} {cite(cell.text)} to be missing")
    value = read_number(cell, f"the {what}")
    if value < 0:
        raise CellError(f"the {what} {cite(cell.text)} is negative")
    return value


def read_count(cell: Cell) -> Fraction:
    value = read_weight(cell, "count")
    if value.denominator != 1:
        raise CellError(f"the count {cite(cell.text)} is not whole", "name a column of weights as `weight`")
    return value


def _counts(units: RowUnits, key: Key | None, among: Mask) -> Exact:
    if key is None:
        return np.ones(int(among.sum()), dtype=np.int64)
    tally, groups = units.tally, units.groups([key], _NO_CODES, among)
    words, _ = tally.decoded(groups, [key], read_count)
    column = tally.column(key, groups)
    scale = scale_for([column], [])
    counts = scaled(column, words, scale)
    counts = counts if scale < 2**62 else counts.astype(object)
    if (counts % scale).any():
        raise tally.explain(tally.chosen(groups, counts % scale != 0), [key], read_count)
    return counts // scale


def read_amounts(units: RowUnits, plan: ReadPlan, among: Mask) -> Amounts:
    """With both `count` and `weight`, a row stands for so many cases that each have this weight."""
    repeats = units.repeats[among]
    counts = _counts(units, plan.count, among)
    size = times(counts, repeats)
    if plan.weight is None:
        return Amounts(size, size, 1)
    groups = units.groups([plan.weight], _NO_CODES, among)
    words, _ = units.tally.decoded(groups, [plan.weight], read_weight)
    column = units.tally.column(plan.weight, groups)
    assert column.digits is not None and column.places is not None
    scale = scale_for([column], words.values())
    weight = scaled(column, words, scale)
    is_word = column.places == NO_NUMBER
    if plan.weight.kind == "sum":  # Plain weights are summed already, and a word stands once for all its rows.
        whole = column.whole and all(value.denominator == 1 for value in words.values())
        weight = times(weight, np.where(is_word, repeats, 1))
    else:
        whole = not (weight.astype(object) % scale).any()

    with np.errstate(over="ignore", invalid="ignore"):
        squares = column.digits.astype(float) ** 2 if column.squares is None else column.squares
        squares = squares * 100.0 ** -np.where(is_word, 0, column.places).astype(float)
        word_values = np.array([as_float(words.get(code, 0.0)) for code in range(len(column.words))])
        squares = np.where(is_word, word_values[column.code] ** 2 * repeats, squares) * counts.astype(float)
    return Amounts(size, times(weight, counts), scale, squares, whole)


def read_design(units: RowUnits, plan: ReadPlan, kept: Mask, amounts: Amounts) -> Design | None:
    """The design of the kept units with a positive weight.

    Units that `where` leaves out were drawn too, so they count towards their stratum, if any of it is kept.
    """
    request = plan.request
    if not (request.weight or request.cluster or request.strata or request.replicates):
        return None
    stratum = _drawn_in(units, plan, request.strata, "stratum", kept)
    cluster = _drawn_in(units, plan, request.cluster, "cluster", kept)
    used = np.flatnonzero(kept)[amounts.weight > 0]
    drawn = np.isin(stratum, stratum[used]) & (cluster >= 0)
    size = np.zeros(len(drawn), dtype=object if plan.count else np.int64)
    size[drawn] = times(_counts(units, plan.count, drawn), units.repeats[drawn])
    drawn &= size > 0

    strata, stratum[drawn] = np.unique(stratum[drawn], return_inverse=True)
    if not request.cluster:
        numbers = sums(size[drawn], stratum[drawn], len(strata))
        numbers = numbers.astype(np.int64) if numbers.max() < 2**62 else numbers
    else:
        width = int(cluster.max()) + 1
        nested, cluster[drawn] = np.unique(stratum[drawn] * width + cluster[drawn], return_inverse=True)
        numbers = np.bincount(nested // width)
    if numbers.sum() == 1 and (request.cluster or request.strata):
        unit = "cluster" if request.cluster else "case"
        message = f"all rows lie in one {unit}, so sampling error cannot be estimated"
        key = Key((request.cluster or request.strata)[0])
        raise units.tally.refusal(np.flatnonzero(drawn[units.of_group]), key, message)

    squares = amounts.size.astype(float) if amounts.squared_weight is None else amounts.squared_weight
    return Design(
        squared_weight=squares[amounts.weight > 0],
        stratum=stratum[used],
        cluster=cluster[used] if request.cluster else None,
        units=numbers,
        weighted=request.weight is not None,
        whole_weights=amounts.whole_weights,
        replicates=_replicates(units, plan, used, amounts),
    )


def _drawn_in(units: RowUnits, plan: ReadPlan, columns: Sequence[str], what: str, kept: Mask) -> Indices:
    """The number of each unit's cluster or stratum. Only a unit that is not kept may have none, which is -1."""
    if not columns:
        return np.zeros(len(kept), dtype=np.int64)
    gaps = GapMarks(entry for entry in plan.request.missing if not entry[-1:].isdigit())
    parts = []
    for key in map(Key, columns):
        groups = units.groups([key], gaps, np.ones_like(kept))
        parts.append(identifiers(units.tally, key, gaps)[groups])
        lacking = kept & (parts[-1] < 0)
        if lacking.any():
            hint = f"fill it in; sampling error cannot be worked out without every case's {what}"
            raise units.tally.refusal(units.tally.chosen(groups, lacking), key, f"this row has no {what}", hint)
    return np.where(np.min(parts, axis=0) < 0, -1, row_numbers([part + 1 for part in parts], len(kept)))


def _replicates(units: RowUnits, plan: ReadPlan, used: Indices, amounts: Amounts) -> Replicates | None:
    """The replicate weights of the `used` units. Raises InputError where they cannot be what the spec says."""
    stated = plan.request.replicates
    if stated is None:
        return None
    among = marks(used, len(units.repeats))
    weights = np.column_stack([_replicate_weights(units, key, among) for key in plan.replicates])
    weights *= _counts(units, plan.count, among).astype(float)[:, None]
    full = Ratios(amounts.weight[amounts.weight > 0], amounts.scale).floats()
    path = (*plan.request.path, "replicates")
    if not 1 / _UNLIKE_TOTALS < weights.sum(axis=0).mean() / full.sum() < _UNLIKE_TOTALS:
        hint = "name the full sample's column as `weight`; if these columns are factors, multiply each by it"
        raise refuse("the replicate weights do not add up to about the same as the weights", path, hint, on_key=True)
    if stated.method == "brr" and stated.scale is None and weights.all():
        hint = "for Fay's method with the factor f and R replicates, write `scale` with the value of 1/(R(1-f)^2)"
        raise refuse("balanced half-samples have weights of 0, and these have none", (*path, "method"), hint)
    number = len(plan.replicates)
    scale = stated.scale or {"jackknife": number - 1, "sdr": 4}.get(stated.method or "", 1) / number
    return Replicates(weights, as_float(scale), stated.method or "given scale")


def _read_replicate_weight(cell: Cell) -> Fraction:
    if not cell.text or cell.declared_missing:
        raise CellError("the replicate weight is missing", "write 0 if the replicate leaves this row out")
    return read_number(cell, "the replicate weight")


def _replicate_weights(units: RowUnits, key: Key, among: Mask) -> Floats:
    groups = units.groups([key], _NO_CODES, among)
    units.tally.decoded(groups, [key], _read_replicate_weight)
    mean_of_rows = units.tally.approximate_totals(key) / units.tally.rows
    return mean_of_rows[groups] * units.repeats[among]

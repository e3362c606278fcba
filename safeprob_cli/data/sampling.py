"""How many cases each row stands for, what they weigh, and in which clusters and strata they were drawn."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.data.cells import Cell, CellError, GapMarks, read_number
from safeprob_cli.data.counting import NO_NUMBER
from safeprob_cli.data.exact_numbers import scale_for, scaled
from safeprob_cli.data.keys import Key
from safeprob_cli.data.plan import ReadPlan
from safeprob_cli.data.units import RowUnits, identifiers
from safeprob_cli.errors import InputError
from safeprob_cli.labels import cite
from safeprob_cli.model.cases import Design
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, as_float, sums, times

_NO_CODES = GapMarks(())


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
    counts = scaled(column, {code: value for code, (_, value) in words.items()}, scale)
    counts = counts if scale < 2**62 else counts.astype(object)
    if (counts % scale).any():
        raise InputError([tally.explain(tally.chosen(groups, counts % scale != 0), [key], read_count)])
    return counts // scale


def read_amounts(units: RowUnits, plan: ReadPlan, among: Mask) -> Amounts:
    """With both `count` and `weight`, a row stands for so many cases that each have this weight."""
    repeats = units.repeats[among]
    counts = _counts(units, plan.count, among)
    size = times(counts, repeats)
    if plan.weight is None:
        return Amounts(size, size, 1)
    groups = units.groups([plan.weight], _NO_CODES, among)
    decoded, _ = units.tally.decoded(groups, [plan.weight], read_weight)
    words = {code: value for code, (_, value) in decoded.items()}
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
    if request.weight is None and request.cluster is None and request.strata is None:
        return None
    stratum = _drawn_in(units, plan, request.strata, "stratum", kept)
    cluster = _drawn_in(units, plan, request.cluster, "cluster", kept)
    used = np.flatnonzero(kept)[amounts.weight > 0]
    drawn = np.isin(stratum, stratum[used]) & (cluster >= 0)
    size = np.zeros(len(drawn), dtype=object if plan.count else np.int64)
    size[drawn] = times(_counts(units, plan.count, drawn), units.repeats[drawn])
    drawn &= size > 0

    strata, stratum[drawn] = np.unique(stratum[drawn], return_inverse=True)
    if request.cluster is None:
        numbers = sums(size[drawn], stratum[drawn], len(strata))
        numbers = numbers.astype(np.int64) if numbers.max() < 2**62 else numbers
    else:
        width = int(cluster.max()) + 1
        nested, cluster[drawn] = np.unique(stratum[drawn] * width + cluster[drawn], return_inverse=True)
        numbers = np.bincount(nested // width)
    if (numbers == 1).any():
        _refuse_lone_unit(units, plan, drawn & (stratum == np.argmax(numbers == 1)))

    squares = amounts.size.astype(float) if amounts.squared_weight is None else amounts.squared_weight
    return Design(
        squared_weight=squares[amounts.weight > 0],
        stratum=stratum[used],
        cluster=None if request.cluster is None else cluster[used],
        units=numbers,
        weighted=request.weight is not None,
        whole_weights=amounts.whole_weights,
    )


def _drawn_in(units: RowUnits, plan: ReadPlan, column: str | None, what: str, kept: Mask) -> Indices:
    """The number of each unit's cluster or stratum. Only a unit that is not kept may have none, which is -1."""
    if column is None:
        return np.zeros(len(kept), dtype=np.int64)
    key, gaps = Key(column), GapMarks(entry for entry in plan.request.missing if not entry[-1:].isdigit())
    groups = units.groups([key], gaps, np.ones_like(kept))
    numbers = identifiers(units.tally, key, gaps)[groups]
    lacking = kept & (numbers < 0)
    if lacking.any():
        hint = f"fill it in; sampling error cannot be worked out without every case's {what}"
        raise units.tally.refusal(units.tally.chosen(groups, lacking), key, f"this row has no {what}", hint)
    return numbers


def _refuse_lone_unit(units: RowUnits, plan: ReadPlan, lone: Mask) -> None:
    request = plan.request
    column = request.cluster if request.strata is None else request.strata
    if column is None:
        return
    unit = "case" if request.cluster is None else "cluster"
    if request.strata is None:
        message, hint = "all rows lie in one cluster, so sampling error cannot be estimated", None
    else:
        message = f"the stratum of this row has only one {unit}, so its sampling error cannot be estimated"
        hint = "merge it with a similar stratum"
    raise units.tally.refusal(np.flatnonzero(lone[units.of_group]), Key(column), message, hint)

"""The column of `Cases` for one variable. Each distinct word is decoded once, and numpy spreads it over the rows.

A flag in another column may censor it: where that is set, the true value lies above the cell's.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli import numerals
from safeprob_cli.data.cells import Cell, CellError, GapMarks, gap_name, group_key
from safeprob_cli.data.keys import Key
from safeprob_cli.data.label_cells import GAP, IntervalDecoder, LabelDecoder, TickBoxDecoder
from safeprob_cli.data.tally import Groups, Tally
from safeprob_cli.data.units import matching
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite, cite_some, did_you_mean
from safeprob_cli.model.cases import End, LabelColumn, NumberColumn
from safeprob_cli.model.data import Reading
from safeprob_cli.model.events import Labelled, Numeric
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, sums, times


class ColumnSource(NamedTuple):
    """Where a variable's cells are."""

    tally: Tally
    keys: Sequence[Key]
    groups: Groups
    gaps: GapMarks
    size: Exact
    """The cases of each of those groups that have a positive weight."""


class DecodedColumn(NamedTuple):
    column: LabelColumn | NumberColumn
    gaps: Mapping[str, int]
    remarks: Sequence[str] = ()


def read_labels(source: ColumnSource, reading: Reading, labels: Labels, path: KeyPath, complete: bool) -> DecodedColumn:
    """With `complete`, a row must leave one label. `path` is the variable's place in the spec."""
    cells = source.tally.column(source.keys[0]).words
    decoder: LabelDecoder | IntervalDecoder | TickBoxDecoder
    if reading.ends is not None:
        decoder = IntervalDecoder(reading, labels, source.gaps)
    elif reading.tick_box is not None:
        decoder = TickBoxDecoder(reading, source.gaps, cells)
    else:
        decoder = LabelDecoder(reading, labels, source.gaps, cells, may_be_open=not complete)
    decode = _insisting_on_one(decoder, reading.variable.name, len(labels)) if complete else decoder
    decoded, choice = source.tally.decoded(source.groups, source.keys, lambda *cells: (cells[0], decode(*cells)))

    everything = (1 << len(labels)) - 1
    masks = {number: mask or everything for number, (_, mask) in decoded.items()}
    ranks = {mask: rank for rank, mask in enumerate(sorted(set(masks.values())))}
    lookup = np.zeros(max(masks) + 1, dtype=np.min_scalar_type(len(ranks)))
    lookup[list(masks)] = [ranks[mask] for mask in masks.values()]
    gap_cells = {number: cell for number, (cell, mask) in decoded.items() if mask == GAP}
    gaps = count_gaps(gap_cells, choice, source.size)
    return DecodedColumn(LabelColumn(tuple(ranks), lookup.take(choice)), gaps, _remarks(decoder, reading, path))


def count_gaps(cells: Mapping[int, Cell], code: Indices, size: Exact) -> dict[str, int]:
    """The cases by the text of their gap, given the cell of each code that is one."""
    if not cells:
        return {}
    rows = np.flatnonzero((code >= min(cells)) & (code <= max(cells)))
    cases = sums(size[rows], code[rows], max(cells) + 1)
    counts: Counter[str] = Counter()
    for number, cell in cells.items():
        counts[gap_name(cell)] += int(cases[number])
    return {text: count for text, count in sorted(counts.items()) if count}


def _insisting_on_one(decode: Callable[..., int], name: str, labels: int) -> Callable[..., int]:
    def one_label(*cells: Cell) -> int:
        mask = decode(*cells)
        if mask.bit_count() != 1 and labels > 1:
            subject = cite(cells[0].text) if cells[0].text else "an empty cell"
            raise CellError(
                f"{subject} leaves {cite(name)} open, but a marginal needs one label in every cell",
                "read a file with missing or coarse values under `observed`",
            )
        return mask

    return one_label


def _remarks(decoder: object, reading: Reading, path: KeyPath) -> list[str]:
    """Says how cells were read where that may surprise. Raises InputError if a code or an item looks mistyped."""
    if isinstance(decoder, LabelDecoder):
        if slip := decoder.mistyped_word():
            word, cell = slip
            place = ("codes", word) if word in reading.codes else ("otherwise",)
            message = f"no cell is {cite(word)}, but {cite(cell)} went to `otherwise`"
            advice = f"mend the spelling, or list {cite(cell)} under `codes` if it means something else"
            raise refuse(message, (*path, *place), advice, on_key=True)
        name = reading.variable.name
        openings = {
            f"`otherwise` gives {name} for the cells": decoder.unexplained,
            f"The file declares these cells missing, but they count as labels of {name}:": decoder.overruled,
        }
        return [f"{opening} {cite_some(sorted(cells))}." for opening, cells in openings.items() if cells]
    if isinstance(decoder, TickBoxDecoder) and reading.tick_box is not None and not decoder.seen:
        item = reading.tick_box.item
        absence = f"no cell of {cite(reading.column)} lists {cite(item)}"
        hint = did_you_mean(item, sorted(decoder.items))
        if hint is not None:
            raise refuse(absence, (*path, "contains"), hint)
        return [f"{absence[0].upper()}{absence[1:]}."]
    return []


def only_rows(column: LabelColumn | NumberColumn, rows: Mask) -> LabelColumn | NumberColumn:
    if rows.all():
        return column
    if isinstance(column, NumberColumn):
        low, high, scale, low_end, high_end = column
        return NumberColumn(low[rows], high[rows], scale, low_end[rows], high_end[rows])
    used, choice = np.unique(column.choice[rows], return_inverse=True)
    return LabelColumn(tuple(column.choices[number] for number in used), choice.astype(column.choice.dtype))


def censored(decoded: DecodedColumn, flag: ColumnSource, reading: Reading, path: KeyPath) -> DecodedColumn:
    """A variable's column, opened upwards where one of its flags is set. `path` is the variable's place in the spec.

    Where the flag is missing, the true value is the cell's or above. Raises InputError if nothing can lie above.
    """
    tally, (key,), groups = flag[:3]
    name = str(key.column)
    is_set = matching(tally, name, reading.censored[name], (*path, "censored", name))
    is_missing = tally.where(key, flag.gaps.__contains__) & ~is_set
    column = decoded.column
    if isinstance(column, NumberColumn):
        column, impossible = _censored_numbers(column, reading, is_set[groups], is_missing[groups])
    else:
        column, impossible = _censored_labels(column, reading, is_set[groups], is_missing[groups])
    if impossible.any():
        message = f"this row is censored, but {cite(reading.variable.name)} has no value above its own"
        hint = "widen the variable's `range`, or add a label such as `later`"
        raise tally.refusal(tally.chosen(groups, impossible), key, message, hint)

    flags = tally.column(key)
    unset = {group_key(flags.words[code]) for code in np.unique(flags.code[~is_set & ~is_missing])}
    remarks = list(decoded.remarks)
    if len(unset) > 1:
        shown = cite_some(sorted(map(str, unset)))
        text = f"Several values of {cite(name)} are not listed under `censored`, so they count as exact: {shown}."
        remarks.append(text)
    return DecodedColumn(column, decoded.gaps, remarks)


def _censored_numbers(column: NumberColumn, reading: Reading, flagged: Mask, unsure: Mask) -> tuple[NumberColumn, Mask]:
    """The new column, and the rows that are censored at the top of the range."""
    variable = reading.variable
    assert isinstance(variable, Numeric)
    above = flagged & (column.low_end != End.OPEN)
    opened = flagged | unsure
    column = column._replace(
        high=np.where(opened, 0, column.high),
        low_end=np.where(above, End.EXCLUDED, column.low_end).astype(np.int8),
        high_end=np.where(opened, End.OPEN, column.high_end).astype(np.int8),
    )
    if variable.high == math.inf:
        return column, np.zeros_like(above)
    top = Fraction(variable.high) * column.scale
    return column, above & (times(column.low, top.denominator) == top.numerator)


def _censored_labels(column: LabelColumn, reading: Reading, flagged: Mask, unsure: Mask) -> tuple[LabelColumn, Mask]:
    """The new column, and the rows that have no label above.

    A bin stays possible, as it holds numbers above the cell's. Labels that are no numbers lie above all that are.
    """
    assert isinstance(reading.variable, Labelled)
    values = [numerals.parse(label) for label in reading.variable.labels.names]
    places = [math.inf if value is None else value for value in values]
    for part in reading.bins:
        places[part.label] = part.low
    everything = (1 << len(places)) - 1

    def widened(mask: int, keeps_own: bool) -> int:
        least = min(place for label, place in enumerate(places) if mask >> label & 1)
        above = sum(1 << label for label, place in enumerate(places) if place > least)
        return above | mask if keeps_own or mask == everything or least == math.inf else above

    masks = [
        *column.choices,
        *(widened(mask, keeps_own=True) for mask in column.choices),
        *(widened(mask, keeps_own=bool(reading.bins)) for mask in column.choices),
    ]
    used, choice = np.unique(column.choice + len(column.choices) * np.where(flagged, 2, unsure), return_inverse=True)
    choices = sorted({masks[number] for number in used})
    choice = np.array([choices.index(masks[number]) for number in used])[choice]
    return LabelColumn(tuple(choices), choice), (choice == 0) & (choices[0] == 0)

"""The column of `Cases` for one variable. Each distinct word is decoded once, and numpy spreads it over the rows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.data.cells import Cell, CellError, GapMarks, gap_name
from safeprob_cli.data.keys import Key
from safeprob_cli.data.label_cells import GAP, IntervalDecoder, LabelDecoder, TickBoxDecoder
from safeprob_cli.data.tally import Groups, Tally
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite, cite_some, did_you_mean
from safeprob_cli.model.cases import LabelColumn, NumberColumn
from safeprob_cli.model.data import Reading
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, sums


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

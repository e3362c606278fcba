"""A data file as some of its variables show it: its distinct patterns, and the cells that each leaves possible.

This is what lets a spec declare any number of columns. A claim is answered on the few that it names.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS
from safeprob_cli.model.cases import End, LabelColumn, NumberColumn, column_of_gaps
from safeprob_cli.model.evaluation import codes_at
from safeprob_cli.model.events import (
    AnyVariable,
    Comparison,
    Condition,
    Derived,
    Event,
    Labelled,
    Numeric,
    SameAs,
    conditions,
    conditions_behind,
    declared_behind,
)
from safeprob_cli.model.number_line import NumberLine, agreement_of_numbers, agreement_with_labels, number_line
from safeprob_cli.model.points import Points
from safeprob_cli.numerics.indexing import distinct, numbered, places_of
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, sums

Columns = Mapping[str, LabelColumn | NumberColumn]
Axis = AnyVariable | SameAs
"""What has a few labels in a projection: a variable, the classes of a number, or whether two numbers agree."""

_KEY_ROOM = 2**62
"""Keys below this fit in int64."""


class TooManyCellsError(UndecidedError):
    """The patterns leave more cells possible than the caller allows."""


class Needs(NamedTuple):
    """What a projection must tell apart."""

    variables: tuple[AnyVariable, ...]
    cuts: frozenset[Comparison] = frozenset()
    """The comparisons made of numeric variables."""
    agreements: frozenset[SameAs] = frozenset()
    """Those with a numeric variable."""
    measured: tuple[Numeric, ...] = ()
    """The numeric variables whose very values matter, and not just their classes."""


def needs_of(variables: Iterable[AnyVariable], events: Iterable[Event], measured: Iterable[AnyVariable] = ()) -> Needs:
    """What it takes to evaluate the events, and to average or rank the `measured` variables.

    A derived variable stays as it is, unless it shares a declared variable with another that is needed.
    """
    named = list(dict.fromkeys(variables))
    uses = Counter(declared for variable in named for declared in declared_behind(variable))
    leaves = [leaf for event in events for leaf in conditions(event)]
    kept: list[AnyVariable] = []
    for variable in named:
        behind = declared_behind(variable)
        if isinstance(variable, Derived) and any(uses[declared] > 1 for declared in behind):
            kept += behind
            leaves += conditions_behind([variable])
        else:
            kept.append(variable)
    return _needs(kept, leaves, measured)


def _needs(variables: Sequence[AnyVariable], leaves: Sequence[Condition], measured: Iterable[AnyVariable]) -> Needs:
    cuts = (leaf for leaf in leaves if isinstance(leaf, Comparison) and isinstance(leaf.variable, Numeric))
    pairs = (leaf for leaf in leaves if isinstance(leaf, SameAs))
    agreements = (pair for pair in pairs if isinstance(pair.left, Numeric) or isinstance(pair.right, Numeric))
    numbers = (variable for variable in measured if isinstance(variable, Numeric))
    return Needs(tuple(dict.fromkeys(variables)), frozenset(cuts), frozenset(agreements), tuple(dict.fromkeys(numbers)))


class Patterns(NamedTuple):
    """The distinct rows, as far as the needed variables go. They are the reports of the projected problem."""

    of_row: Indices
    """The pattern of each row of the file."""
    row: Indices
    """A row with each pattern."""
    axes: Mapping[Axis, LabelColumn]
    """What each pattern leaves possible."""
    lines: Mapping[Numeric, NumberLine]
    """With the ends of each pattern. Those of a variable that is not measured tell only its classes."""

    @property
    def size(self) -> int:
        return len(self.row)

    def total(self, values: Exact) -> Exact:
        """The sum of the rows' values in each pattern."""
        return sums(values, self.of_row, self.size)


def find_patterns(columns: Columns, needs: Needs, most_cells: int) -> Patterns:
    """Groups the rows that show the same of all that is needed. `most_cells` limits the work on derived variables."""
    lines = {own: number_line_of(own, columns, needs) for own in needs.variables if isinstance(own, Numeric)}
    axes: dict[Axis, LabelColumn] = {}
    for variable in needs.variables:
        if isinstance(variable, Numeric):
            axes[variable] = lines[variable].classes()
        else:
            axes[variable] = possible_labels(variable, columns, most_cells)
    for pair in sorted(needs.agreements, key=lambda pair: (pair.left.name, pair.right.name)):
        axes[pair] = _agreement(pair, columns, most_cells)

    keys = [column.choice for column in axes.values()]
    for variable, line in lines.items():
        keys.append(line.inexact.astype(np.int64))
        if variable in needs.measured:
            keys += [distinct(line.low)[1], distinct(np.where(line.inexact, line.high, 0))[1]]
    of_row = row_numbers(keys, _rows_in(columns))
    row = np.empty(int(of_row.max()) + 1, dtype=np.int64)
    row[of_row] = np.arange(len(of_row))
    return Patterns(
        of_row,
        row,
        {axis: column._replace(choice=column.choice[row].astype(np.int64)) for axis, column in axes.items()},
        {variable: line._replace(low=line.low[row], high=line.high[row]) for variable, line in lines.items()},
    )


def row_numbers(columns: Iterable[Indices], rows: int) -> Indices:
    """Numbers from 0 for the distinct rows of some columns of small indices, in lexicographic order."""
    key, room = np.zeros(rows, dtype=np.int64), 1
    for column in columns:
        width = int(column.max(initial=0)) + 1
        if room * width > _KEY_ROOM:
            kinds, key = distinct(key)
            room = len(kinds)
        key *= width
        key += column.astype(np.int64, copy=False)
        room *= width
    return distinct(key)[1]


def label_cells(patterns: Patterns, most_cells: int) -> Points:
    """The cells by pattern, and within one with the last axis running fastest. A number stands for its class."""
    counts = {axis: np.array([mask.bit_count() for mask in column.choices]) for axis, column in patterns.axes.items()}
    cells = np.ones(patterns.size)
    for axis, column in patterns.axes.items():
        cells = np.minimum(cells * counts[axis][column.choice], most_cells + 1)
    if cells.sum() > most_cells:
        raise TooManyCellsError(f"the gaps in these variables can be filled in more than {most_cells:,} ways")

    sizes = cells.astype(np.int64)
    report = np.repeat(np.arange(patterns.size), sizes)
    # A cell's place in its pattern is a number with a digit for each axis, whose base is the labels left open there.
    rest = np.arange(len(report)) - (np.cumsum(sizes) - sizes)[report]
    codes: dict[Axis, Indices] = {}
    for axis, column in reversed(list(patterns.axes.items())):
        choice, count = column.choice[report], counts[axis]
        rest, place = np.divmod(rest, count[choice])
        listed = np.concatenate([set_bits(mask) for mask in column.choices]).astype(np.int32)
        codes[axis] = listed[(np.cumsum(count) - count)[choice] + place]
    return Points(
        len(report),
        {axis: codes[axis] for axis in patterns.axes},
        {variable: line.positions(line.class_low[codes[variable]]) for variable, line in patterns.lines.items()},
        report=report,
        inexact={variable: line.inexact[report] for variable, line in patterns.lines.items()},
    )


def every_point(variables: Sequence[AnyVariable], events: Sequence[Event], most_cells: int) -> Points:
    """All that the declared variables behind these can be, as far as their definitions and the events tell apart."""
    behind = declared_behind(*variables)
    needs = _needs(behind, list(conditions_behind(variables, events)), ())
    gaps = {own.name: column_of_gaps(own, 1) for own in behind}
    return label_cells(find_patterns(gaps, needs, most_cells), most_cells)


def _rows_in(columns: Columns) -> int:
    lengths = (len(column.choice if isinstance(column, LabelColumn) else column.low) for column in columns.values())
    return next(lengths, 1)


def set_bits(mask: int) -> list[int]:
    """The labels that a bit mask stands for."""
    lowest = (mask & -mask).bit_length() - 1
    return [lowest + place for place, bit in enumerate(reversed(f"{mask >> lowest:b}")) if bit == "1"]


def _numbers(variable: Numeric, columns: Columns) -> NumberColumn:
    column = columns[variable.name]
    assert isinstance(column, NumberColumn)
    return column


def number_line_of(variable: Numeric, columns: Columns, needs: Needs) -> NumberLine:
    """A number's column, cut into the classes that are needed."""
    cuts = [cut for cut in needs.cuts if cut.variable is variable]
    return number_line(variable, _numbers(variable, columns), cuts)


def possible_labels(variable: Labelled | Derived, columns: Columns, most_cells: int) -> LabelColumn:
    """The labels that each row leaves possible. Without a column, they come from all ways to fill the row."""
    if variable.name in columns:
        column = columns[variable.name]
        assert isinstance(column, LabelColumn)
        return column
    assert isinstance(variable, Derived)
    needs = _needs(declared_behind(variable), list(conditions_behind([variable])), ())
    patterns = find_patterns(columns, needs, most_cells)
    cells = label_cells(patterns, most_cells)
    assert cells.report is not None
    masks = [0] * patterns.size
    for code, places in enumerate(places_of(codes_at(variable, cells), len(variable.labels))):
        for pattern in set(cells.report[places].tolist()):
            masks[pattern] |= 1 << code
    return LabelColumn(tuple(dict.fromkeys(masks)), numbered(masks)[patterns.of_row])


def _agreement(pair: SameAs, columns: Columns, most_cells: int) -> LabelColumn:
    """Whether each row's two numbers can differ (label 0) and can be equal (label 1)."""
    number, other = (pair.left, pair.right) if isinstance(pair.left, Numeric) else (pair.right, pair.left)
    assert isinstance(number, Numeric)
    if isinstance(other, Numeric):
        return agreement_of_numbers(number, _numbers(number, columns), other, _numbers(other, columns))
    labels = possible_labels(other, columns, most_cells)
    return agreement_with_labels(number, _numbers(number, columns), other.labels, labels)


def open_rows(variable: AnyVariable, columns: Columns) -> Mask:
    """The rows that leave more than one value possible."""
    if not isinstance(variable, Numeric):
        labels = possible_labels(variable, columns, MAX_CLAIM_CELLS)
        return np.array([mask.bit_count() > 1 for mask in labels.choices])[labels.choice]
    column = _numbers(variable, columns)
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
    column = _numbers(variable, columns)
    is_empty = (column.low_end == End.OPEN) & (column.high_end == End.OPEN)
    return bool((open_rows(variable, columns) & ~is_empty).any())

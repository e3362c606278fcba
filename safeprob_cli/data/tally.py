"""The groups of like rows of all tables that a source holds, and the way back from a group to its line."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np

from safeprob_cli.data.cells import Cell, CellError
from safeprob_cli.data.counting import NO_NUMBER, CodedColumn, TableCount
from safeprob_cli.data.headers import header_hint
from safeprob_cli.data.keys import Key
from safeprob_cli.data.table import file_error
from safeprob_cli.errors import InputError, refuse
from safeprob_cli.limits.data import MAX_BAD_CELLS, MAX_DATA_FAULTS, MAX_SCALE_DIGITS
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, as_float, integers, times

T = TypeVar("T")

_LONGEST_SCALE = 10**MAX_SCALE_DIGITS

NO_ROW = Cell("no row", declared_missing=True)
"""What a case of a long table holds where it lacks the row to read."""

Groups = Indices | slice
"""Some groups of a tally. In an array, -1 stands for a row that is not there."""


class Tally:
    """Groups are numbered through all tables, in the tables' order."""

    def __init__(self, counts: Sequence[TableCount], keys: Sequence[Key]) -> None:
        self.counts = counts
        self.rows: Indices = np.concatenate([count.rows for count in counts])
        """How many rows each group has."""
        self.starts = np.cumsum([0, *(len(count.rows) for count in counts)])
        self._columns = {key: _joined([count.columns[key] for count in counts]) for key in keys}

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, key: Key, groups: Groups = slice(None)) -> CodedColumn:
        column = self._columns[key]
        if isinstance(groups, slice):
            return column
        code = column.code[groups]
        arrays: list[Exact | None] = [column.digits, column.places, column.squares]
        digits, places, squares = (None if own is None else own[groups] for own in arrays)
        absent = groups < 0
        if not absent.any():
            return CodedColumn(column.words, code, digits, places, squares, column.whole)
        if places is not None:
            places = np.where(absent, NO_NUMBER, places)
        code = np.where(absent, len(column.words), code.astype(np.int64))
        return CodedColumn([*column.words, NO_ROW], code, digits, places, squares, column.whole)

    def where(self, key: Key, test: Callable[[Cell], bool]) -> Mask:
        """The groups whose cell is a word that passes the test."""
        column = self._columns[key]
        passes: Mask = np.array([test(word) for word in column.words], dtype=bool)[column.code]
        return passes if column.places is None else passes & (column.places == NO_NUMBER)

    def approximate_totals(self, key: Key) -> Floats:
        """The sum of a key's numbers over the rows of each group. A word that is no number counts as 0."""
        column = self._columns[key]
        assert column.digits is not None and column.places is not None
        words = np.array([as_float(word.number or 0.0) for word in column.words])[column.code]
        is_word = column.places == NO_NUMBER
        plain = column.digits.astype(float) * 10.0 ** -np.where(is_word, 0, column.places).astype(float)
        totals: Floats = np.where(is_word, words * self.rows, plain * self.rows if key.kind == "number" else plain)
        return totals

    def chosen(self, groups: Groups, which: Mask) -> Indices:
        """The numbers of those of `groups` that a mask picks."""
        return np.arange(len(self))[groups][which]

    def locate(self, groups: Indices) -> tuple[TableCount, int]:
        """The table and the number of the first row among these groups."""
        part = int(np.searchsorted(self.starts, groups.min(), side="right")) - 1
        own = groups[groups < self.starts[part + 1]] - self.starts[part]
        return self.counts[part], int(self.counts[part].first_rows[own].min())

    def refusal(self, groups: Indices, key: Key, message: str, hint: str | None = None) -> InputError:
        """The error for a key's cell in the first row among these groups."""
        count, row = self.locate(groups)
        column = count.positions[key]
        return InputError([count.table.fault(row, column, message, header_hint(count.table, row, column) or hint)])

    def explain(self, groups: Indices, keys: Sequence[Key], decode: Callable[..., object]) -> InputError:
        """The error that `decode` finds in the first row among these groups, given that row's own cells."""
        count, row = self.locate(groups)
        (texts,) = count.table.head(1, start=row)
        try:
            decode(*(count.cell(key, texts[count.positions[key]]) for key in keys))
        except CellError as error:
            return self.refusal(groups, keys[error.offset] if len(keys) > 1 else keys[0], error.message, error.hint)
        return file_error(count.table.file, "the file changed while it was being read")

    def decoded(self, groups: Groups, keys: Sequence[Key], decode: Callable[..., T]) -> tuple[dict[int, T], Indices]:
        """Calls `decode` once on each distinct choice of the keys' words that occurs in these groups.

        Returns the result of each choice by its number, and the choice of each group; a group with a plain number has
        the choice 0, which is not decoded for it. Raises InputError if `decode` refuses a choice.
        """
        columns = [self.column(key, groups) for key in keys]
        choice, cells = _choices(columns)
        places = columns[0].places
        is_word = np.ones(len(choice), dtype=bool) if places is None else places == NO_NUMBER
        results: dict[int, T] = {}
        refused = []
        for number in np.flatnonzero(np.bincount(choice if places is None else choice[is_word])).tolist():
            try:
                results[number] = decode(*cells[number])
            except CellError:
                refused.append(number)
                if len(refused) == MAX_BAD_CELLS:
                    break
        if refused:
            faulty = [self.chosen(groups, is_word & (choice == number)) for number in refused]
            faulty.sort(key=self._rank)
            raise InputError(self.explain(own, keys, decode).faults[0] for own in faulty[:MAX_DATA_FAULTS])
        return results, choice

    def _rank(self, groups: Indices) -> tuple[int, int]:
        count, row = self.locate(groups)
        return self.counts.index(count), row


def _choices(columns: Sequence[CodedColumn]) -> tuple[Indices, Sequence[tuple[Cell, ...]]]:
    """Numbers the distinct words of one column, or the distinct pairs of words of two."""
    if len(columns) == 1:
        return columns[0].code, [(word,) for word in columns[0].words]
    left, right = columns
    pairs, choice = np.unique(left.code.astype(np.int64) * len(right.words) + right.code, return_inverse=True)
    return choice, [(left.words[pair // len(right.words)], right.words[pair % len(right.words)]) for pair in pairs]


def _joined(parts: Sequence[CodedColumn]) -> CodedColumn:
    """The same key of several tables as one column."""
    if len(parts) == 1:
        return parts[0]
    numbers: dict[Cell, int] = {}
    renumbered = [[numbers.setdefault(word, len(numbers)) for word in part.words] for part in parts]
    kind = np.min_scalar_type(len(numbers))
    code = np.concatenate([np.array(new, kind)[part.code] for new, part in zip(renumbered, parts, strict=True)])
    arrays = zip(*((part.digits, part.places, part.squares) for part in parts), strict=True)
    digits, places, squares = (None if own[0] is None else np.concatenate(own) for own in arrays)
    return CodedColumn(list(numbers), code, digits, places, squares, all(part.whole for part in parts))


def _distinct_places(places: Indices) -> list[int]:
    present = np.flatnonzero(np.bincount(places - NO_NUMBER)) + NO_NUMBER
    return [own for own in present.tolist() if own != NO_NUMBER]


def scale_for(columns: Sequence[CodedColumn], others: Iterable[Fraction]) -> int:
    """A common denominator of the columns' plain numbers and some other numbers."""
    places = [own for column in columns if column.places is not None for own in _distinct_places(column.places)]
    scale: int = 10 ** max([0, *places])
    for denominator in {value.denominator for value in others}:
        scale = math.lcm(scale, denominator)
        if scale >= _LONGEST_SCALE:
            message = f"the common denominator of a column's numbers has more than {MAX_SCALE_DIGITS:,} digits"
            raise refuse(message, hint="write them as decimals")
    return scale


def scaled(column: CodedColumn, words: Mapping[int, Fraction], scale: int) -> Exact:
    """Each group's number times `scale`. `words` gives the value of a word by its code; any other word is 0."""
    assert column.digits is not None and column.places is not None
    word_values = integers([int(words.get(code, 0) * scale) for code in range(len(column.words))])
    is_word = column.places == NO_NUMBER
    parts = [(is_word, word_values[column.code[is_word]])]
    for places in _distinct_places(column.places):
        own = column.places == places
        parts.append((own, times(column.digits[own], int(scale / Fraction(10) ** places))))
    values = np.zeros(len(column.code), dtype=np.result_type(*(part for _, part in parts)))
    for own, part in parts:
        values[own] = part
    return values

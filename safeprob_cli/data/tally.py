"""The groups of like rows of all tables that a source holds, and the way back from a group to its line."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from safeprob_cli.data.cells import Cell, CellError
from safeprob_cli.data.counting import NO_NUMBER, CodedColumn, TableCount
from safeprob_cli.data.headers import header_hint
from safeprob_cli.data.keys import Key
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.limits.data import MAX_BAD_CELLS, MAX_DATA_FAULTS
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, as_float

T = TypeVar("T")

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
        digits = None if column.digits is None else column.digits[groups]
        places = None if column.places is None else column.places[groups]
        squares = None if column.squares is None else column.squares[groups]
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
        return InputError([_fault(count, row, key, CellError(message, hint))])

    def explain(self, groups: Indices, keys: Sequence[Key], decode: Callable[..., object]) -> Fault:
        """The fault that `decode` finds in the first row among these groups, given that row's own cells."""
        count, row = self.locate(groups)
        (texts,) = count.table.head(1, start=row)
        try:
            decode(*(count.cell(key, texts[count.positions[key]]) for key in keys))
        except CellError as error:
            return _fault(count, row, keys[error.offset] if len(keys) > 1 else keys[0], error)
        return Fault("the file changed while it was being read", file=count.table.file)

    def decoded(
        self, groups: Groups, keys: Sequence[Key], decode: Callable[..., T]
    ) -> tuple[Mapping[int, tuple[Cell, T]], Indices]:
        """Calls `decode` once on each distinct choice of the keys' words that occurs in these groups.

        Returns the first cell and the result of each choice by its number, and the choice of each group; a group with
        a plain number has the choice 0, which is not decoded for it. Raises InputError if `decode` refuses a choice.
        """
        columns = [self.column(key, groups) for key in keys]
        choice, cells = _choices(columns)
        places = columns[0].places
        is_word = np.ones(len(choice), dtype=bool) if places is None else places == NO_NUMBER
        results: dict[int, tuple[Cell, T]] = {}
        refused = []
        for number in np.flatnonzero(np.bincount(choice if places is None else choice[is_word])).tolist():
            try:
                results[number] = cells[number][0], decode(*cells[number])
            except CellError:
                refused.append(number)
                if len(refused) == MAX_BAD_CELLS:
                    break
        if refused:
            faulty = [self.chosen(groups, is_word & (choice == number)) for number in refused]
            faulty.sort(key=self._rank)
            raise InputError(self.explain(own, keys, decode) for own in faulty[:MAX_DATA_FAULTS])
        return results, choice

    def _rank(self, groups: Indices) -> tuple[int, int]:
        count, row = self.locate(groups)
        return self.counts.index(count), row


def _fault(count: TableCount, row: int, key: Key, error: CellError) -> Fault:
    column = count.positions[key]
    return count.table.fault(row, column, error.message, header_hint(count.table, row, column) or error.hint)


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
    digits = _concatenated([part.digits for part in parts])
    places = _concatenated([part.places for part in parts])
    squares = _concatenated([part.squares for part in parts])
    return CodedColumn(list(numbers), code, digits, places, squares, all(part.whole for part in parts))


def _concatenated(arrays: Sequence[Exact | None]) -> Exact | None:
    """A key has such an array in every table or in none."""
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if present else None

"""What stands for a case: a group of like rows, or in a long table the rows that share an identifier."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from safeprob_cli.data.cells import Cell, GapMarks, group_key
from safeprob_cli.data.counting import NO_NUMBER
from safeprob_cli.data.keys import Key
from safeprob_cli.data.tally import Groups, Tally, scale_for, scaled
from safeprob_cli.errors import Fault, InputError, KeyPath
from safeprob_cli.labels import cite, did_you_mean
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import marks, numbered
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, sums

_TIME_ON_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:")


class RowUnits:
    """Each row is a case, or stands for several. A unit is a group of the tally."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.repeats: Indices = tally.rows
        """How many like rows, or cases of a long table, each unit stands for."""
        self.of_group: Groups = slice(None)
        """The unit of each group."""

    def groups(self, keys: Sequence[Key], gaps: GapMarks, among: Mask) -> Groups:
        """For each unit `among` the chosen, the group that holds its cells of these keys."""
        return slice(None) if among.all() else np.flatnonzero(among)


class CaseUnits(RowUnits):
    """A long table. A unit is one case."""

    def __init__(self, tally: Tally, case: Mapping[Key, GapMarks], logged: Mask) -> None:
        """`case` has the columns that name a case. The groups that are not `logged` are those of a roster."""
        super().__init__(tally)
        self._case = list(case)
        self._logged = logged
        parts = [identifiers(tally, key, gaps) for key, gaps in case.items()]
        for key, numbers in zip(case, parts, strict=True):
            if (numbers < 0).any():
                hint = "every row of a long table must name its case"
                raise tally.refusal(np.flatnonzero(numbers < 0), key, "this row has no case", hint)
        self.of_group = self._cases = row_numbers(parts, len(tally))
        self.repeats = np.ones(int(self._cases.max()) + 1, dtype=np.int64)

    def check_on_roster(self) -> None:
        """Raises InputError for a case that the roster lacks."""
        listed = marks(self._cases[~self._logged], len(self.repeats))
        strangers = np.flatnonzero(~listed[self._cases])
        if len(strangers):
            message = f"the case {self._name(strangers[:1])} is not on the roster"
            groups = np.flatnonzero(self._cases == self._cases[strangers[0]])
            raise self.tally.refusal(groups, self._case[0], message, "add it there, spelt in the same way")

    def groups(self, keys: Sequence[Key], gaps: GapMarks, among: Mask) -> Groups:
        """A value may be given in some of a case's rows only. Raises InputError if a case has two."""
        filled = ~np.logical_and.reduce([self.tally.where(key, gaps.__contains__) for key in keys])
        chosen = np.empty(len(self.repeats), dtype=np.int64)
        chosen[self._cases] = np.arange(len(self._cases))
        chosen[self._cases[filled]] = np.flatnonzero(filled)
        for key in keys:
            differs = np.logical_or.reduce([value != value[chosen[self._cases]] for value in self._values(key)])
            varying = self._cases[differs & filled & among[self._cases]]
            if len(varying):
                groups = np.flatnonzero(self._cases == varying.min())
                message = f"{cite(str(key.column))} varies within the case {self._name(groups)}"
                hint = "to read a variable from one row of each case, give it `at`, as in `at: {visit: 7}`"
                raise self.tally.refusal(groups, key, message, hint)
        return chosen[among]

    def groups_at(self, at: Mapping[str, Sequence[str]], among: Mask, path: KeyPath) -> Indices:
        """For each chosen case, the group of its row with these values; -1 if it has none."""
        matched = [matching(self.tally, column, values, (*path, column)) for column, values in at.items()]
        found = np.flatnonzero(np.logical_and.reduce([self._logged, *matched]))
        if not len(found):
            raise InputError([Fault("no row has all these values together", path, on_key=True)])
        found = found[among[self._cases[found]]]
        repeated = np.flatnonzero(sums(self.tally.rows[found], self._cases[found], len(self.repeats)) > 1)
        if len(repeated):
            groups = found[self._cases[found] == repeated[0]]
            message = f"the case {self._name(groups)} has this row and another with the values of `at`"
            hint = "delete one, or add a column to `at` that tells them apart"
            raise self.tally.refusal(groups, self._case[0], message, hint)
        chosen = np.full(len(self.repeats), -1)
        chosen[self._cases[found]] = found
        return chosen[among]

    def _values(self, key: Key) -> list[Exact]:
        """Arrays that are all equal for two groups if their cells are."""
        column = self.tally.column(key)
        word = numbered(map(group_key, column.words))[column.code]
        if column.places is None:
            return [word]
        return [np.where(column.places == NO_NUMBER, word, -1), scaled(column, {}, scale_for([column], []))]

    def _name(self, groups: Indices) -> str:
        columns = [self.tally.column(key, groups) for key in self._case]
        return cite(", ".join(column.words[column.code[0]].text for column in columns))


def identifiers(tally: Tally, key: Key, gaps: GapMarks) -> Indices:
    """Numbers the cases, clusters or strata that a column names; -1 for none.

    Identifiers that differ in case differ. A number is never taken for missing, as 99 may well be a cluster.
    """
    column = tally.column(key)

    def is_missing(cell: Cell) -> bool:
        return cell.is_error or cell.declared_missing or (not cell.text[-1:].isdigit() and cell in gaps)

    names = ["" if is_missing(cell) else cell.text.removesuffix(".0") for cell in column.words]
    numbers = {name: number for number, name in enumerate(sorted({"", *names}), -1)}
    return np.array([numbers[name] for name in names]).take(column.code)


def _is_on_day(cell: Cell, day: str) -> bool:
    """A time at midnight reads as its date, so a date must match the other times of that day too."""
    return cell.text.startswith(day) and bool(_TIME_ON_DAY.match(cell.text)) and len(day) == len("2024-01-05")


def matching(tally: Tally, column: str, values: Sequence[str], path: KeyPath) -> Mask:
    """The groups whose cell is one of the values."""
    return tally.where(Key(column), matching_cells(tally, column, values, path).__contains__)


def matching_cells(tally: Tally, column: str, values: Sequence[str], path: KeyPath) -> set[Cell]:
    """A column's cells that are one of the values. Raises InputError for a value that no row has: it may be a slip."""
    words = tally.column(Key(column)).words
    present = [words[code] for code in np.flatnonzero(np.bincount(tally.column(Key(column)).code)).tolist()]
    keys = {cell: {group_key(spelling) for spelling in cell.spellings} for cell in present}
    texts = [spelling.text for cell in present for spelling in cell.spellings]
    chosen: set[Cell] = set()
    faults = []
    for value in values:
        wanted = group_key(Cell(value))
        own = [cell for cell in present if wanted in keys[cell] or cell.text == value or _is_on_day(cell, value)]
        chosen.update(own)
        if not own:
            hint = "list each value, not a range" if ".." in value else did_you_mean(value, texts)
            faults.append(Fault(f"no row has {cite(value)} in the column {cite(column)}", path, hint))
    if faults:
        raise InputError(faults)
    return chosen

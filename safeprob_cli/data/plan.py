"""Which columns a request needs, how much of each, and where they are in a table."""

import math
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from safeprob_cli.data.cells import Cell, GapMarks
from safeprob_cli.data.headers import Sought
from safeprob_cli.data.keys import UNMARKED, Key
from safeprob_cli.data.label_cells import LabelDecoder
from safeprob_cli.data.suspects import Role, role_of
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.errors import Fault, InputError, KeyPath, refuse
from safeprob_cli.labels import cite, did_you_mean, fold
from safeprob_cli.model.data import Reading, Request
from safeprob_cli.model.events import Labelled

MARKS = tuple(Key(position, "mark") for position in range(3))
"""A row of totals names itself in one of the first columns."""

_NOT_POSITIVE = ((-math.inf, 0.0),)
_ZERO = ((0.0, 0.0),)
"""Keeps the zeros of half-samples out of sums, so that it shows whether there are any."""


class ReadPlan:
    def __init__(self, request: Request, tables: Sequence[DataTable] = ()) -> None:
        """The patterns of replicate weights match the columns of `tables`, so the plan is made again with them."""
        self.request = request
        self.variables = {reading.variable.name: self._keys_of(reading) for reading in request.readings}
        self.count = None if request.count is None else Key(request.count, "number", _NOT_POSITIVE)
        kind: Literal["number", "sum"] = "number" if request.case else "sum"
        self.weight = None if request.weight is None else Key(request.weight, kind, _NOT_POSITIVE)
        is_brr = request.replicates is not None and request.replicates.method == "brr"
        replicate = Key("", "number" if request.case else "float sum", _ZERO if is_brr else ())
        self.replicates = [replicate._replace(column=name) for name in self._replicate_columns(tables)]
        self._places: dict[Key, KeyPath] = {}
        for key, place in self._named_keys():
            self._places.setdefault(key, (*request.path, *place))
        self.keys = [*self._places, *MARKS]
        self.columns = [str(key.column) for key in self._places]
        """The names of all columns that are read."""
        amounts = [str(key.column) for key in (self.count, self.weight, *self.replicates) if key is not None]
        self.design = [*amounts, *request.cluster, *request.strata, *request.case]
        """The names of those that every case must fill."""

    def _replicate_columns(self, tables: Sequence[DataTable]) -> list[str]:
        request = self.request
        if request.replicates is None or not tables:
            return []
        names = {fold(name): name for table in tables for name in table.names}
        names.pop(fold(request.weight or ""), None)
        path = (*request.path, "replicates", "columns")
        for pattern in request.replicates.patterns:
            if not any(_fits(name, pattern) for name in names):
                hint = did_you_mean(pattern, list(names.values()))
                raise refuse(f"no column but the `weight` matches {cite(pattern)}", path, hint)
        columns = [name for name in names.values() if self._is_replicate(name)]
        if len(columns) < 2:
            raise refuse("a variance needs at least two replicate weights", path, 'use a pattern, such as "repwt*"')
        return columns

    def _is_replicate(self, name: str) -> bool:
        replicates = self.request.replicates
        return replicates is not None and any(_fits(name, pattern) for pattern in replicates.patterns)

    def gaps(self, reading: Reading) -> GapMarks:
        entries = self.request.missing if reading.missing is None else reading.missing
        return GapMarks(entries, frees_numbers=reading.missing is not None and not entries)

    def gaps_in(self, column: str) -> GapMarks:
        """For a column of `where`: as the variable that is read from it has them, if there is one."""
        own = (reading for reading in self.request.readings if fold(column) in map(fold, reading.columns))
        return next(map(self.gaps, own), GapMarks(self.request.missing))

    def _keys_of(self, reading: Reading) -> tuple[Key, ...]:
        gaps = self.gaps(reading)
        if not isinstance(reading.variable, Labelled):
            reserved = (*gaps.spans, *GapMarks(reading.number_codes).spans)
            return tuple(Key(column, "number", reserved) for column in reading.columns)
        if reading.bins:
            landmarks = LabelDecoder(reading, reading.variable.labels, gaps).landmarks()
            return (Key(reading.column, "measurement", tuple(gaps.spans), tuple(landmarks or [0.0])),)
        return tuple(Key(column) for column in reading.columns)

    def _named_keys(self) -> Iterator[tuple[Key, KeyPath]]:
        request = self.request
        for column in request.where:
            yield Key(column), ("where", column)
        for reading in request.readings:
            name = reading.variable.name
            yield from ((key, ("columns", name)) for key in self.variables[name])
            yield from ((Key(column), ("columns", name, "at", column)) for column in reading.at)
            yield from ((Key(column), ("columns", name, "censored", column)) for column in reading.censored)
        for key, word in ((self.count, "count"), (self.weight, "weight")):
            if key is not None:
                yield key, (word,)
        yield from ((key, ("replicates", "columns")) for key in self.replicates)
        for columns, word in ((request.cluster, "cluster"), (request.strata, "strata"), (request.case, "case")):
            yield from ((Key(column), (word,)) for column in columns)

    @property
    def sought(self) -> Sought:
        like_data = any(
            LabelDecoder(reading, reading.variable.labels, GapMarks(())).is_word(Cell(column))
            for reading in self.request.readings
            if isinstance(reading.variable, Labelled)
            for column in reading.columns
        )
        return Sought(self.columns, like_data, self._may_be_needed)

    def _may_be_needed(self, name: str, label: str) -> bool:
        return self._is_replicate(name) or role_of(name, label) not in (None, Role.REPLICATE, Role.STRATUM)

    @property
    def used(self) -> list[str]:
        """The columns that some key or claim names."""
        request = self.request
        idle = {("columns", name) for name in request.only_declared}
        return [str(key.column) for key, place in self._named_keys() if place not in idle]

    def positions(self, table: DataTable, elsewhere: Collection[str] = ()) -> dict[Key, int]:
        """The column of each key. Raises InputError for a name that the table has never, or twice.

        A column that is read `elsewhere` gets the position after the table's last.
        """
        positions: dict[Key, int] = {}
        faults = []
        for key, place in self._places.items():
            name = str(key.column)
            found = [len(table.names)] if name in elsewhere else table.columns_called(name)
            if not found:
                where = f" in its header on line {table.header_line}" if table.header_line else ""
                message = f"{cite(Path(table.file).name)} has no column {cite(name)}{where}"
                faults.append(Fault(message, place, did_you_mean(name, table.names)))
            elif len(found) > 1:
                message = f"columns {found[0] + 1} and {found[1] + 1} are both called {cite(name)}"
                faults.append(Fault(message, (), "rename one", False, table.file, table.header_line, found[1] + 1))
            else:
                positions[key] = found[0]
        if faults:
            raise InputError(faults)
        for column in positions.values():
            if column in table.unreadable:
                raise file_error(table.file, f"the column {cite(table.names[column])} {table.unreadable[column]}")
        identifiers = (*self.request.cluster, *self.request.strata, *self.request.case)
        of_variables = {key for keys in self.variables.values() for key in keys}
        explained = {at for key, at in positions.items() if key in of_variables or key.column not in identifiers}
        for position, mark in enumerate(MARKS):
            is_free = position < len(table.names) and position not in explained and position not in table.typed
            positions[mark] = position if is_free else UNMARKED
        return positions

    def design_columns(self, table: DataTable) -> set[int]:
        """Those that every case must fill."""
        return {column for name in self.design for column in table.columns_called(name)}


def _fits(name: str, pattern: str) -> bool:
    return fold(name) == fold(pattern) or fnmatchcase(fold(name), fold(pattern))

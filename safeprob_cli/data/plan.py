"""Which columns a request needs, how much of each, and where they are in a table."""

import math
from collections.abc import Iterator
from pathlib import Path

from safeprob_cli.data.cells import Cell, GapMarks
from safeprob_cli.data.headers import Sought
from safeprob_cli.data.keys import UNMARKED, Key
from safeprob_cli.data.label_cells import LabelDecoder
from safeprob_cli.data.table import DataTable, nearest
from safeprob_cli.errors import Fault, InputError, KeyPath
from safeprob_cli.labels import cite, fold
from safeprob_cli.model.data import Reading, Request
from safeprob_cli.model.events import Labelled

MARKS = tuple(Key(position, "mark") for position in range(3))
"""A row of totals names itself in one of the first columns."""

_NOT_POSITIVE = ((-math.inf, 0.0),)


class ReadPlan:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.variables = {reading.variable.name: self._keys_of(reading) for reading in request.readings}
        self.count = None if request.count is None else Key(request.count, "number", _NOT_POSITIVE)
        self.weight = None
        if request.weight is not None:
            self.weight = Key(request.weight, "sum" if request.case is None else "number", _NOT_POSITIVE)
        self._places: dict[Key, KeyPath] = {}
        for key, place in self._named_keys():
            self._places.setdefault(key, (*request.path, *place))
        self.keys = [*self._places, *MARKS]

    def gaps(self, reading: Reading) -> GapMarks:
        entries = self.request.missing if reading.missing is None else reading.missing
        return GapMarks(entries, frees_numbers=reading.missing == ())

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
        for key, word in ((self.count, "count"), (self.weight, "weight")):
            if key is not None:
                yield key, (word,)
        for identifier, word in ((request.cluster, "cluster"), (request.strata, "strata"), (request.case, "case")):
            if identifier is not None:
                yield Key(identifier), (word,)

    @property
    def sought(self) -> Sought:
        like_data = any(
            LabelDecoder(reading, reading.variable.labels, GapMarks(())).is_word(Cell(column))
            for reading in self.request.readings
            if isinstance(reading.variable, Labelled)
            for column in reading.columns
        )
        return Sought([str(key.column) for key in self._places], like_data)

    def positions(self, table: DataTable) -> dict[Key, int]:
        """The column of each key. Raises InputError for a name that the table has never, or twice."""
        positions: dict[Key, int] = {}
        faults = []
        for key, place in self._places.items():
            name = str(key.column)
            found = table.columns_called(name)
            if not found:
                where = f" in its header on line {table.header_line}" if table.header_line else ""
                message = f"{cite(Path(table.file).name)} has no column {cite(name)}{where}"
                faults.append(Fault(message, place, nearest(name, table.names)))
            elif len(found) > 1:
                message = f"columns {found[0] + 1} and {found[1] + 1} are both called {cite(name)}"
                faults.append(Fault(message, (), "rename one", False, table.file, table.header_line, found[1] + 1))
            else:
                positions[key] = found[0]
        if faults:
            raise InputError(faults)
        table.check_readable(list(positions.values()))
        identifiers = (self.request.cluster, self.request.strata, self.request.case)
        explained = self.variable_columns(table) | {
            at for key, at in positions.items() if key.column not in identifiers
        }
        for position, mark in enumerate(MARKS):
            is_free = position < len(table.names) and position not in explained and position not in table.typed
            positions[mark] = position if is_free else UNMARKED
        return positions

    def variable_columns(self, table: DataTable) -> set[int]:
        names = (str(key.column) for keys in self.variables.values() for key in keys)
        return {column for name in names for column in table.columns_called(name)}

    def design_columns(self, table: DataTable) -> set[int]:
        """Those that every case must fill."""
        request = self.request
        names = (request.count, request.weight, request.cluster, request.strata, request.case)
        return {column for name in names if name is not None for column in table.columns_called(name)}

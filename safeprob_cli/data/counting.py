"""The query that folds one table into groups of like rows, and gives each word a small code."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from safeprob_cli.data.cells import CURRENCY_SIGNS, Cell, DecimalMark
from safeprob_cli.data.keys import UNMARKED, Key, decimal_mark, is_empty, key_sql
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.labels import cite
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, plus, times

NO_NUMBER = -1000
"""The `places` of a group whose cell is a word."""

_PIECE_BITS = 31
"""DuckDB sums in 128 bits and numpy holds 64, so a sum of digits is fetched in two pieces."""
_SEARCHED_WORDS = 64
"""So few words are sought in a list; more need the hash table of an enum."""
_FEW_KEYS = 10
"""A column for late words takes 9 bytes a row and key."""
_WORTH_GROUPING = 0.7
"""Rows are grouped if that shrinks the first of them to less than this share."""


class CodedColumn(NamedTuple):
    """One key's cells, with an entry in each array for each group of rows."""

    words: Sequence[Cell]
    code: Indices
    """An index into `words`. It means nothing where the cell is a plain number."""
    digits: Exact | None = None
    """A plain number is `digits / 10^places`. For a key that is summed, this is the sum over the group."""
    places: Indices | None = None
    squares: Floats | None = None
    """For a key that is summed, the sum of the squares of the digits."""
    whole: bool = True
    """For a key that is summed, whether all its plain numbers are whole."""


class TableCount:
    """The groups of one table's rows. Making it runs the query.

    The words are listed from the first rows, and the query returns any later word as text. Where that would take
    too much memory, a later word has the words listed from all rows and the query run again.
    """

    def __init__(
        self, table: DataTable, positions: Mapping[Key, int], decimal: DecimalMark, *, drop_empty: bool
    ) -> None:
        self.table = table
        self.positions = positions
        self.decimals = {
            key: decimal_mark(table, column, decimal, numeric=key.kind != "text") if key.kind != "mark" else None
            for key, column in positions.items()
        }
        self._names = {key: f"k{index}" for index, key in enumerate(positions)}
        self._sql = {
            key: key_sql(key, self._names[key], table, positions[key], self.decimals[key]) for key in positions
        }
        self._kept = f"NOT ({all_empty(table)})" if drop_empty else "true"
        self._codes: dict[Key, str] = {}
        self._words: dict[Key, list[str]] = {}

        self._learn_words(list(positions), from_all_rows=False)
        self._grouped = True
        groups, rows = table.db.row(f"SELECT count(*), sum(size) FROM ({self._query(table.sample)})")
        self._grouped = groups < _WORTH_GROUPING * (rows or 0)
        found = table.db.arrays(self._query(table.relation))
        unknown = [key for key, name in self._names.items() if np.ma.is_masked(found[name])]
        if self._returns_late_words:
            for key in unknown:
                found[self._names[key]] = self._with_late_words(key, found)
        elif unknown:
            del found
            self._learn_words(unknown, from_all_rows=True)
            found = table.db.arrays(self._query(table.relation))
        self.rows: Indices = np.asarray(found["size"], dtype=np.int64)
        """How many rows each group has."""
        self.columns = {key: self._column(key, found) for key in positions}

    @cached_property
    def first_rows(self) -> Indices:
        """The number of each group's first row. This reads the table again, which only faults pay for."""
        with self.table.blamed():
            rows: Indices = self.table.db.arrays(self._query(self.table.numbered, placed=True))["first_row"]
        return rows

    @property
    def _returns_late_words(self) -> bool:
        return self._grouped or len(self.positions) <= _FEW_KEYS

    def _with_late_words(self, key: Key, found: Mapping[str, Any]) -> Indices:
        """The key's codes, with new ones for the words that its list lacked."""
        name, words = self._names[key], self._words[key]
        late = np.ma.getmaskarray(found[name])
        texts = np.ma.getdata(found[f"{name}_late"])[late].tolist()
        new_codes = {text: code for code, text in enumerate(dict.fromkeys(texts), len(words))}
        words += new_codes
        codes: Indices = np.ma.getdata(found[name]).astype(np.min_scalar_type(len(words)))
        codes[late] = [new_codes[text] for text in texts]
        return codes

    def _with_steps(self, relation: str) -> str:
        depth = max(len(sql.steps) for sql in self._sql.values())
        relation = f"(FROM {relation} WHERE {self._kept})"
        for level in range(depth):
            steps = ", ".join(sql.steps[level] for sql in self._sql.values() if level < len(sql.steps))
            relation = f"(SELECT *, {steps} FROM {relation})"
        return relation

    def _learn_words(self, keys: Sequence[Key], *, from_all_rows: bool) -> None:
        """Lists the keys' words, and writes the SQL that gives a word's place in its list.

        A long list becomes an enum. It is always made from all rows, since a word that an enum lacks is very slow.
        """
        db = self.table.db
        relation = self._with_steps(self.table.relation if from_all_rows else self.table.sample)
        lists = ", ".join(f"list_sort(list(DISTINCT {self._sql[key].word}), 'ASC', 'NULLS LAST')" for key in keys)
        variable = db.new_name("words")
        db.rows(f"SET VARIABLE {variable} = (SELECT [{lists}] FROM {relation})")
        (found,) = db.row(f"SELECT getvariable('{variable}')")
        unlisted = []
        for index, (key, texts) in enumerate(zip(keys, found, strict=True), 1):
            filled = [text for text in texts or () if text is not None]
            listed, word = f"getvariable('{variable}')[{index}]", f"{self._names[key]}_word"
            if len(filled) <= _SEARCHED_WORDS:
                self._words[key] = ["", "", *filled]
                self._codes[key] = f"list_position([NULL] || {listed}, {word})::UTINYINT"
            elif from_all_rows:
                enum = db.new_name("enum")
                words = f"SELECT unnest({listed}) UNION SELECT '' EXCEPT SELECT NULL ORDER BY 1"
                db.rows(f"CREATE TYPE {enum} AS ENUM ({words})")
                (self._words[key],) = db.row(f"SELECT enum_range(NULL::{enum})")
                self._codes[key] = f"enum_code(coalesce({word}, '')::{enum})"
            else:
                unlisted.append(key)
        if unlisted:
            self._learn_words(unlisted, from_all_rows=True)

    def _query(self, relation: str, *, placed: bool = False) -> str:
        """Groups are sorted, and rows keep their order, so that every run gives the same arrays.

        Words get their codes after the rows are grouped, which looks each up once for a group.
        """
        words = {f"{name}_word": self._sql[key].word for key, name in self._names.items()}
        numbers: dict[str, str] = {}
        totals = {"size": ("count", "*", "BIGINT")} if self._grouped else {"size": ("", "1", "BIGINT")}
        if placed:
            totals["first_row"] = "min", "place", "BIGINT"
        for key, name in self._names.items():
            sql = self._sql[key]
            if sql.digits is None:
                continue
            digits = f"coalesce({sql.digits}, 0)"
            numbers[f"{name}_places"] = f"coalesce({sql.places}, {NO_NUMBER})::SMALLINT"
            if key.kind == "number":
                numbers[f"{name}_number"] = digits
                continue
            if key.kind == "float sum":
                totals[f"{name}_number"] = "sum", digits, "DOUBLE"
                continue
            totals[f"{name}_upper"] = "sum", f"{digits} >> {_PIECE_BITS}", "BIGINT"
            totals[f"{name}_lower"] = "sum", f"{digits} & {2**_PIECE_BITS - 1}", "BIGINT"
            totals[f"{name}_squares"] = "sum", f"{digits}::DOUBLE * {digits}::DOUBLE", "DOUBLE"
            totals[f"{name}_all_whole"] = "bool_and", f"coalesce({name}_value = floor({name}_value), true)", "BOOLEAN"

        selected = [f"{value} AS {name}" for name, value in (words | numbers).items()]
        for name, (function, value, kind) in totals.items():
            selected.append(f"{function if self._grouped else ''}({value})::{kind} AS {name}")
        groups = f"SELECT {', '.join(selected)} FROM {self._with_steps(relation)}"
        if self._grouped:  # Grouping by a constant is far from free.
            varying = [f"{name}_word" for key, name in self._names.items() if self.positions[key] != UNMARKED]
            groups += f" GROUP BY {', '.join([*varying, *numbers])}"
        codes = ", ".join(f"{self._codes[key]} AS {name}" for key, name in self._names.items())
        returned = [*self._names.values(), *numbers, *totals]
        if self._returns_late_words:
            returned += [
                f"CASE WHEN {name} IS NULL THEN {name}_word END AS {name}_late" for name in self._names.values()
            ]
        query = f"SELECT {', '.join(returned)} FROM (SELECT *, {codes} FROM ({groups}))"
        return f"{query} ORDER BY {', '.join(words | numbers)}" if self._grouped else query

    def _column(self, key: Key, found: Mapping[str, Any]) -> CodedColumn:
        name = self._names[key]
        words = [self.cell(key, text) for text in self._words[key]]
        if key.kind != "text":
            self._refuse_mixed_currencies(key, words)
        if key.kind != "sum":
            return CodedColumn(words, found[name], found.get(f"{name}_number"), found.get(f"{name}_places"))
        digits = plus(times(found[f"{name}_upper"], 2**_PIECE_BITS), found[f"{name}_lower"])
        whole = bool(found[f"{name}_all_whole"].all())
        return CodedColumn(words, found[name], digits, found[f"{name}_places"], found[f"{name}_squares"], whole)

    def _refuse_mixed_currencies(self, key: Key, words: Sequence[Cell]) -> None:
        signs = [sign for sign in CURRENCY_SIGNS if any(sign in word.text and word.number for word in words)]
        if len(signs) > 1:
            message = f"the column {cite(str(key.column))} has amounts in both {signs[0]} and {signs[1]}"
            raise file_error(self.table.file, message, "convert them to one currency")

    def cell(self, key: Key, text: str) -> Cell:
        return self.table.cell(self.positions[key], text.strip(), self.decimals[key])


def all_empty(table: DataTable) -> str:
    """SQL for whether a row is empty in every column."""
    return " AND ".join(is_empty(f"c{column}") for column in range(len(table.names)))

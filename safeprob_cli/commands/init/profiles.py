"""What each column of a data file holds, for drafting a spec. Import this lazily, as it loads DuckDB."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from safeprob_cli.commands.init.guesses import Profile
from safeprob_cli.data.database import Database, open_database
from safeprob_cli.data.headers import Sought
from safeprob_cli.data.keys import is_plain
from safeprob_cli.data.sources import open_tables
from safeprob_cli.data.table import Table
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.model.data import FileForm, FileSource

MAX_COLUMNS = 2000
_LISTED_TEXTS = 100
_CODES = (-9999, -999, -99, -98, -9, -8, 98, 99, 998, 999, 9999, 99999)
"""Numbers that surveys use for a missing answer."""


class Sheet(NamedTuple):
    """An open data file. Rows are numbered from 1."""

    db: Database
    table: Table
    columns: Sequence[Profile]
    rows: int
    """Those with a cell that is not empty."""
    last_row: int
    last: Sequence[str]
    """The cells of the last such row."""

    def place(self, column: Profile) -> int:
        return self.table.names.index(column.name)

    def combinations(self, columns: Sequence[Profile]) -> int:
        cells = ", ".join(_cell(self.place(column)) for column in columns)
        return int(self.db.row(f"SELECT count(*) FROM (SELECT DISTINCT {cells} FROM filled)")[0])

    def split(self, key: Profile, labels: list[str], weight: Profile) -> tuple[int, float, float]:
        """The first row with one of these labels, the weight of such rows, and that of the others."""
        self.db.connection.execute("SET VARIABLE labels = ?", [labels])
        return self._split(f"list_contains(getvariable('labels'), {_cell(self.place(key))})", weight)

    def split_last(self, weight: Profile) -> tuple[float, float]:
        return self._split(f"place = {self.last_row}", weight)[1:]

    def _split(self, chosen: str, weight: Profile) -> tuple[int, float, float]:
        amount = _number(f"c{self.place(weight)}")
        ((row, own, others),) = self.db.rows(
            f"""SELECT min(place) FILTER (chosen), sum(amount) FILTER (chosen), sum(amount) FILTER (NOT chosen)
            FROM (SELECT place, {chosen} AS chosen, {amount} AS amount FROM filled)"""
        )
        return row, own or 0, others or 0


@contextmanager
def open_sheet(file: Path, encoding: str) -> Iterator[Sheet]:
    with open_database() as db:
        _, (table,) = open_tables(db, FileSource(Path(), str(file)), FileForm(encoding), Sought(), ())
        if len(table.names) > MAX_COLUMNS:
            raise InputError([Fault(f"a draft reads at most {MAX_COLUMNS:,} columns", file=str(file))])
        with table.blamed():
            db.rows(f"CREATE TABLE cells AS FROM {table.relation}")
        places = range(len(table.names))
        joined = f"concat({', '.join(f'c{index}' for index in places)})"
        db.connection.execute(
            f"CREATE VIEW filled AS SELECT *, rowid + 1 AS place FROM cells WHERE trim({joined}) > ''"
        )
        ((rows, last_row),) = db.rows("SELECT count(*), max(place) FROM filled")
        if not rows:
            raise InputError([Fault("the file has no rows of data", file=str(file))])
        (last,) = db.rows(f"FROM cells WHERE rowid = {last_row - 1}")
        columns = [_profile(db, index, table.names) for index in places]
        yield Sheet(db, table, columns, rows, last_row, [(cell or "").strip() for cell in last])


def _number(cell: str) -> str:
    return f"CASE WHEN {is_plain(cell)} THEN try_cast({cell} AS DOUBLE) END"


def _cell(index: int) -> str:
    return f"trim(coalesce(c{index}, ''))"


def _profile(db: Database, index: int, names: tuple[str, ...]) -> Profile:
    db.connection.execute(
        f"""CREATE OR REPLACE TABLE texts AS SELECT *, {_number("cell")} AS value
        FROM (SELECT {_cell(index)} AS cell, count(*) AS n FROM cells GROUP BY ALL)"""
    )
    ((rows, distinct, numbers, whole),) = db.rows(
        """SELECT coalesce(sum(n), 0), count(*), coalesce(sum(n) FILTER (isfinite(value)), 0),
            bool_and(value = floor(value)) FROM texts"""
    )

    def commonest(condition: str) -> dict[str, int]:
        return dict(db.rows(f"SELECT cell, n FROM texts WHERE {condition} ORDER BY n DESC, cell LIMIT {_LISTED_TEXTS}"))

    codes = _missing_codes(db)
    coded = f"list_contains({codes}::DOUBLE[], value)"
    quartiles = db.rows(
        f"""SELECT min(value) FILTER (below >= total * quarter / 4) FROM range(5) AS quarters(quarter), (
            SELECT value, sum(n) OVER (ORDER BY value) AS below, sum(n) OVER () AS total
            FROM texts WHERE isfinite(value) AND NOT {coded}) GROUP BY quarter ORDER BY quarter"""
    )
    spread = tuple(value for (value,) in quartiles)
    words = commonest("value IS NULL OR isinf(value)")
    texts, ordered = commonest("true"), bool(whole) and index + 1 < len(names) and _below_next(db, index)
    return Profile(names[index], rows, distinct, texts, words, commonest(coded), numbers, bool(whole), spread, ordered)


def _below_next(db: Database, index: int) -> bool:
    above = f"{_number(f'c{index}')} > {_number(f'c{index + 1}')}"
    return not list(db.rows(f"SELECT 1 FROM cells WHERE {above} LIMIT 1"))


def _missing_codes(db: Database) -> list[int]:
    """Those of the usual codes that lie far from all other numbers of the column."""
    ((least, most),) = db.rows(f"SELECT min(value), max(value) FROM texts WHERE value NOT IN {_CODES}")
    if least is None:
        return []
    return [code for code in _CODES if (code < 0 <= least) or abs(code) > 5 * max(-least, most)]

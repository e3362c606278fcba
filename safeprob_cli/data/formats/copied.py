"""Rows that a library has read into Python, handed to DuckDB as text."""

import csv
import datetime
from collections.abc import Iterable, Sequence

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.delimited import read_csv_sql


def as_text(value: object) -> str:
    """A value as a CSV file would hold it. A time at midnight is its date, and a whole float has no decimals."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def copied_relation(db: Database, rows: Iterable[Sequence[str]], width: int) -> str:
    """The rows as a relation of text columns, kept in the database's scratch folder."""
    copy = db.new_file()
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return read_csv_sql(copy, width)

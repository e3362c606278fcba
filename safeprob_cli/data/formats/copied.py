"""Rows that a library has read into Python, handed to DuckDB as text."""

import csv
import datetime
import json
from collections.abc import Iterable, Sequence

import numpy as np

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.delimited import read_csv_sql


def as_text(value: object) -> str:
    """A value as a CSV file would hold it. A time at midnight is its date, and a whole float has no decimals."""
    match value:
        case str():
            return value
        case float():
            return "" if value != value else repr(float(value)).removesuffix(".0")
        case bool():
            return str(value).lower()
        case bytes():
            return value.decode(errors="backslashreplace")
        case datetime.datetime():
            in_utc = value.astimezone(datetime.UTC).replace(tzinfo=None) if value.tzinfo else value
            return str(in_utc).removesuffix(" 00:00:00")
        case datetime.timedelta():
            hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
            return f"{'-' if value.days < 0 else ''}{hours:02}{str(rest).removeprefix('0')}"
        case list() | tuple() | set() | np.ndarray(ndim=1):
            return json.dumps(list(map(as_text, value)), ensure_ascii=False)
    return "" if value is None else str(value)


def copied_relation(db: Database, rows: Iterable[Sequence[str]], width: int) -> str:
    """The rows as a relation of text columns, kept in the database's scratch folder."""
    copy = db.new_file()
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return read_csv_sql(copy, width)

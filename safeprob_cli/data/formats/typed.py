"""Typed values as text: in SQL for Parquet files and data frames, and in Python for rows that a library has read."""

import csv
import datetime
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.delimited import read_csv_sql

_LISTS = ("list", "array")
_IN_UTC = {
    "timestamp with time zone": "make_timestamp(epoch_us({}))",
    "timestamptz_ns": "make_timestamp_ns(epoch_ns({}))",
}


class TextColumn(NamedTuple):
    name: str
    """A field of a struct is named with dots, as `model.score`."""
    sql: str
    is_text: bool
    """Whether it was stored as text."""


def text_columns(name: str, value: str, kind: Any) -> Iterator[TextColumn]:
    """The columns that a value of a DuckDB type gives: one for each field of a struct, or else one."""
    if kind.id != "struct":
        yield TextColumn(name, _text_sql(value, kind.id), kind.id in ("varchar", "blob", "enum"))
        return
    for position, (field, field_kind) in enumerate(kind.children, 1):
        yield from text_columns(f"{name}.{field}", f"struct_extract_at({value}, {position})", field_kind)


def _text_sql(value: str, kind: str) -> str:
    """The value as a CSV file would hold it. A float is the shortest decimal that stands for it."""
    if kind in ("float", "double"):
        # The test is made on the text: a file's statistics leave NaN out, and DuckDB trusts them in a comparison.
        return f"CASE WHEN NOT ends_with({value}::VARCHAR, 'nan') THEN {value}::VARCHAR END"
    if kind == "blob":
        return f"coalesce(try(decode({value})), {value}::VARCHAR)"
    if kind in _LISTS:
        return f"to_json({value})::VARCHAR"
    if kind.startswith("timestamp"):
        in_utc = _IN_UTC.get(kind, "{}").format(value)
        return f"regexp_replace({in_utc}::VARCHAR, ' 00:00:00$', '')"
    return f"{value}::VARCHAR"


def text_relation(columns: Sequence[TextColumn], stored: str) -> str:
    selected = ", ".join(f"{column.sql} AS c{position}" for position, column in enumerate(columns))
    return f"(SELECT {selected} FROM {stored})"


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

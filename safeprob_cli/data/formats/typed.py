"""Relations with typed columns, as Parquet files and data frames have, turned into text."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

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
        yield TextColumn(name, _as_text(value, kind.id), kind.id in ("varchar", "blob", "enum"))
        return
    for position, (field, field_kind) in enumerate(kind.children, 1):
        yield from text_columns(f"{name}.{field}", f"struct_extract_at({value}, {position})", field_kind)


def _as_text(value: str, kind: str) -> str:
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

"""Tables in memory: pandas, Polars, Arrow, and whatever else offers Arrow's C stream. None of them is imported."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import duckdb

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.typed import as_text, text_columns, text_relation
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.errors import InputError

FRAME = "<data frame>"

_PYTHON_DTYPES = ("object", "category", "period", "interval", "Sparse", "float16", "float128", "halffloat", "complex")
"""Columns of pandas that DuckDB would refuse, or would round to a type that it guesses from a sample."""


class _ArrowStream:
    """Shows DuckDB nothing of a frame but Arrow's stream interface, which needs no further library."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


class _Registered(NamedTuple):
    """The columns of a frame that DuckDB has been given."""

    names: list[str]
    not_text: frozenset[str] = frozenset()
    """Those that held no text, although DuckDB gets them as text."""
    left_out: tuple[str, ...] = ()
    """Further columns, of types that DuckDB cannot read."""


class _FrameTable(DataTable):
    def diagnosis(self) -> InputError:
        return file_error(FRAME, "a column holds a value that cannot be read", "pass only the columns of the spec")


def open_frame(db: Database, frame: Any) -> DataTable:
    library = type(frame).__module__.partition(".")[0]
    if hasattr(frame, "to_frame") and not hasattr(frame, "columns"):  # A Series.
        frame = frame.to_frame()
    if library == "polars":
        frame = frame.lazy().collect()
        frame = frame.cast({name: str for name, kind in frame.schema.items() if str(kind) == "Null"})
    view = db.new_name("frame")
    try:
        if hasattr(frame, "reset_index"):
            names, not_text, left_out = _register_pandas(db, view, frame)
        elif hasattr(frame, "__arrow_c_stream__"):
            names, not_text, left_out = _register_stream(db, view, frame)
        else:
            hint = "give a path, or a pandas, Polars or Arrow table"
            raise file_error(FRAME, f"a {type(frame).__name__} is not a table", hint)
        kinds = db.connection.table(view).types
    except duckdb.Error as error:
        raise file_error(FRAME, f"this table cannot be read: {str(error).splitlines()[0]}") from None
    aliases = [f"v{position}" for position in range(len(names))]
    columns = [column for stored in zip(names, aliases, kinds, strict=True) for column in text_columns(*stored)]
    readable = len(columns)
    columns += [column for name in left_out for column in text_columns(name, "NULL", duckdb.sqltype("VARCHAR"))]
    relation = text_relation(columns, f"{view} AS stored({', '.join(aliases)})")
    table = _FrameTable(db, FRAME, [column.name for column in columns], relation)
    table.typed = {position for position, own in enumerate(columns) if not own.is_text or own.name in not_text}
    reason = "has a type that cannot be read; cast it to text or to a plain number"
    table.unreadable = dict.fromkeys(range(readable, len(columns)), reason)
    return table


def _register_pandas(db: Database, view: str, frame: Any) -> _Registered:
    """The named levels of the index are columns too, as after a `groupby`."""
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = (frame.reset_index(level=levels) if levels else frame).reset_index(drop=True)
    columns = [own for name, series in frame.items() for own in _plain_columns(str(name), series)]
    plain = type(frame)({f"v{position}": series for position, (_, series, _) in enumerate(columns)}, copy=False)
    db.connection.register(view, plain)
    return _Registered([name for name, _, _ in columns], frozenset(name for name, _, typed in columns if typed))


def _plain_columns(name: str, series: Any) -> Iterator[tuple[str, Any, bool]]:
    """A column of pandas with its Python objects as text, and whether none of them was text before.

    A column of dictionaries gives a column for each key.
    """
    if not str(series.dtype).startswith(_PYTHON_DTYPES):
        yield name, series, False
        return
    series = series.astype(object)
    filled = series.dropna()
    kinds = set(map(type, filled.to_numpy()))
    if kinds == {dict}:
        for key in dict.fromkeys(key for record in filled for key in record):
            field = type(series)([record.get(key) for record in filled], filled.index, dtype=object)
            yield from _plain_columns(f"{name}.{key}", field.reindex(series.index))
    else:
        texts = series if kinds == {str} else series.map(as_text, na_action="ignore")
        yield name, texts.astype(object).where(series.notna(), ""), str not in kinds


def _register_stream(db: Database, view: str, frame: Any) -> _Registered:
    """A stream that can be read only once, such as a database cursor's, is copied."""
    if not hasattr(frame, "__len__") or not hasattr(frame, "select"):
        db.connection.register(f"{view}_stream", _ArrowStream(frame))
        db.rows(f"CREATE TABLE {view} AS FROM {view}_stream")
        return _Registered(db.connection.table(view).columns)
    names: list[str] = getattr(frame, "column_names", None) or frame.columns
    if _is_readable(db, view, frame):
        return _Registered(names)
    readable = [name for name in names if _is_readable(db, view, frame.select([name]))]
    db.connection.register(view, _ArrowStream(frame.select(readable)))
    return _Registered(readable, left_out=tuple(name for name in names if name not in readable))


def _is_readable(db: Database, view: str, frame: Any) -> bool:
    """Registers a frame as `view`, and tries its first row."""
    try:
        db.connection.register(view, _ArrowStream(frame))
        db.rows(f"SELECT count(COLUMNS(*)) FROM (FROM {view} LIMIT 1)")
    except duckdb.Error:
        return False
    return True

"""Tables in memory: pandas, Polars, Arrow, and whatever else offers Arrow's C stream. None of them is imported."""

from typing import Any

import duckdb

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.typed import text_columns, text_relation
from safeprob_cli.data.table import DataTable, file_error

FRAME = "<data frame>"


class _ArrowStream:
    """Shows DuckDB nothing of a frame but Arrow's stream interface, which needs no further library."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


def open_frame(db: Database, frame: Any) -> DataTable:
    library = type(frame).__module__.partition(".")[0]
    if library == "polars" and hasattr(frame, "collect"):
        frame = frame.collect()
    name = db.new_name("frame")
    try:
        if hasattr(frame, "reset_index") and hasattr(frame, "columns"):
            names = _register_pandas(db, name, frame)
        elif hasattr(frame, "__arrow_c_stream__"):
            names = _register_stream(db, name, frame)
        else:
            hint = "give a path, or a pandas, Polars or Arrow table"
            raise file_error(FRAME, f"a {type(frame).__name__} is not a table", hint)
        kinds = db.connection.table(name).types
    except duckdb.Error as error:
        raise file_error(FRAME, f"this table cannot be read: {str(error).splitlines()[0]}") from None
    columns = [
        column
        for position, (own, kind) in enumerate(zip(names, kinds, strict=True))
        for column in text_columns(own, f"v{position}", kind)
    ]
    stored = f"{name} AS stored({', '.join(f'v{position}' for position in range(len(names)))})"
    table = DataTable(db, FRAME, [column.name for column in columns], text_relation(columns, stored))
    table.typed = {position for position, column in enumerate(columns) if not column.is_text}
    return table


def _register_pandas(db: Database, name: str, frame: Any) -> list[str]:
    """The named levels of the index are columns too, as after a `groupby`."""
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    if levels:
        frame = frame.reset_index(level=levels)
    names = [str(column) for column in frame.columns]
    frame = frame.set_axis([f"v{position}" for position in range(len(names))], axis="columns")
    for column, kind in frame.dtypes.items():
        if str(kind).startswith(("category", "period", "interval", "Sparse", "float16", "complex")):
            frame[column] = frame[column].astype(object).map(str, na_action="ignore")
    db.connection.register(name, frame)
    return names


def _register_stream(db: Database, name: str, frame: Any) -> list[str]:
    """A stream that can be read only once, such as a database cursor's, is copied."""
    if hasattr(frame, "__len__"):
        db.connection.register(name, _ArrowStream(frame))
    else:
        db.connection.register(f"{name}_stream", _ArrowStream(frame))
        db.rows(f"CREATE TABLE {name} AS FROM {name}_stream")
    return [str(own) for own in getattr(frame, "column_names", None) or db.connection.table(name).columns]

"""JSON Lines: an object a line. A nested field is a column with a dotted name, and an absent one an empty cell."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from safeprob_cli.data.database import Database, sql_path, sql_text
from safeprob_cli.data.formats.text import TextFile, nth_filled_line, write_tidy
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.errors import Fault
from safeprob_cli.limits.data import MAX_LINE_BYTES


class JsonLinesTable(DataTable):
    def __init__(self, db: Database, text: TextFile) -> None:
        self._path = db.new_file()
        self._lines = write_tidy(text, self._path)
        objects = f"""read_ndjson_objects({sql_path(self._path)}, maximum_object_size = {MAX_LINE_BYTES},
            compression = 'uncompressed', hive_partitioning = false, ignore_errors = true)"""
        try:
            structure, others = db.row(
                f"""SELECT json_group_structure(json), count(*) FILTER (json IS NULL OR json NOT LIKE '{{%')
                FROM {objects}"""
            )
        except duckdb.Error:
            raise text.too_long(None) from None
        if others:
            numbered = f"(SELECT json, row_number() OVER () AS place FROM {objects})"
            (row,) = db.row(f"SELECT min(place) FROM {numbered} WHERE json IS NULL OR json NOT LIKE '{{%'")
            hint = "JSON Lines has one whole object on each line; `jq -c` writes that"
            raise file_error(text.file, "this line is not a JSON object", hint, nth_filled_line(self._path, row))
        fields = list(_fields(json.loads(structure), ()))
        if not fields:
            raise file_error(text.file, "the objects in this file have no fields")
        pointers = ", ".join(sql_text(_pointer(path)) for path, _ in fields)
        cells = ", ".join(f"nullif(texts[{index + 1}], 'NaN') AS c{index}" for index in range(len(fields)))
        stored = f"(SELECT {cells} FROM (SELECT json_extract_string(json, [{pointers}]) AS texts FROM {objects}))"
        super().__init__(db, text.file, [".".join(path) for path, _ in fields], stored)
        self.typed = {column for column, (_, kind) in enumerate(fields) if kind != "VARCHAR"}

    def blank_lines(self, rows: int) -> int:
        if rows and rows + self.skip != self._lines.lines - self._lines.empty:
            raise file_error(self.file, "some rows of the file could not be read")
        return self._lines.empty

    def fault(self, row: int, column: int, message: str, hint: str | None = None) -> Fault:
        return Fault(message, hint=hint, file=self.file, line=nth_filled_line(self._path, row + self.skip))


def _fields(structure: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    """The leaves of DuckDB's summary of all objects, each with its type."""
    if isinstance(structure, dict):
        for name, inner in structure.items():
            yield from _fields(inner, (*path, name))
    elif path:
        yield path, structure


def _pointer(path: tuple[str, ...]) -> str:
    """A JSON Pointer (RFC 6901)."""
    return "".join("/" + name.replace("~", "~0").replace("/", "~1") for name in path)

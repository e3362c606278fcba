"""Parquet files. Folders such as `year=2024` in a file's path give it further columns, as in Hive and Spark."""

import glob
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import duckdb

from safeprob_cli.data.database import Database, sql_path, sql_text
from safeprob_cli.data.formats.typed import TextColumn, text_columns, text_relation
from safeprob_cli.data.table import DataTable, SourceFile, file_error
from safeprob_cli.errors import Fault

_WIDEST_DECIMAL = 38
"""DuckDB reads a decimal with more digits as a float."""
_VERSION_LOGS = {"a Delta Lake": "_delta_log", "a Hudi": ".hoodie", "an Iceberg": "metadata/*.metadata.json"}
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def _partitions(file: SourceFile) -> dict[str, str]:
    pairs = (folder.partition("=") for folder in Path(file.name).parts[:-1])
    return {unquote(name): "" if text == _HIVE_NULL else unquote(text) for name, is_pair, text in pairs if is_pair}


class _Field(NamedTuple):
    """An entry of a file's schema, which lists a tree depth first."""

    name: str
    children: int | None
    precision: int | None
    kind: str


class ParquetTable(DataTable):
    """Files with one schema, read as one table."""

    def __init__(self, db: Database, files: Sequence[SourceFile], schema: Sequence[_Field]) -> None:
        self._files = files
        tops = list(_top_fields(schema))
        aliases = ", ".join(f"v{position}" for position in range(len(tops)))
        paths = ", ".join(sql_path(file.path) for file in files)
        stored = f"read_parquet([{paths}], hive_partitioning = false) AS stored({aliases})"
        kinds = db.connection.sql(f"SELECT {aliases} FROM {stored}").types
        columns: list[TextColumn] = []
        too_wide: list[int] = []
        for position, ((name, digits), kind) in enumerate(zip(tops, kinds, strict=True)):
            own = list(text_columns(name, f"v{position}", kind))
            if digits > _WIDEST_DECIMAL:
                too_wide += range(len(columns), len(columns) + len(own))
            columns += own
        stored_names = {column.name for column in columns}
        columns += [self._partition(name) for name in _partitions(files[0]) if name not in stored_names]
        super().__init__(db, files[0].file, [column.name for column in columns], text_relation(columns, stored))
        self.typed = {position for position, column in enumerate(columns) if not column.is_text}
        reason = f"holds decimals of more than {_WIDEST_DECIMAL} digits, which cannot be read exactly; store it as text"
        self.unreadable = dict.fromkeys(too_wide, reason)

    def _partition(self, name: str) -> TextColumn:
        texts = ", ".join(sql_text(_partitions(file)[name]) for file in self._files)
        return TextColumn(name, f"[{texts}][file_index::BIGINT + 1]", is_text=False)

    def fault(self, row: int, column: int, message: str, hint: str | None = None) -> Fault:
        for file in self._files:
            (rows,) = self.db.row(f"SELECT num_rows FROM parquet_file_metadata({sql_path(file.path)})")
            if row + self.skip <= rows:
                break
            row -= rows
        return super().fault(row, column, message, hint)._replace(file=file.file)


def _top_fields(schema: Sequence[_Field]) -> Iterator[tuple[str, int]]:
    """The names as stored, since `read_parquet` renames duplicates, each with the most digits of a decimal in it."""
    fields = iter(schema[1:])
    for top in fields:
        digits, below = top.precision or 0, top.children or 0
        while below:
            inner = next(fields)
            digits = max(digits, inner.precision or 0)
            below += (inner.children or 0) - 1
        yield top.name, digits


def _refuse_versioned_tables(files: Sequence[SourceFile]) -> None:
    """Such a table's files also hold its deleted and replaced rows. Only its log says which are live."""
    folders = {folder: file for file in files for folder in file.path.resolve().parents}
    for (folder, file), (kind, log) in itertools.product(folders.items(), _VERSION_LOGS.items()):
        if glob.glob(log, root_dir=folder):
            hint = "its files also keep deleted rows, so export the table to Parquet in another folder"
            raise file_error(file.file, f"the file is part of {kind} table", hint)


def open_parquet(db: Database, files: Sequence[SourceFile], *, apart: bool) -> Iterator[DataTable]:
    """A table for each schema that the files have, or with `apart` for each file."""
    _refuse_versioned_tables(files)
    alike: dict[object, tuple[list[SourceFile], list[_Field]]] = {}
    for file in files:
        query = f"""SELECT name, num_children, precision, concat(type, converted_type, logical_type, scale)
            FROM parquet_schema({sql_path(file.path)})"""
        try:
            schema = [_Field(*row) for row in db.rows(query)]
        except (duckdb.Error, UnicodeError):
            raise file_error(file.file, "the file is damaged or cut short") from None
        shape = file if apart else (tuple(schema), tuple(_partitions(file)))
        alike.setdefault(shape, ([], schema))[0].append(file)
    for same, schema in alike.values():
        try:
            yield ParquetTable(db, same, schema)
        except duckdb.Error:
            raise file_error(same[0].file, "the file is damaged or cut short") from None

"""A local data file as a DuckDB relation of text columns `c0`, `c1`, ...

Only positions and numbers are written into SQL. A path is a parameter, and names stay in Python.
"""

import glob
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from safeprob_cli.data import delimited
from safeprob_cli.data.delimited import Header, Text
from safeprob_cli.errors import Fault, InputError

_BATCH_ROWS = 10_000
_BUFFER_BYTES = 8 * delimited.MAX_LINE_CHARACTERS
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"\xfd7zX": "compressed with xz",
}


BadCell = tuple[int, int, str, str | None]
"""Its row (from 1), its column (from 0), the message and a hint."""


class Database(NamedTuple):
    connection: duckdb.DuckDBPyConnection
    scratch: Path

    def rows(self, query: str) -> Iterator[tuple[Any, ...]]:
        result = self.connection.execute(query)
        while batch := result.fetchmany(_BATCH_ROWS):
            yield from batch


class Table(NamedTuple):
    """A data file whose column names are known."""

    file: Path
    names: tuple[str, ...]
    text: tuple[Text, Header] | None
    """None for Parquet."""

    def faults(self, problems: Sequence[BadCell]) -> InputError:
        file = str(self.file)
        if self.text is None:
            return InputError(
                Fault(f"row {row:,}: {message}", hint=hint, file=file, line=row, column=column + 1)
                for row, column, message, hint in problems
            )
        lines = delimited.lines_of(*self.text, [problem[:2] for problem in problems])
        return InputError(
            Fault(message, hint=hint, file=file, line=lines[row, column], column=column + 1)
            for row, column, message, hint in problems
        )


class Scan(NamedTuple):
    """A relation that holds every row of a table, in order."""

    relation: str
    skipped: int = 0
    """The lines above the header and the blank lines, which it leaves out."""


@contextmanager
def database() -> Iterator[Database]:
    """A private database that loads no extensions, and spills only into a folder that goes with it."""
    with tempfile.TemporaryDirectory(prefix="safeprob-") as scratch:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(Path(scratch, "spill")),
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield Database(connection, Path(scratch))


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Replace DuckDB's errors, whose text quotes lines of the file."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except (duckdb.OutOfMemoryException, MemoryError):
        raise InputError([Fault("the file has too many distinct rows for memory", file=str(file))]) from None
    except (duckdb.Error, UnicodeError):
        raise InputError([Fault("the file is damaged or cut short", file=str(file))]) from None
    except OSError as error:
        raise InputError([Fault(f"cannot read the file: {error.strerror}", file=str(file))]) from None


def open_table(db: Database, file: Path, encoding: str, locate: Callable[[Text], Header]) -> Table:
    """The first bytes tell the format, whatever the file is called."""
    with file.open("rb") as stream:
        magic = stream.read(4)
    if magic == b"PAR1":
        return Table(file, _parquet_names(db, file), None)
    text = Text(file, encoding, magic.startswith(b"\x1f\x8b"))
    if magic in _OTHER_FORMATS:
        raise text.fault(f"the file is {_OTHER_FORMATS[magic]}", hint="save it as CSV, gzipped CSV or Parquet")
    header = locate(text)
    return Table(file, header.names, (text, header))


def _point_at(db: Database, file: Path) -> None:
    """An absolute path is never a URL. DuckDB takes every path for a glob, so it is escaped."""
    db.connection.execute("SET VARIABLE file = ?", [glob.escape(str(file.resolve()))])


def _parquet_names(db: Database, file: Path) -> tuple[str, ...]:
    """The names as stored, since `read_parquet` renames duplicates."""
    _point_at(db, file)
    names: list[str] = []
    nested = 0
    schema = list(db.rows("SELECT name, num_children FROM parquet_schema(getvariable('file'))"))
    for name, children in schema[1:]:
        if nested:
            nested -= 1
        else:
            names.append(name.strip())
        nested += children or 0
    return tuple(names)


def scan(db: Database, table: Table, first_pass: Callable[[str], int]) -> Scan:
    """Run `first_pass`, which counts the rows of the relation that it is given, on all rows of the table.

    DuckDB can lose rows without a word, as after a change of line ending. So it reads a text file in place
    only if it finds one row for each line. Any other file is first rewritten, which is slower.
    """
    if table.text is None:
        relation = _parquet(db, table)
        first_pass(relation)
        return Scan(relation)
    text, header = table.text
    width = len(header.names)
    if text.is_utf8 and (counted := delimited.count_lines(text)):
        lines, blank = counted
        relation = _csv(db, text, width, header.delimiter, header.last_line)
        with suppress(duckdb.InvalidInputException):
            if (width > 1 or not blank) and first_pass(relation) == lines - header.last_line > 0:
                return Scan(relation, header.line - 1 + blank)
    copy = Text(db.scratch / "clean.csv", "utf-8", False)
    written, blank = delimited.write_clean(text, header, copy.file)
    relation = _csv(db, copy, width, ",", 0)
    if first_pass(relation) != written:
        raise text.fault("some rows of the file could not be read")
    return Scan(relation, header.line - 1 + blank)


def _csv(db: Database, text: Text, width: int, delimiter: str, skip: int) -> str:
    _point_at(db, text.file)
    columns = ", ".join(f"'c{index}': 'VARCHAR'" for index in range(width))
    return f"""read_csv(
        getvariable('file'), columns = {{{columns}}}, auto_detect = false, header = false, skip = {skip},
        delim = chr({ord(delimiter)}), quote = '"', escape = '"', strict_mode = true,
        hive_partitioning = false, compression = '{"gzip" if text.zipped else "none"}',
        max_line_size = {_BUFFER_BYTES // 2}, buffer_size = {_BUFFER_BYTES})"""


def _parquet(db: Database, table: Table) -> str:
    _point_at(db, table.file)
    names = ", ".join(f"c{index}" for index in range(len(table.names)))
    stored = f"read_parquet(getvariable('file'), hive_partitioning = false) AS stored({names})"
    types = [row[1] for row in db.rows(f"DESCRIBE SELECT * FROM {stored}")]
    cells = ", ".join(f"{_as_text(f'c{index}', kind)} AS c{index}" for index, kind in enumerate(types))
    return f"(SELECT {cells} FROM {stored})"


def _as_text(column: str, kind: str) -> str:
    """A typed value as a CSV file would hold it. A float is the shortest decimal that stands for it."""
    if kind in ("FLOAT", "DOUBLE"):
        return f"nullif({column}, 'nan')::VARCHAR"
    if kind == "TIMESTAMP WITH TIME ZONE":
        column = f"make_timestamp(epoch_us({column}))"
    if kind.startswith("TIMESTAMP"):
        return f"regexp_replace({column}::VARCHAR, ' 00:00:00$', '')"
    return f"{column}::VARCHAR"

"""An open table, whatever its format: a DuckDB relation of text columns `c0`, `c1`, ..."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import duckdb

from safeprob_cli.data.cells import Cell, DecimalMark
from safeprob_cli.data.database import Database
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import fold
from safeprob_cli.limits.data import MAX_TABLE_COLUMNS

_SAMPLE_ROWS = 20_000
_SAMPLE_CELLS = 200_000


def file_error(file: str, message: str, hint: str | None = None, line: int | None = None) -> InputError:
    return InputError([Fault(message, hint=hint, file=file, line=line)])


class SourceFile(NamedTuple):
    path: Path
    name: str
    """As the spec has it."""
    file: str
    """As faults name it."""


class Codebook(NamedTuple):
    """What a file declares about the values of one column, by their text."""

    value_labels: Mapping[str, str] = {}
    missing: frozenset[str] = frozenset()
    errors: frozenset[str] = frozenset()
    """A spreadsheet's error values, such as #DIV/0!."""


class DataTable:
    """Rows are numbered from 1 and columns from 0, both within `relation`."""

    def __init__(self, db: Database, file: str, names: Iterable[str], stored: str) -> None:
        self.db = db
        self.file = file
        """As faults name it."""
        self.names = tuple(name.strip() for name in names)
        self.stored = stored
        """The relation of all rows below the header."""
        self.skip = 0
        """How many of them are not data."""
        self.header_line: int | None = None
        self.title_lines = 0
        self.footer_lines = 0
        """Notes below the table, with the empty line above them."""
        self.remarks: list[str] = []
        """Sentences for the report, on choices in opening the file that its author may not expect."""
        self.delimiter: str | None = None
        self.sheet: str | None = None
        self.may_trail = False
        """Whether empty rows at its end may have been left by an editor or a spreadsheet."""
        self.typed: set[int] = set()
        """The columns that the file stores as something other than text."""
        self.codebooks: dict[int, Codebook] = {}
        self.variable_labels: dict[int, str] = {}
        """What an SPSS, Stata or SAS file says that each column holds, as in "Final sampling weight"."""
        self.declared_weight: int | None = None
        """The column by which an SPSS file was weighted when it was saved."""
        self.unreadable: dict[int, str] = {}
        """Columns that cannot be read exactly, with the reason."""
        if len(self.names) > MAX_TABLE_COLUMNS:
            raise file_error(file, f"a table may have at most {MAX_TABLE_COLUMNS:,} columns")

    def skip_rows(self, count: int) -> None:
        self.skip = count
        self.__dict__.pop("sample", None)

    @property
    def relation(self) -> str:
        return f"(FROM {self.stored} OFFSET {self.skip})" if self.skip else self.stored

    @property
    def numbered(self) -> str:
        """The relation with each row's number as `place`. It is read on one thread."""
        return f"(SELECT *, row_number() OVER () AS place FROM {self.relation})"

    @cached_property
    def sample(self) -> str:
        """The first rows, copied into memory."""
        name = self.db.new_name("sample")
        rows = min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(self.names))
        self.db.rows(f"CREATE TABLE {name} AS FROM {self.relation} LIMIT {rows}")
        return name

    def columns_called(self, name: str) -> list[int]:
        """A name matches as a label does: exactly, or else ignoring case and outer spaces."""
        exact = [column for column, own in enumerate(self.names) if own == name]
        return exact or [column for column, own in enumerate(self.names) if fold(own) == fold(name)]

    def cell(self, column: int, text: str, decimal: DecimalMark = None) -> Cell:
        """The text of a cell, with all that the file declares about it."""
        codebook = self.codebooks.get(column)
        if codebook is None:
            return Cell(text, decimal)
        return Cell(text, decimal, codebook.value_labels.get(text), text in codebook.missing, text in codebook.errors)

    def head(self, count: int, start: int = 1) -> list[list[str]]:
        """So many rows from `start` on, without outer spaces."""
        rows = self.db.rows(f"FROM {self.relation} LIMIT {count} OFFSET {start - 1}")
        return [[(text or "").strip() for text in row] for row in rows]

    def fault(self, row: int, column: int, message: str, hint: str | None = None) -> Fault:
        """A fault at a cell. A format without lines gives the row's number as its line."""
        row += self.skip
        return Fault(f"row {row:,}: {message}", hint=hint, file=self.file, line=row, column=column + 1)

    def blank_lines(self, rows: int) -> int:
        """The lines that are no row, given the rows that a query found. Raises InputError if any row was lost."""
        return 0

    def diagnosis(self) -> InputError:
        """Why DuckDB could not read the table."""
        return file_error(self.file, "the file cannot be read; it may be damaged or cut short")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Replaces DuckDB's errors, whose text quotes whole lines of the file."""
        try:
            yield
        except (duckdb.OutOfMemoryException, MemoryError):
            raise file_error(self.file, "the table has too many distinct rows for memory") from None
        except (duckdb.Error, UnicodeError):
            raise self.diagnosis() from None

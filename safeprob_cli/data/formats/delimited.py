"""CSV and its kin. Python's `csv` module looks for the header, and DuckDB reads all rows below it."""

import csv
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import duckdb

from safeprob_cli.data.database import Database, sql_path
from safeprob_cli.data.formats.text import (
    LineCount,
    TextFile,
    count_tidy_lines,
    last_lines,
    line_at,
    nth_filled_line,
    write_tidy,
)
from safeprob_cli.data.headers import HeadRow, Sought, find_header, footer_rows
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.limits.data import MAX_DATA_FAULTS, MAX_FOOTER_ROWS, MAX_HEADER_ROW, MAX_LINE_BYTES

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=((?![\w"])[!-~])"?[,;]*\n', re.IGNORECASE)


def read_csv_sql(path: Path, width: int, delimiter: str = ",", options: str = "header = false") -> str:
    """A tidy UTF-8 file as a relation. DuckDB is told everything, so that it guesses nothing."""
    columns = ", ".join(f"'c{index}': 'VARCHAR'" for index in range(width))
    return f"""read_csv(
        {sql_path(path)}, columns = {{{columns}}}, auto_detect = false, delim = chr({ord(delimiter)}),
        quote = '"', escape = '"', new_line = '\\n', strict_mode = true, hive_partitioning = false,
        compression = 'none', max_line_size = {MAX_LINE_BYTES}, buffer_size = {2 * MAX_LINE_BYTES}, {options})"""


def _head_rows(lines: Sequence[str]) -> Iterator[HeadRow]:
    """The first rows as each delimiter would split them."""
    declared = _DECLARED_DELIMITER.fullmatch(lines[0]) if lines else None
    for delimiter in declared[1] if declared else _DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        line = 1
        with suppress(csv.Error):  # A very long cell ends the search.
            for cells in reader:
                if not (declared and line == 1):
                    yield HeadRow(tuple(map(str.strip, cells)), delimiter, line, reader.line_num)
                line = reader.line_num + 1


def _width(header: HeadRow, rows: Sequence[HeadRow]) -> int:
    """The header's cells, less any nameless ones at its end that the rows do not have."""
    below = [row for row in rows if row.delimiter == header.delimiter and row.line > header.line and row.filled]
    return len(header.cells) if all(len(row.cells) >= len(header.cells) for row in below) else header.filled


def _footer(path: Path, delimiter: str, width: int, rows: int) -> list[bytes]:
    """The lines of notes that end a tidy file with so many lines below its header."""
    lines = last_lines(path, min(rows, MAX_FOOTER_ROWS))
    cells = [next(csv.reader([line.decode(errors="replace")], delimiter=delimiter)) for line in lines]
    footer = lines[len(lines) - footer_rows(cells, width) :]
    ends_a_quoted_cell = any(line.count(b'"') % 2 for line in footer)
    return [] if ends_a_quoted_cell else footer


class DelimitedTable(DataTable):
    """A tidy UTF-8 file whose first line is its header is read in place. Of any other, the rows are copied."""

    def __init__(self, db: Database, text: TextFile, sought: Sought) -> None:
        rows = list(_head_rows(text.first_lines(MAX_HEADER_ROW)))
        header = find_header(text.file, rows, sought)
        assert header.delimiter is not None
        may_stay = text.is_utf8 and not text.zipped and header.last_line == 1
        lines = count_tidy_lines(text.path, header.delimiter) if may_stay else None
        if lines is not None:
            self._path, self._header_rows = text.path, 1
        else:
            self._path, self._header_rows = db.new_file(), 0
            lines = write_tidy(text, self._path, below=header.last_line, delimiter=header.delimiter)
        names = header.cells[: _width(header, rows)]
        footer = _footer(self._path, header.delimiter, len(names), lines.lines - self._header_rows)
        if footer:
            self._path = shutil.copyfile(self._path, db.new_file())
            os.truncate(self._path, self._path.stat().st_size - sum(map(len, footer)))
            lines = LineCount(lines.lines - len(footer), lines.empty - footer.count(b"\n"), ends_empty=False)
        self._text = text
        self._lines = lines
        self._lines_left_out = header.last_line - self._header_rows
        self._options = f"header = false, skip = {self._header_rows}"
        super().__init__(db, text.file, names, read_csv_sql(self._path, len(names), header.delimiter, self._options))
        self.delimiter = header.delimiter
        self.header_line = header.line
        self.title_lines = header.line - 1
        self.footer_lines = len(footer)
        self.may_trail = len(names) > 1 or lines.ends_empty

    def _line_breaks(self, rows: str, columns: int, pattern: str) -> int:
        """How often a pattern occurs within the first cells of these rows."""
        joined = ", ".join(["''", *(f"c{column}" for column in range(columns)), "''"])
        query = f"SELECT sum(len(regexp_extract_all(concat_ws('x', {joined}), '{pattern}'))) FROM {rows}"
        return int(self.db.row(query)[0] or 0)

    def _continued_lines(self, rows: str, columns: int) -> int:
        """The lines that start within those cells, less the empty ones that could be no row."""
        return self._line_breaks(rows, columns, r"\n" if len(self.names) == 1 else r"\n[^\n]")

    def blank_lines(self, rows: int) -> int:
        """DuckDB can lose rows without a word, so every line must be accounted for.

        With one column an empty line is not blank: it is how an empty cell is written.
        """
        empty = self._lines.empty if len(self.names) > 1 else 0
        unexplained = self._lines.lines - self._header_rows - empty - rows - self.skip
        if not unexplained or (self.skip and not rows):
            return empty
        if unexplained != self._continued_lines(self.stored, len(self.names)):
            raise self.diagnosis("some rows of the file could not be read")
        if not empty:
            return 0
        empty_within_cells = self._line_breaks(self.stored, len(self.names), r"\n") - unexplained
        return empty - empty_within_cells

    def fault(self, row: int, column: int, message: str, hint: str | None = None) -> Fault:
        above = row + self.skip - 1
        line = self._header_rows + above + 1
        line += self._continued_lines(f"(FROM {self.stored} LIMIT {above})", len(self.names))
        line += self._continued_lines(f"(FROM {self.stored} LIMIT 1 OFFSET {above})", column)
        if len(self.names) > 1:
            line = nth_filled_line(self._path, line)
        return Fault(message, hint=hint, file=self.file, line=self._lines_left_out + line, column=column + 1)

    def diagnosis(self, otherwise: str = "the file is damaged or cut short") -> InputError:
        """Reads the file again, and has DuckDB list the rows that it rejects."""
        assert self.delimiter is not None
        scans, errors = self.db.new_name("scans"), self.db.new_name("rejects")
        options = f"{self._options}, rejects_scan = '{scans}', rejects_table = '{errors}', rejects_limit = 1000"
        relation = read_csv_sql(self._path, len(self.names), self.delimiter, options)
        try:
            self.db.rows(f"SELECT count(COLUMNS(*)) FROM {relation}")
            rejected = self.db.rows(
                f"""SELECT line_byte_position, min(error_type::VARCHAR) FROM {errors}
                GROUP BY ALL ORDER BY 1 LIMIT {MAX_DATA_FAULTS}"""
            )
        except (duckdb.Error, UnicodeError):
            rejected = []
        faults = [fault for position, kind in rejected for fault in self._rejection(position, kind).faults]
        return InputError(faults) if faults else file_error(self.file, otherwise)

    def _rejection(self, position: int, kind: str) -> InputError:
        line = self._lines_left_out + line_at(self._path, position)
        compared = f"cells than the {len(self.names)} of the header on line {self.header_line}"
        if kind == "MISSING COLUMNS":
            hint = "give the row a cell for every column, or delete it if it is a note"
            return file_error(self.file, f"this row has fewer {compared}", hint, line)
        if kind == "TOO MANY COLUMNS":
            hint = f"put quotes around a cell that holds {self.delimiter!r}"
            return file_error(self.file, f"this row has more {compared}", hint, line)
        if kind.startswith("LINE SIZE"):
            return self._text.too_long(line)
        if kind in ("INVALID ENCODING", "INVALID UNICODE"):
            return self._text.undecodable(line)
        hint = 'close the quote at the end of the cell, and write a quote inside it as ""'
        return file_error(self.file, "a quoted cell in this row does not end where the cell does", hint, line)

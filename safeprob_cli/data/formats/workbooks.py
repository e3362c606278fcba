"""Excel workbooks, through python-calamine."""

import itertools
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import python_calamine as calamine

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.copied import as_text, copied_relation
from safeprob_cli.data.headers import HeadRow, Sought, find_header
from safeprob_cli.data.table import Codebook, DataTable, file_error
from safeprob_cli.errors import Fault
from safeprob_cli.labels import Labels, cite, suggest
from safeprob_cli.limits.data import MAX_HEADER_ROW, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from safeprob_cli.model.data import FileForm

_ADDRESS = re.compile(rb""" r=["']([A-Z]{1,7})([0-9]{1,10})["'][^>/]{0,200}>""")
"""Of a cell that has content, in the XML of a sheet."""
_ENCRYPTED = 1
_CHUNK = 1 << 22


class SheetTable(DataTable):
    def __init__(self, db: Database, path: Path, file: str, form: FileForm, sought: Sought) -> None:
        if zipfile.is_zipfile(path):
            _check_size(path, file)
        try:
            with path.open("rb") as stream, calamine.CalamineWorkbook.from_filelike(stream) as workbook:
                sheet = _chosen_sheet(workbook, file, form.sheet)
        except calamine.PasswordError:
            raise file_error(file, "the workbook has a password", "save a copy without one") from None
        except calamine.CalamineError:
            raise file_error(file, "the workbook is damaged, or this is another kind of Office file") from None
        self._errors: set[str] = set()
        self._decimal_mark = "," if form.decimal == "comma" else "."
        rows = self._texts(sheet)
        head = list(itertools.islice(rows, MAX_HEADER_ROW))
        numbered = [HeadRow(tuple(map(str.strip, row)), None, line, line) for line, row in enumerate(head, 1)]
        header = find_header(file, numbered, sought)
        stored = copied_relation(db, itertools.chain(head[header.line :], rows), len(header.cells))
        super().__init__(db, file, header.cells, stored)
        self.sheet = sheet.name
        self.header_line = header.line
        self.title_lines = header.line - 1
        if self._errors:
            self.codebooks = dict.fromkeys(range(len(self.names)), Codebook(errors=frozenset(self._errors)))

    def _texts(self, sheet: calamine.CalamineSheet) -> Iterator[list[str]]:
        """The rows from A1 to the last that holds anything. Cells that are merged downwards share their value."""
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        while rows and all(value == "" for value in rows[-1]):
            rows.pop()
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        return ([self._text(value) for value in row] for row in rows)

    def _text(self, value: object) -> str:
        if isinstance(value, float):  # A spreadsheet shows and exports 15 digits; the rest are noise from formulas.
            return f"{value:.15g}".replace(".", self._decimal_mark)
        if isinstance(value, calamine.CellError):
            self._errors.add(value.value)
            return value.value
        return as_text(value)

    def fault(self, row: int, column: int, message: str, hint: str | None = None) -> Fault:
        line = self.title_lines + 1 + self.skip + row
        address = f"cell {_column_letters(column)}{line} of the sheet {cite(self.sheet or '')}"
        return Fault(f"{address}: {message}", hint=hint, file=self.file, line=line, column=column + 1)


def _chosen_sheet(workbook: calamine.CalamineWorkbook, file: str, name: str | None) -> calamine.CalamineSheet:
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if name is not None:
        found = Labels(names).find(name)
        if found is None:
            raise file_error(file, f"the workbook has no sheet {cite(name)}", suggest(name, names))
        names = [names[found]]
    sheets = [workbook.get_sheet_by_name(own, load_merged_cells=True) for own in names]
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise file_error(file, "the workbook is empty" if name is None else f"the sheet {cite(name)} is empty")
    if len(filled) > 1:
        listed = ", ".join(cite(sheet.name) for sheet in filled[:8])
        raise file_error(file, f"several sheets have data: {listed}", "name one as `sheet` (for `init`, --sheet)")
    last_row, last_column = filled[0].end or (0, 0)
    _check_cells((last_row + 1) * (last_column + 1), file)
    return filled[0]


def _check_size(path: Path, file: str) -> None:
    """Refuses what calamine would run out of memory on: a huge archive, or a cell far from all others."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            message = f"the workbook unpacks to more than {MAX_WORKBOOK_BYTES // 10**6:,} MB"
            raise file_error(file, message, "save the sheet as CSV")
        if any(member.flag_bits & _ENCRYPTED for member in archive.infolist()):
            raise file_error(file, "the workbook has a password", "save a copy without one")
        for member in archive.namelist():  # Reading a member to its end also checks the size that it declares.
            extent = _extent(archive, member)
            if member.startswith("xl/worksheets/"):
                _check_cells(extent, file)


def _extent(archive: zipfile.ZipFile, member: str) -> int:
    """The cells from A1 to the last row and column with a value. A cell that is only formatted does not count."""
    rows = columns = 0
    with archive.open(member) as stream:
        for chunk in iter(lambda: stream.read(_CHUNK), b""):
            addresses = _ADDRESS.findall(chunk)
            if addresses:
                rows = max(rows, int(addresses[-1][1]))
                columns = max(columns, *map(_column_number, {letters for letters, _ in addresses}))
    return rows * columns


def _check_cells(cells: int, file: str) -> None:
    if cells > MAX_SHEET_CELLS:
        message = f"a sheet may span at most {MAX_SHEET_CELLS:,} cells, from A1 to its last row and column"
        raise file_error(file, message, "delete any stray cell far from the table, or save the sheet as CSV")


def _column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _column_letters(column: int) -> str:
    """A for column 0."""
    before, last = divmod(column, 26)
    return (_column_letters(before - 1) if before else "") + chr(ord("A") + last)

"""Excel workbooks, through python-calamine."""

import itertools
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import python_calamine as calamine

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.typed import as_text, copied_relation
from safeprob_cli.data.formats.workbook_archive import SheetFacts, sheet_facts, unpack
from safeprob_cli.data.headers import HeadRow, Sought, find_header, footer_rows
from safeprob_cli.data.table import Codebook, DataTable, file_error
from safeprob_cli.errors import Fault
from safeprob_cli.labels import Labels, cite, suggest
from safeprob_cli.limits.data import MAX_FOOTER_ROWS, MAX_HEADER_ROW, MAX_SHEET_CELLS
from safeprob_cli.model.data import FileForm

_UNCALCULATED = "has formulas that were never calculated; open the workbook in Excel, recalculate it and save it"


class _Sheet(NamedTuple):
    content: calamine.CalamineSheet
    facts: SheetFacts


class SheetTable(DataTable):
    def __init__(self, db: Database, path: Path, file: str, form: FileForm, sought: Sought) -> None:
        sheets = _filled_sheets(db, path, file, form.sheet)
        sheet, facts = sheets[0] if len(sheets) == 1 else _table_among(sheets, file, sought)
        self._errors: set[str] = set()
        self._decimal_mark = "," if form.decimal == "comma" else "."
        rows = _rows_of(sheet)
        head = [tuple(map(str.strip, self._texts(row))) for row in rows[:MAX_HEADER_ROW]]
        top = find_header(file, [HeadRow(row, None, line, line) for line, row in enumerate(head, 1)], sought).line
        merged_with_it = (end + 1 for (start, _), (end, _) in sheet.merged_cell_ranges if start < top <= end)
        bottom = max(merged_with_it, default=top)
        names = [_name_among(cells, sought) for cells in zip(*head[top - 1 : bottom], strict=True)]
        footer = footer_rows([self._texts(row) for row in rows[bottom:][-MAX_FOOTER_ROWS:]], len(names))
        last = len(rows) - footer
        stored = copied_relation(db, map(self._texts, itertools.islice(rows, bottom, last)), len(names))
        super().__init__(db, file, names, stored)
        self.sheet = sheet.name
        self.header_line = bottom
        self.title_lines = bottom - 1
        self.footer_lines = footer
        self.unreadable = {at: _UNCALCULATED for at in range(len(names)) if facts.uncalculated.get(at, 0) > bottom}
        if self._errors:
            self.codebooks = dict.fromkeys(range(len(self.names)), Codebook(errors=frozenset(self._errors)))
        if len(sheets) > 1:
            self.remarks.append(f"Of {len(sheets):,} sheets with data, only {cite(sheet.name)} was read.")
        if hidden := sum(bottom < row <= last for row in facts.hidden_rows):
            self.remarks.append(f"Rows that the sheet hides or filters out count like any other: {hidden:,}.")

    def _texts(self, row: Sequence[object]) -> list[str]:
        return [self._text(value) for value in row]

    def _text(self, value: object) -> str:
        if isinstance(value, float):
            # A spreadsheet shows and exports 15 digits of a fraction; the rest are noise from formulas.
            text = as_text(value) if value.is_integer() else f"{value:.15g}"
            return text.replace(".", self._decimal_mark)
        if isinstance(value, calamine.CellError):
            self._errors.add(value.value)
            return value.value
        return as_text(value)

    def fault(self, row: int, column: int, message: str, hint: str | None = None) -> Fault:
        line = self.title_lines + 1 + self.skip + row
        address = f"cell {_column_letters(column)}{line} of the sheet {cite(self.sheet or '')}"
        return Fault(f"{address}: {message}", hint=hint, file=self.file, line=line, column=column + 1)


def _filled_sheets(db: Database, path: Path, file: str, name: str | None) -> list[_Sheet]:
    """The sheet of this name, or else all visible sheets that hold anything."""
    if zipfile.is_zipfile(path):
        packed, path = path, db.new_file()
        unpack(packed, path, file)
    sheets = []
    try:
        with path.open("rb") as stream, calamine.CalamineWorkbook.from_filelike(stream) as workbook:
            for own in _sheet_names(workbook, file, name):
                facts = sheet_facts(path, own)
                _check_cells(facts.cells, file)  # calamine would run out of memory on a cell far from all others.
                sheets.append(_Sheet(workbook.get_sheet_by_name(own, load_merged_cells=True), facts))
    except calamine.PasswordError:
        raise file_error(file, "the workbook has a password", "save a copy without one") from None
    except (calamine.CalamineError, KeyError, ParseError):
        raise file_error(file, "the workbook is damaged, or this is another kind of Office file") from None
    filled = [sheet for sheet in sheets if sheet.content.height]
    if not filled:
        raise file_error(file, "the workbook is empty" if name is None else f"the sheet {cite(name)} is empty")
    for sheet in filled:
        last_row, last_column = sheet.content.end or (0, 0)
        _check_cells((last_row + 1) * (last_column + 1), file)
    return filled


def _sheet_names(workbook: calamine.CalamineWorkbook, file: str, name: str | None) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if name is None:
        return [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    found = Labels(names).find(name)
    if found is None:
        raise file_error(file, f"the workbook has no sheet {cite(name)}", suggest(name, names))
    return [names[found]]


def _table_among(sheets: Sequence[_Sheet], file: str, sought: Sought) -> _Sheet:
    """The one sheet with the most of the columns that are sought, or else the one that is wider than a list."""

    def fit(sheet: _Sheet) -> int:
        if not sought.names:
            return min(sheet.content.width, sheet.content.height) > 1
        return max(sought.among(map(as_text, row)) for row in sheet.content.to_python(nrows=MAX_HEADER_ROW))

    best = max(map(fit, sheets))
    rivals = [sheet for sheet in sheets if fit(sheet) == best]
    if len(rivals) > 1:
        listed = ", ".join(cite(sheet.content.name) for sheet in rivals[:8])
        raise file_error(file, f"several sheets have data: {listed}", "name one as `sheet` (for `init`, --sheet)")
    return rivals[0]


def _rows_of(sheet: calamine.CalamineSheet) -> list[list[Any]]:
    """The rows from A1 to the last that holds anything. Cells that are merged downwards share their value."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    while rows and all(value == "" for value in rows[-1]):
        rows.pop()
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _name_among(cells: Sequence[str], sought: Sought) -> str:
    """Of a column's cells in a header of several rows, the lowest that is sought, or else the lowest with text."""
    return max(reversed(cells), key=lambda cell: (sought.among([cell]), bool(cell)))


def _check_cells(cells: int, file: str) -> None:
    if cells > MAX_SHEET_CELLS:
        message = f"a sheet may span at most {MAX_SHEET_CELLS:,} cells, from A1 to its last row and column"
        raise file_error(file, message, "delete any stray cell far from the table, or save the sheet as CSV")


def _column_letters(column: int) -> str:
    """A for column 0."""
    before, last = divmod(column, 26)
    return (_column_letters(before - 1) if before else "") + chr(ord("A") + last)

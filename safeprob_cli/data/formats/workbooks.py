"""Excel workbooks, through python-calamine and, for what that does not tell of a sheet, their XML."""

import itertools
import posixpath
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError

import python_calamine as calamine

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.typed import as_text, copied_relation
from safeprob_cli.data.headers import HeadRow, Sought, find_header, footer_rows
from safeprob_cli.data.table import Codebook, DataTable, file_error
from safeprob_cli.errors import Fault
from safeprob_cli.labels import Labels, cite, suggest
from safeprob_cli.limits.data import MAX_FOOTER_ROWS, MAX_HEADER_ROW, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from safeprob_cli.model.data import FileForm

_ADDRESS = re.compile(rb""" r=["']([A-Z]{1,7})([0-9]{1,10})["'][^>/]{0,200}>""")
"""Of a cell that has content."""
_FORMULA = re.compile(
    _ADDRESS.pattern + rb"\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v(?: [^>/]*)?>([^<]*))?"
)
"""A cell with a formula, and the value that was saved for it."""
_ROW_HIDDEN = re.compile(rb"""<(?:\w+:)?row r=["']([0-9]{1,10})["'][^>]* hidden=["'](?:1|true)["']""")
_STALE = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
_ENCRYPTED = 1
_CHUNK = 1 << 22
_OVERLAP = 256


class SheetFacts(NamedTuple):
    """Rows are numbered from 1, and columns from 0."""

    cells: int = 0
    """From A1 to the last row and column with a value. A cell that is only formatted does not count."""
    hidden_rows: tuple[int, ...] = ()
    uncalculated: Mapping[int, int] = {}
    """The columns with formulas that were never calculated, each with the last row of one."""


def unpack(path: Path, copy: Path, file: str) -> None:
    """Copy an archive without compression. That bounds its size, and mends headers that calamine would refuse."""
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as target:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            message = f"the workbook unpacks to more than {MAX_WORKBOOK_BYTES // 10**6:,} MB"
            raise file_error(file, message, "save the sheet as CSV")
        if any(member.flag_bits & _ENCRYPTED for member in archive.infolist()):
            raise file_error(file, "the workbook has a password", "save a copy without one")
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as stream:
                target.writestr(name, stream.read(archive.getinfo(name).file_size))


def sheet_facts(path: Path, sheet: str) -> SheetFacts:
    """The binary formats .xls and .xlsb give none."""
    if not zipfile.is_zipfile(path):
        return SheetFacts()
    with zipfile.ZipFile(path) as archive:
        members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        workbook_name = next((name for name in members if posixpath.basename(name) == "workbook.xml"), None)
        if workbook_name is None:
            return SheetFacts()
        folder = posixpath.dirname(workbook_name)
        workbook = archive.read(members[workbook_name])
        relations = archive.read(members[posixpath.join(folder, "_rels/workbook.xml.rels")])
        target = posixpath.normpath(posixpath.join(folder, _target_of(sheet, workbook, relations)))
        content = archive.read(members[target.lstrip("/").lower()])
    hidden = _ROW_HIDDEN.findall(content) if b" hidden=" in content else []
    uncalculated = _uncalculated(content, is_stale=bool(_STALE.search(workbook)))
    return SheetFacts(_extent(content), tuple(map(int, hidden)), uncalculated)


def _target_of(sheet: str, workbook: bytes, relations: bytes) -> str:
    """The path of a sheet's XML, relative to the workbook's. Raises KeyError if there is none."""
    sheets = {own.get("name"): own.attrib for own in ElementTree.fromstring(workbook).findall(".//{*}sheet")}
    attributes = {key.rpartition("}")[2]: value for key, value in sheets[sheet].items()}
    targets = {own.get("Id"): own.attrib["Target"] for own in ElementTree.fromstring(relations)}
    return targets[attributes["id"]]


def _uncalculated(content: bytes, *, is_stale: bool) -> dict[int, int]:
    """Libraries that write formulas save no value for them, or save 0 for all and mark the workbook as stale."""
    if b"<f" not in content and b":f" not in content:
        return {}
    without_value: dict[bytes, int] = {}
    zero: dict[bytes, int] = {}
    calculated: set[bytes] = set()
    for found in _FORMULA.finditer(content):
        letters, row, value = found.groups()
        if not value and b't="str"' not in found[0]:
            without_value[letters] = int(row)
        elif value == b"0" and is_stale:
            zero[letters] = int(row)
        else:
            calculated.add(letters)
    rows = {letters: row for letters, row in zero.items() if letters not in calculated} | without_value
    return {_column_number(letters) - 1: row for letters, row in rows.items()}


def _extent(content: bytes) -> int:
    rows = columns = 0
    for start in range(0, len(content), _CHUNK):
        if addresses := _ADDRESS.findall(content, start, start + _CHUNK + _OVERLAP):
            rows = max(rows, int(addresses[-1][1]))
            columns = max(columns, *map(_column_number, {letters for letters, _ in addresses}))
    return rows * columns


def _column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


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

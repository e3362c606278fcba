"""What the XML of an .xlsx file says about a sheet, and python-calamine does not."""

import posixpath
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from safeprob_cli.data.table import file_error
from safeprob_cli.limits.data import MAX_WORKBOOK_BYTES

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

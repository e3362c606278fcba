"""Text tables as people save them: the header, the rows with their true lines, and a clean copy.

What Python's `csv` module reads here defines the content of a file. DuckDB only gets there faster.
"""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import numpy as np

from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import cite, fold

MAX_LINE_CHARACTERS = 1_000_000
MAX_HEADER_LINE = 100
MAX_FAULTS = 5
_DELIMITERS = ",;\t|"
_CHUNK_BYTES = 1 << 20
_STREAM_ERRORS = (OSError, EOFError, zlib.error)


class Text(NamedTuple):
    """A text file and how to open it."""

    file: Path
    encoding: str
    zipped: bool

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    def fault(self, message: str, line: int | None = None, hint: str | None = None) -> InputError:
        return InputError([Fault(message, hint=hint, file=str(self.file), line=line)])


class Header(NamedTuple):
    names: tuple[str, ...]
    delimiter: str
    line: int
    last_line: int
    """Later than `line` if a name holds a line break."""


def _bytes(text: Text) -> BinaryIO:
    return cast(BinaryIO, gzip.open(text.file)) if text.zipped else text.file.open("rb")


def _decoded(text: Text, errors: str = "strict") -> io.TextIOWrapper:
    return io.TextIOWrapper(_bytes(text), "utf-8-sig" if text.is_utf8 else text.encoding, errors)


def _lines(text: Text) -> Iterator[str]:
    try:
        with _decoded(text) as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise text.fault(f"a line may have at most {MAX_LINE_CHARACTERS:,} characters", number)
                if "\0" in line:
                    raise _undecodable(text, number)
                yield line
    except UnicodeError:
        raise _undecodable(text, _first_undecodable(text)) from None
    except _STREAM_ERRORS:
        raise text.fault("the file is damaged or cut short") from None


def _first_undecodable(text: Text) -> int:
    with suppress(UnicodeError, *_STREAM_ERRORS), _decoded(text, "replace") as stream:
        return next((number for number, line in enumerate(stream, 1) if "\ufffd" in line), 1)
    return 1


def _undecodable(text: Text, line: int) -> InputError:
    hint = "save it as UTF-8, or name its `encoding` (for `init`, --encoding), such as cp1252 or utf-16"
    return text.fault(f"this is not text in the encoding {cite(text.encoding)}", line, hint)


def _filled(cells: Collection[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return max((position for position, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _candidates(text: Text) -> list[Header]:
    """Each of the first rows that is not blank, as each delimiter would split it."""
    lines = list(islice(_lines(text), MAX_HEADER_LINE))
    declared = re.fullmatch(r'"?sep=([^\w"\n])"?[,;]*\n', lines[0], re.IGNORECASE) if lines else None
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    found = []
    for delimiter in declared[1] if declared and "!" <= declared[1] <= "~" else _DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        line = 1
        with suppress(csv.Error):
            for cells in reader:
                if _filled(cells) and not (declared and line == 1):
                    found.append(Header(tuple(map(str.strip, cells)), delimiter, line, reader.line_num))
                line = reader.line_num + 1
    if not found:
        raise text.fault("the file has no header", 1, "its first row should name the columns")
    return found


def find_header(text: Text, wanted: Collection[str], cautious: bool) -> Header:
    """The first row with the most of the `wanted` names.

    Be `cautious` if a name is also a label: a row of data could then pass for the header, and those
    above it for a title.
    """
    names = set(map(fold, wanted))
    rows = _candidates(text)
    if cautious:
        first = {(row.delimiter, len(row.names), _filled(row.names) > 1): row for row in reversed(rows)}
        rows = [row for row in rows if row in first.values()]

    def rank(row: Header) -> tuple[int, int, int]:
        return len(names.intersection(map(fold, row.names))), -row.line, len(row.names)

    best = max(rows, key=rank)
    return best if rank(best)[0] else guess_header(text)


def guess_header(text: Text) -> Header:
    """With no names to look for: the first row that is as wide as the table, and as full as most of its rows."""
    rows = _candidates(text)
    shapes = Counter((row.delimiter, len(row.names)) for row in rows)
    totals = Counter(row.delimiter for row in rows)
    split = [shape for shape in shapes if shape[1] > 1 and 2 * shapes[shape] >= totals[shape[0]]]
    shape = max(split or shapes, key=lambda shape: (shapes[shape], shape[1]))
    rows = [row for row in rows if (row.delimiter, len(row.names)) == shape]
    filled = sorted(_filled(row.names) for row in rows)
    enough = min(max(filled[len(filled) // 2], 2), filled[-1])
    return next(row for row in rows if _filled(row.names) >= enough)


def count_lines(text: Text) -> tuple[int, int] | None:
    """The lines of a UTF-8 file up to the last that is not empty, and the empty ones after it.

    None if a quote follows two spaces, since DuckDB would take that quote as part of the cell.
    """
    breaks = trailing = 0
    seam = b""
    try:
        with _bytes(text) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                if b'"' in chunk and b'  "' in seam + chunk:
                    return None
                seam = chunk[-2:]
                breaks += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
                end = len(chunk.rstrip(b"\r\n"))
                trailing = chunk.count(b"\n", end) + (0 if end else trailing)
    except _STREAM_ERRORS:
        raise text.fault("the file is damaged or cut short") from None
    return breaks - trailing + 1, max(trailing - 1, 0)


def rows(text: Text, header: Header) -> Iterator[tuple[int, list[str] | None]]:
    """Each row below the header with the line on which it starts; None for a blank line.

    With one column an empty line is not blank: it is how an empty cell is written.
    """
    padded = re.compile(rf'" +(?={re.escape(header.delimiter)}|$)')
    lines = islice(_lines(text), header.last_line, None)
    reader = csv.reader(
        (padded.sub('"', line) if '" ' in line else line for line in lines),
        delimiter=header.delimiter,
        skipinitialspace=True,
        strict=True,
    )
    line = header.last_line + 1
    try:
        for cells in reader:
            if len(header.names) > 1 and len(cells) < 2 and not _filled(cells):
                yield line, None
            else:
                yield line, cells
            line = header.last_line + reader.line_num + 1
    except csv.Error:
        hint = 'close the quote at the end of the cell, and write a quote inside it as ""'
        raise text.fault("a quoted cell in this row does not end where the cell does", line, hint) from None


def write_clean(text: Text, header: Header, copy: Path) -> tuple[int, int]:
    """Write the rows as plain CSV with no header. Returns how many there are, and how many blank lines."""
    width, named = len(header.names), _filled(header.names)
    written = blank = line = 0
    cells: list[str] | None = None
    faults: list[Fault] = []
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        write = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow
        for line, cells in rows(text, header):
            if cells is None:
                blank += 1
                continue
            written += 1
            if len(cells) == width:
                write(cells)
            elif max(len(cells), 1) >= named and _filled(cells) <= width:
                write((cells + [""] * width)[:width])
            else:
                faults.append(_ragged(text, header, line, len(cells)))
                if len(faults) == MAX_FAULTS:
                    break
    if faults:
        raise InputError(faults)
    if cells == []:
        message = "an empty last line in a file of one column could be a case with no answer, or a stray line"
        raise text.fault(message, line, "write NA on it if it is a case, or else delete it")
    return written, blank


def _ragged(text: Text, header: Header, line: int, count: int) -> Fault:
    width = len(header.names)
    hint = "give the row a cell for every column, or delete it if it is a note"
    if count > width:
        hint = f"put quotes around a cell that holds {header.delimiter!r}"
    message = f"this row has {count} cell{'s' * (count != 1)}, but the header on line {header.line} has {width}"
    return Fault(message, hint=hint, file=str(text.file), line=line)


def lines_of(text: Text, header: Header, cells: Collection[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """The line of each cell, given as its row (from 1, blank lines aside) and column (from 0)."""
    wanted = {row for row, _ in cells}
    found = {}
    kept = ((line, row) for line, row in rows(text, header) if row is not None)
    with closing(kept):
        for number, (line, row) in enumerate(islice(kept, max(wanted)), 1):
            if number in wanted:
                found[number] = line, row
    return {(row, column): found[row][0] + "".join(found[row][1][:column]).count("\n") for row, column in cells}

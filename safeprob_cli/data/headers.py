"""Which row of a table names its columns, and which rows below it are more of the header."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from safeprob_cli.data.cells import Cell
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.labels import fold
from safeprob_cli.limits.data import MAX_EXTRA_HEADER_ROWS

_QUALTRICS_ID = '{"ImportId"'
_COMPARED_ROWS = 200
_NOTE = re.compile(r"(?i)((data )?sources?|(foot)?notes?|n\.?b\.?|quellen?|fuente|bron) ?:|([*†©#]+|copyright) ?\w+ \w")
_SENTENCE_WORDS = 4


class HeadRow(NamedTuple):
    """One of the first rows of a file that is not blank, as one delimiter would split it."""

    cells: tuple[str, ...]
    delimiter: str | None
    line: int
    last_line: int
    """Later than `line` if a cell holds a line break."""

    @property
    def filled(self) -> int:
        """The number of cells up to the last that is not empty."""
        return max((position for position, cell in enumerate(self.cells, 1) if cell), default=0)


class Sought(NamedTuple):
    """The columns that a spec reads. With none, the header is known by its shape."""

    names: Collection[str] = ()
    like_data: bool = False
    """Whether a name is also a label. A row of data could then pass for the header, and those above it for a title."""
    is_suspect: Callable[[str, str], bool] = lambda name, variable_label: False
    """Picks further columns to be read, in the formats that leave unused columns empty."""

    def among(self, cells: Iterable[str]) -> int:
        """How many of the names are among these cells."""
        return len(set(map(fold, self.names)).intersection(map(fold, cells)))


def find_header(file: str, rows: Sequence[HeadRow], sought: Sought) -> HeadRow:
    """The first row with the most of the names that are sought."""
    rows = [row for row in rows if row.filled]
    if not rows:
        raise file_error(file, "the file has no header", "its first row should name the columns", line=1)
    candidates = rows
    if sought.like_data:
        first_of_shape = {(row.delimiter, len(row.cells), row.filled > 1): row for row in reversed(rows)}
        candidates = list(first_of_shape.values())
    best = max(candidates, key=lambda row: (sought.among(row.cells), -row.line, len(row.cells)))
    return best if sought.among(best.cells) else _header_by_shape(rows)


def _header_by_shape(rows: Sequence[HeadRow]) -> HeadRow:
    """The first row that is as wide as the table, and as full as most of its rows but for one nameless column."""
    shapes = Counter((row.delimiter, len(row.cells)) for row in rows)
    totals = Counter(row.delimiter for row in rows)
    split = [shape for shape in shapes if shape[1] > 1 and 2 * shapes[shape] >= totals[shape[0]]]
    shape = max(split or shapes, key=lambda shape: (shapes[shape], shape[1]))
    rows = [row for row in rows if (row.delimiter, len(row.cells)) == shape]
    filled = sorted(row.filled for row in rows)
    enough = min(max(filled[len(filled) // 2] - 1, 2), filled[-1])
    return next(row for row in rows if row.filled >= enough)


def footer_rows(rows: Sequence[Sequence[str]], width: int) -> int:
    """How many of the last rows of a table with `width` columns are notes, with one empty row above these.

    Notes fill only their first cell, and begin as in "Source: ..." or "* ...". Below rows that begin with sentences
    too, they must be set apart by an empty row, since a case may have nothing but such a text.
    """
    lone = itertools.takewhile(lambda row: not "".join(row[1:]).strip(), reversed(rows))
    texts = ["".join(row).strip() for row in lone]
    notes = max((count for count, text in enumerate(texts, 1) if _NOTE.match(text)), default=0)
    empty = int(texts[notes : notes + 1] == [""])
    above = rows[: len(rows) - notes - empty]
    are_sentences = any(len(row[0].split()) >= _SENTENCE_WORDS for row in above if row)
    return notes + empty if width > 1 and notes and above and (empty or not are_sentences) else 0


def marked_header_rows(table: DataTable) -> int:
    """The rows down to the one with which Qualtrics ends its header, if the table starts with them."""
    rows = table.db.rows(f"FROM {table.sample} LIMIT {MAX_EXTRA_HEADER_ROWS}")
    marked = [number for number, row in enumerate(rows, 1) if any(_QUALTRICS_ID in (text or "") for text in row)]
    return max(marked, default=0)


def extra_header_rows(table: DataTable) -> int:
    """How many of the first rows look like question texts or units, not like data.

    Such a row has no number, and no cell that recurs below it. In two columns or more it
    differs from all rows below: they hold numbers there, or repeat themselves.
    """
    rows = table.head(_COMPARED_ROWS)
    count = 0
    for candidate in range(1, MAX_EXTRA_HEADER_ROWS + 1):
        if len(rows) > candidate + 1 and all(_is_header_like(row, rows[candidate:]) for row in rows[:candidate]):
            count = candidate
    return max(count, marked_header_rows(table))


def _is_header_like(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    differing = 0
    for column, text in enumerate(row):
        others = [fold(other[column]) for other in below if other[column]]
        if text and (_is_number(text) or fold(text) in others):
            return False
        if others and (all(map(_is_number, others)) or len(set(others)) < len(others)):
            differing += text != "" or len(others) == len(below)
    return any(row) and differing >= 2


def _is_number(text: str) -> bool:
    return Cell(text).number is not None or bool(re.fullmatch(r"[-+]?[0-9][0-9.,:/ -]*", text))


def skip_hint(table: DataTable, rows: int) -> str:
    which = "the first row below the header is" if rows == 1 else f"the first {rows} rows below the header are"
    return f"if {which} more of the header, write `skip: {table.skip + rows}`"


def header_hint(table: DataTable, row: int, column: int) -> str | None:
    """The hint for a bad cell that is part of a header. To call such a cell missing would invent a case."""
    if row <= MAX_EXTRA_HEADER_ROWS:
        extra = extra_header_rows(table)
        if row <= extra:
            return skip_hint(table, extra)
    (texts,) = table.head(1, start=row)
    if texts[column] and fold(texts[column]) == fold(table.names[column]):
        return "this row repeats the header; delete it, or keep the files apart and name them with a glob"
    return None

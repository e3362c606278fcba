"""SQL that turns a text column into few distinct values without losing exactness.

The SQL decides only the plain cases. Any other cell stays a *word*: its own text, for Python to judge.
"""

import sys
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from safeprob_cli.data.cells import CURRENCY_SIGNS, Cell, DecimalMark
from safeprob_cli.data.table import Codebook, DataTable
from safeprob_cli.errors import InputError
from safeprob_cli.labels import cite
from safeprob_cli.limits.data import MAX_LANDMARKS
from safeprob_cli.numerals import Number

TOTAL_WORDS = (
    r"(grand |sub-? ?)?totals?\b.*|.* total|sum(me|ma|a)?:?|all:?|overall|(ins)?gesamt.*|totaal|totale|totalt|ensemble"
    r"|(average|avg|mean):?"
)
"""How a row of totals names itself, in lower case."""

UNMARKED = -1
"""The position of a mark that a table has no column for."""

_LONGEST_TOTAL = 100
_LONGEST_PLAIN = 80
_LARGEST_DIGITS = 2**62 - 1
_SPACES = r"e' \t\n\r\f' || chr(11)"
_BEFORE, _AFTER = rf"[-+( {CURRENCY_SIGNS}]*", rf"[) \xa0%{CURRENCY_SIGNS}]*"
_GROUPED = rf"{_BEFORE}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}{_AFTER}"
"""As in 1,234 and 1.234, which can be read in two ways."""
_MARKED = rf"{_BEFORE}([0-9]*|[0-9]{{1,3}}([. \xa0\x{{202f}}][0-9]{{3}})+)[.,][0-9]+([eE][-+]?[0-9]+)?{_AFTER}"


class Key(NamedTuple):
    """A column, and how much of its cells a query must keep.

    | kind | keeps |
    |---|---|
    | text | every cell, as a word |
    | measurement | of a plain number, only which two landmarks it lies between |
    | number | a plain number exactly, as digits and decimal places |
    | sum | of plain numbers, only their exact sum |
    | float sum | of plain numbers, only their sum in floats, which is much faster |
    | mark | only whether the cell is empty, names a total, or is something else |
    """

    column: str | int
    """A name; or, for a mark, a position."""
    kind: Literal["text", "measurement", "number", "sum", "float sum", "mark"] = "text"
    reserved: tuple[tuple[Number, Number], ...] = ()
    """Closed intervals whose numbers stay words, such as codes for missing values."""
    landmarks: tuple[Number, ...] = ()


class KeySql(NamedTuple):
    """The expressions that read one key of one table."""

    word: str
    """NULL is the empty word."""
    steps: Sequence[str] = ()
    """Working columns, each defined from those before it."""
    digits: str | None = None
    """A plain number is `digits / 10^places`; both are NULL for a word."""
    places: str | None = None


def is_empty(cell: str) -> str:
    return f"({cell} IS NULL OR ({cell} < '!' AND trim({cell}) = ''))"


def key_sql(key: Key, name: str, table: DataTable, column: int, decimal: DecimalMark) -> KeySql:
    """`name` prefixes the working columns."""
    cell = f"c{column}"
    if column == UNMARKED:
        return KeySql("'unmarked'")
    if key.kind == "mark":
        # The cheap tests pass over numbers, identifiers such as P17, and long texts.
        is_words = f"{cell} >= 'A' AND ({cell}[-1] NOT BETWEEN '0' AND '9' OR contains({cell}, ' '))"
        is_total = f"regexp_full_match({cell}, '(?i)({TOTAL_WORDS}) *')"
        total = f"CASE WHEN {is_words} AND strlen({cell}) < {_LONGEST_TOTAL} THEN {is_total} END"
        return KeySql(f"CASE WHEN {is_empty(cell)} THEN '' WHEN {total} THEN 'total' ELSE 'other' END")
    if key.kind == "text" or len(key.landmarks) > MAX_LANDMARKS:
        return KeySql(cell)

    # Rounding to a double keeps order, so a number whose double lies outside an interval lies outside it too.
    reserved = [*key.reserved, *_declared_numbers(table.codebooks.get(column, Codebook()))]
    value = f"{name}_value"
    within = [f"{value} BETWEEN {_sql_double(low)} AND {_sql_double(high)}" for low, high in reserved]
    is_misread = [f"contains({cell}, '_')", f"contains({cell}, '+-')"]  # A cast takes 1_0 for 10.
    is_word = " OR ".join([f"NOT coalesce(isfinite({value}), false)", *is_misread, *within])
    as_double = f"try_cast({_with_point(cell, decimal)} AS DOUBLE) AS {value}"
    if key.kind == "float sum":
        steps = [as_double, f"CASE WHEN NOT ({is_word}) THEN {value} END AS {name}_plain"]
        word, places = f"if({name}_plain IS NULL, {cell}, NULL)", f"if({name}_plain IS NULL, NULL, 0)"
        return KeySql(word, steps, f"{name}_plain", places)
    if key.kind == "measurement":
        reserved_ends = [end for span in reserved for end in span]
        points = sorted({_double(point) for point in [*key.landmarks, *reserved_ends]})
        beyond = [points[0] - max(1, abs(points[0])), *points, points[-1] + max(1, abs(points[-1]))]
        stand_in = _stand_in(value, cell, beyond, decimal)
        return KeySql(f"CASE WHEN {is_word} THEN {cell} ELSE {stand_in} END", [as_double])

    text, e, dot, digits = (f"{name}_{part}" for part in ("text", "e", "dot", "digits"))
    pointed = _with_point(cell, decimal)
    whole = f"""CASE WHEN {is_word} OR strlen({text}) >= {_LONGEST_PLAIN} THEN NULL
        WHEN {e} = 0 THEN try_cast(replace({text}, '.', '') AS BIGINT)
        WHEN try_cast(substr({text}, {e} + 1) AS TINYINT) IS NOT NULL
        THEN try_cast(replace(left({text}, {e} - 1), '.', '') AS BIGINT) END"""
    steps = [
        f"CASE WHEN {cell}[-1] > ' ' THEN {pointed} ELSE rtrim({pointed}, {_SPACES}) END AS {text}",
        f"""try_cast({text} AS DOUBLE) AS {value}, instr({text}, '.') AS {dot},
            instr({text}, 'e') + instr({text}, 'E') AS {e}""",
        f"{whole} AS {name}_whole",
        f"CASE WHEN {name}_whole BETWEEN -{_LARGEST_DIGITS} AND {_LARGEST_DIGITS} THEN {name}_whole END AS {digits}",
    ]
    places = f"""CASE WHEN {digits} IS NULL THEN NULL WHEN {e} = 0 THEN if({dot} = 0, 0, strlen({text}) - {dot})
        ELSE if({dot} = 0, 0, {e} - 1 - {dot}) - try_cast(substr({text}, {e} + 1) AS TINYINT) END"""
    return KeySql(f"CASE WHEN {digits} IS NULL THEN {cell} END", steps, digits, places)


def _with_point(cell: str, decimal: DecimalMark) -> str:
    """The cell with a decimal point; NULL where it has a dot beside decimal commas."""
    return f"CASE WHEN NOT contains({cell}, '.') THEN replace({cell}, ',', '.') END" if decimal == "comma" else cell


def _declared_numbers(codebook: Codebook) -> Iterable[tuple[Number, Number]]:
    values = (Cell(text).number for text in sorted({*codebook.value_labels, *codebook.missing}))
    return [(value, value) for value in values if value is not None]


def _double(value: Number) -> float:
    """The nearest double, kept far enough from the largest that it has neighbours."""
    most = sys.float_info.max / 2
    return float(max(-most, min(value, most)))


def _sql_double(value: Number) -> str:
    return f"'{_double(value)!r}'::DOUBLE"


def _stand_in(value: str, cell: str, points: Sequence[float], decimal: DecimalMark) -> str:
    """A binary search that gives all numbers between two points the text of their midpoint.

    The first and the last point only stand for what lies beyond the others. A cell whose double is another point
    keeps its own text, to be compared exactly.
    """
    if len(points) == 2:
        return f"'{points[0] / 2 + points[1] / 2!r}'".replace(".", "," if decimal == "comma" else ".")
    middle = len(points) // 2
    point = _sql_double(points[middle])
    below = _stand_in(value, cell, points[: middle + 1], decimal)
    above = _stand_in(value, cell, points[middle:], decimal)
    return f"CASE WHEN {value} < {point} THEN {below} WHEN {value} > {point} THEN {above} ELSE {cell} END"


def decimal_mark(table: DataTable, column: int, declared: DecimalMark, *, numeric: bool) -> DecimalMark:
    """The column's decimal mark. Between semicolons or tabs, its first cell that has only one reading tells it.

    All of a `numeric` column is searched, and InputError is raised if its dots may all mark thousands.
    """
    if column in table.typed:
        return None
    if declared is not None or table.delimiter not in (";", "\t"):
        return declared
    cell = f"c{column}"
    grouped = f"regexp_full_match({cell}, '{_GROUPED}')"
    telling = f"regexp_full_match({cell}, '{_MARKED}') AND NOT {grouped}"
    searched = table.relation if numeric else table.sample
    for (has_comma,) in table.db.rows(f"SELECT contains({cell}, ',') FROM {searched} WHERE {telling} LIMIT 1"):
        return "comma" if has_comma else None
    if numeric and table.delimiter == ";":
        dotted = f"SELECT place, {cell} FROM {table.numbered} WHERE contains({cell}, '.') AND {grouped} LIMIT 1"
        for row, text in table.db.rows(dotted):
            message = f"in a file with semicolons, the dot in {cite(text)} could mark thousands"
            hint = "write `decimal: point` if it marks decimals, or else `decimal: comma` (for `init`, --decimal)"
            raise InputError([table.fault(row, column, message, hint)])
    return None

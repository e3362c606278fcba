"""SQL that turns a text column into few distinct values without losing exactness.

The SQL decides only the plain cases. Any other cell stays a *word*: its own text, for Python to judge.
"""

import math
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
)
"""How a row of totals names itself, in lower case."""

UNMARKED = -1
"""The position of a mark that a table has no column for."""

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
    | mark | only whether the cell is empty, names a total, or is something else |
    """

    column: str | int
    """A name; or, for a mark, a position."""
    kind: Literal["text", "measurement", "number", "sum", "mark"] = "text"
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
        total = f"{cell} >= 'A' AND regexp_full_match(lower(trim({cell})), '{TOTAL_WORDS}')"
        return KeySql(f"CASE WHEN {is_empty(cell)} THEN '' WHEN {total} THEN 'total' ELSE 'other' END")
    if key.kind == "text" or len(key.landmarks) > MAX_LANDMARKS:
        return KeySql(cell)

    # Rounding to a double keeps order, so a number whose double lies outside an interval lies outside it too.
    reserved = [*key.reserved, *_declared_numbers(table.codebooks.get(column, Codebook()))]
    value = f"{name}_value"
    within = [f"{value} BETWEEN {_sql_double(low)} AND {_sql_double(high)}" for low, high in reserved]
    is_word = " OR ".join([f"NOT coalesce(isfinite({value}), false)", *within])
    steps = [f"{_with_point(cell, decimal)} AS {name}_text", f"try_cast({name}_text AS DOUBLE) AS {value}"]
    if key.kind == "measurement":
        reserved_ends = [end for span in reserved for end in span]
        points = sorted({_double(point) for point in [*key.landmarks, *reserved_ends]})
        stand_in = _stand_in(value, cell, points, math.nextafter(points[0], -math.inf), decimal)
        return KeySql(f"CASE WHEN {is_word} THEN {cell} ELSE {stand_in} END", steps)

    text, e, dot, digits = (f"{name}_{part}" for part in ("text", "e", "dot", "digits"))
    mantissa, exponent = f"{name}_mantissa", f"{name}_exponent"
    steps += [
        f"instr({text}, 'e') + instr({text}, 'E') AS {e}, instr({text}, '.') AS {dot}",
        f"""CASE WHEN {e} = 0 THEN {text} ELSE left({text}, {e} - 1) END AS {mantissa},
            CASE WHEN {e} = 0 THEN 0 ELSE try_cast(substr({text}, {e} + 1) AS TINYINT) END AS {exponent}""",
        f"""CASE WHEN NOT ({is_word}) AND {exponent} IS NOT NULL AND strlen({text}) < {_LONGEST_PLAIN}
            THEN try_cast(replace({mantissa}, '.', '') AS BIGINT) END AS {name}_whole""",
        f"CASE WHEN {name}_whole BETWEEN -{_LARGEST_DIGITS} AND {_LARGEST_DIGITS} THEN {name}_whole END AS {digits}",
    ]
    after_dot = f"CASE WHEN {dot} = 0 THEN 0 ELSE strlen({mantissa}) - {dot} END"
    places = f"CASE WHEN {digits} IS NOT NULL THEN {after_dot} - {exponent} END"
    return KeySql(f"CASE WHEN {digits} IS NULL THEN {cell} END", steps, digits, places)


def _with_point(cell: str, decimal: DecimalMark) -> str:
    """The cell with a decimal point and nothing after it; NULL where a cast would misread it, as it does `1_0`."""
    if decimal == "comma":
        cell = f"CASE WHEN NOT contains({cell}, '.') THEN replace({cell}, ',', '.') END"
    trimmed = f"CASE WHEN right({cell}, 1) > ' ' THEN {cell} ELSE rtrim({cell}, {_SPACES}) END"
    return f"CASE WHEN NOT contains({cell}, '_') AND NOT contains({cell}, '+-') THEN {trimmed} END"


def _declared_numbers(codebook: Codebook) -> Iterable[tuple[Number, Number]]:
    values = (Cell(text).number for text in sorted({*codebook.value_labels, *codebook.missing}))
    return [(value, value) for value in values if value is not None]


def _double(value: Number) -> float:
    """The nearest double, kept far enough from the largest that it has neighbours."""
    most = sys.float_info.max / 2
    return float(max(-most, min(value, most)))


def _sql_double(value: Number) -> str:
    return f"'{_double(value)!r}'::DOUBLE"


def _stand_in(value: str, cell: str, points: Sequence[float], lowest: float, decimal: DecimalMark) -> str:
    """A binary search that gives all numbers between two points the same text; `lowest` is one below them all.

    A cell whose double is a point keeps its own text, to be compared exactly.
    """
    if not points:
        return f"'{lowest:.16e}'".replace(".", "," if decimal == "comma" else ".")
    middle = len(points) // 2
    point = _sql_double(points[middle])
    below = _stand_in(value, cell, points[:middle], lowest, decimal)
    above = _stand_in(value, cell, points[middle + 1 :], math.nextafter(points[middle], math.inf), decimal)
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

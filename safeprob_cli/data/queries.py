"""SQL that folds the rows of a file into few groups without losing exactness.

The SQL decides only the plain cases. Any other cell stays in its group's key as text, for `cells` to judge.
"""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

_MAX_LANDMARKS = 2000
_LARGEST = Fraction(sys.float_info.max)
_DECIMAL = r"([0-9]{1,40}(\.[0-9]{0,40})?|\.[0-9]{1,40})([eE][-+]?[0-9]{1,3})?"
_SUMMED_DIGITS = 26  # A 128-bit sum holds 10^12 numbers of this length.


class Key(NamedTuple):
    """A column to group by; see `Decoder.landmarks`."""

    column: int
    landmarks: Sequence[Fraction] = ()


def number(cell: str) -> str:
    """The nearest double to a plain decimal, else NULL. The cast alone would also take `1_0` and `nan`."""
    return f"CASE WHEN regexp_full_match({cell}, ' *[-+]?{_DECIMAL} *') THEN try_cast({cell} AS DOUBLE) END"


def _double(value: Fraction) -> float:
    return float(max(-_LARGEST, min(value, _LARGEST)))


def _stand_in(value: str, cell: str, points: Sequence[float], gap: float) -> str:
    """A binary search that gives all numbers between two points the same text; `gap` is one below them all.

    Rounding to a double keeps order, so a cell whose double differs from a landmark's lies on that side of
    it. One whose double is the same keeps its own text, to be compared exactly.
    """
    if not points:
        return f"'{gap!r}'"
    middle = len(points) // 2
    point = f"'{points[middle]!r}'::DOUBLE"
    below = _stand_in(value, cell, points[:middle], gap)
    above = _stand_in(value, cell, points[middle + 1 :], math.nextafter(points[middle], math.inf))
    return f"CASE WHEN {value} < {point} THEN {below} WHEN {value} > {point} THEN {above} ELSE {cell} END"


def _key(key: Key, value: str) -> str:
    cell = f"c{key.column}"
    points = sorted(set(map(_double, key.landmarks)))
    if not points or len(points) > _MAX_LANDMARKS or max(-points[0], points[-1]) == _LARGEST:
        return cell
    return _stand_in(value, cell, points, math.nextafter(points[0], -math.inf))


def _with_weights(relation: str, column: int) -> str:
    """Adds a plain decimal weight as `digits / 10^scale`, and any other as the text `odd`."""
    cell = f"c{column}"
    plain = f"CASE WHEN regexp_full_match({cell}, ' *{_DECIMAL} *') THEN replace({cell}, ' ', '') END"
    steps = [
        f"replace({plain}, 'E', 'e') AS plain",
        "instr(plain, 'e') AS e",
        "CASE WHEN e = 0 THEN plain ELSE split_part(plain, 'e', 1) END AS mantissa",
        "replace(mantissa, '.', '') AS figures, instr(mantissa, '.') AS dot",
        f"""coalesce(try_cast(figures AS UBIGINT)::HUGEINT,
                CASE WHEN strlen(ltrim(figures, '0')) <= {_SUMMED_DIGITS} THEN figures::HUGEINT END
            ) AS digits,
            CASE WHEN dot = 0 THEN 0 ELSE strlen(mantissa) - dot END
                - CASE WHEN e = 0 THEN 0 ELSE split_part(plain, 'e', 2)::INTEGER END AS scale""",
        f"""CASE WHEN digits IS NULL THEN coalesce({cell}, '') END AS odd,
            CASE WHEN scale <= 0 OR digits = 0 THEN true
                ELSE ends_with(figures, repeat('0', scale)) END AS whole""",
    ]
    for step in steps:
        relation = f"(SELECT *, {step} FROM {relation})"
    return relation


def _source(relation: str, keys: Sequence[Key], weight: int | None, width: int) -> tuple[str, str]:
    """The relation with its working columns, and the keys followed by `blank`, `odd` and `scale`."""
    values = "".join(f", {number(f'c{key.column}')} AS v{at}" for at, key in enumerate(keys) if key.landmarks)
    relation = f"(SELECT *{values} FROM {relation})"
    selected = "".join(f"{_key(key, f'v{at}')}, " for at, key in enumerate(keys))
    if weight is None:
        return relation, selected + "false, NULL::VARCHAR, 0"
    cells = ", ".join(f"c{index}" for index in range(width))
    blank = f"CASE WHEN digits IS NULL THEN trim(concat({cells})) = '' ELSE false END" if width else "false"
    return _with_weights(relation, weight), f"{selected}{blank}, odd, scale"


def groups(relation: str, keys: Sequence[Key], weight: int | None, width: int) -> str:
    """A row for each group: its keys, blank, odd, scale, rows, the sum of digits, and whether all are whole.

    With a weight, a row is blank if its first `width` cells are empty; with a width of 0, none is.
    """
    source, selected = _source(relation, keys, weight, width)
    sums = "count(*), true" if weight is None else "sum(digits), bool_and(whole)"
    names = "".join(f"k{at}, " for at in range(len(keys))) + "blank, odd, scale, size, total, whole"
    return f"SELECT * FROM (SELECT {selected}, count(*), {sums} FROM {source} GROUP BY ALL) AS t({names})"


def first_rows(relation: str, keys: Sequence[Key], weight: int | None, width: int) -> str:
    """The first row of each of those groups, in the file's order: its number, own cells, blank and odd."""
    source, selected = _source(numbered(relation), keys, weight, width)
    cells = ", ".join(f"c{key.column}" for key in keys)
    names = "".join(f"k{at}, " for at in range(len(keys))) + "blank, odd, scale, place, cells"
    return f"""SELECT place, cells, blank, odd FROM (
        SELECT {selected}, min(place), arg_min([{cells}]::VARCHAR[], place) FROM {source} GROUP BY ALL
    ) AS t({names}) ORDER BY place"""


def numbered(relation: str) -> str:
    return f"(SELECT *, row_number() OVER () AS place FROM {relation})"


def dotted_thousands(relation: str, column: int) -> str:
    """The place and text of a first cell like `1.439`, unless another shows that dots mark decimals."""
    cell = f"c{column}"
    grouped = rf"regexp_full_match({cell}, ' *[-+]?[1-9][0-9]{{0,2}}\.[0-9]{{3}} *')"
    return f"""SELECT min(place), arg_min({cell}, place) FROM {numbered(relation)}
        WHERE contains({cell}, '.') AND {number(cell)} IS NOT NULL HAVING bool_and({grouped})"""

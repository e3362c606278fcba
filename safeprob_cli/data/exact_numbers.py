"""Columns of numbers as exact integers over one denominator."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.data.counting import NO_NUMBER, CodedColumn
from safeprob_cli.errors import refuse
from safeprob_cli.limits.data import MAX_SCALE_DIGITS
from safeprob_cli.numerics.ratios import Exact, Indices, integers, times

_LONGEST_SCALE = 10**MAX_SCALE_DIGITS


def _distinct_places(places: Indices) -> list[int]:
    present = np.flatnonzero(np.bincount(places - NO_NUMBER)) + NO_NUMBER
    return [own for own in present.tolist() if own != NO_NUMBER]


def scale_for(columns: Sequence[CodedColumn], others: Iterable[Fraction]) -> int:
    """A common denominator of the columns' plain numbers and some other numbers."""
    places = [own for column in columns if column.places is not None for own in _distinct_places(column.places)]
    scale: int = 10 ** max([0, *places])
    for denominator in {value.denominator for value in others}:
        scale = math.lcm(scale, denominator)
        if scale >= _LONGEST_SCALE:
            message = f"the common denominator of a column's numbers has more than {MAX_SCALE_DIGITS:,} digits"
            raise refuse(message, hint="write them as decimals")
    return scale


def scaled(column: CodedColumn, words: Mapping[int, Fraction], scale: int) -> Exact:
    """Each group's number times `scale`. `words` gives the value of a word by its code; any other word is 0."""
    assert column.digits is not None and column.places is not None
    word_values = integers([int(words.get(code, 0) * scale) for code in range(len(column.words))])
    is_word = column.places == NO_NUMBER
    parts = [(is_word, word_values[column.code[is_word]])]
    for places in _distinct_places(column.places):
        own = column.places == places
        parts.append((own, times(column.digits[own], int(scale / Fraction(10) ** places))))
    values = np.zeros(len(column.code), dtype=np.result_type(*(part for _, part in parts)))
    for own, part in parts:
        values[own] = part
    return values

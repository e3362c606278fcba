"""A numeric variable's column as exact keys on a line, which the events about it cut into a few classes.

`same_as` with a number is a column of two labels: in each row, whether the two can differ (0) and be equal (1).
"""

import math
from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.labels import Labels
from safeprob_cli.model.cases import End, LabelColumn, NumberColumn
from safeprob_cli.model.evaluation import label_numbers
from safeprob_cli.model.events import Comparison, Numeric
from safeprob_cli.model.points import KEY_STEP, Positions, nearest_numerators
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import pairs
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, filled, integers, plus, times

_FIRST_KEYS_PAST = {"at_least": (0,), "below": (0,), "at_most": (1,), "above": (1,), "equals": (0, 1)}
"""Where a comparison starts a new class: at its number (0), or just above it (1)."""


class NumberLine(NamedTuple):
    """All arrays hold the keys that `KEY_STEP` explains."""

    low: Exact
    """The least key that each row leaves possible."""
    high: Exact
    class_low: Exact
    """The least key of each class. Between them the classes cover the variable's range, in order."""
    class_high: Exact
    scale: int
    beyond: int

    @property
    def inexact(self) -> Mask:
        """The rows that leave more than one number possible."""
        return np.asarray(self.low != self.high)

    @property
    def is_gap(self) -> Mask:
        """The rows that leave the whole range possible."""
        return np.asarray((self.low == self.class_low[0]) & (self.high == self.class_high[-1]))

    def floats(self) -> Floats:
        """The least number that each row leaves possible."""
        return Ratios(nearest_numerators(self.low), self.scale).floats()

    def positions(self, key: Exact) -> Positions:
        return Positions(key, self.scale, self.beyond)

    def finer(self, factor: int, room: int) -> "NumberLine":
        """The same line with `factor` times as many keys, whose infinite ends lie `room` times as far out."""
        beyond = self.beyond * factor * room

        def moved(keys: Exact) -> Exact:
            nearest = KEY_STEP * nearest_numerators(keys)
            finite = plus(times(nearest, factor), keys - nearest)
            return np.where(np.abs(keys) == self.beyond, times(np.sign(keys), beyond), finite)

        starts, end = moved(self.class_low), moved(self.class_high[-1:])
        class_high = np.concatenate([starts[1:] - 1, end])
        return NumberLine(moved(self.low), moved(self.high), starts, class_high, self.scale * factor, beyond)

    def class_of(self, key: Exact) -> Indices:
        """The class of each key. One outside the variable's range has the nearest."""
        return np.searchsorted(self.class_low[1:], key, side="right")

    def classes(self) -> LabelColumn:
        """The classes that each row leaves possible, as if they were labels."""
        if len(self.class_low) == 1:
            return LabelColumn((1,), np.zeros(len(self.low), dtype=np.int64))
        firsts, lasts, choice = pairs(self.class_of(self.low), self.class_of(self.high))
        return LabelColumn(tuple(map(_bits_between, firsts.tolist(), lasts.tolist())), choice)


def _bits_between(first: int, last: int) -> int:
    """The bit mask of the labels from `first` to `last`, both included."""
    return (1 << (last + 1)) - (1 << first)


def number_line(variable: Numeric, column: NumberColumn, cuts: Collection[Comparison], unit: int = 1) -> NumberLine:
    """The line for a column and the comparisons made of it. Its scale is a multiple of `unit`."""
    stated = [end for end in (variable.low, variable.high) if isinstance(end, Fraction)]
    stated += [cut.number for cut in cuts]
    scale = math.lcm(unit, column.scale, *(number.denominator for number in stated))
    keys_a_unit = KEY_STEP * scale
    low = times(column.low, keys_a_unit // column.scale)
    high = times(column.high, keys_a_unit // column.scale)
    largest_in_rows = max(int(np.abs(keys).max(initial=0)) for keys in (low, high))
    largest_stated = int(keys_a_unit * max(map(abs, stated), default=0))
    beyond = max(largest_in_rows, largest_stated) + KEY_STEP

    def key_of(number: Number) -> int:
        if isinstance(number, Fraction):
            return int(keys_a_unit * number)
        return beyond if number > 0 else -beyond

    least, most = key_of(variable.low), key_of(variable.high)
    starts = {key_of(cut.number) + step for cut in cuts for step in _FIRST_KEYS_PAST[cut.relation]}
    inner = sorted(start for start in starts if least < start <= most)
    return NumberLine(
        low=_with_ends(low, column.low_end, 1, least),
        high=_with_ends(high, column.high_end, -1, most),
        class_low=integers([least, *inner]),
        class_high=integers([*(start - 1 for start in inner), most]),
        scale=scale,
        beyond=beyond,
    )


def _with_ends(keys: Exact, kinds: Indices, inwards: int, range_end: int) -> Exact:
    """An excluded end moves just inwards, and no end lies outside the variable's range."""
    end = filled(1, range_end)
    keys = np.where(kinds == End.OPEN, end, np.where(kinds == End.EXCLUDED, keys + inwards, keys))
    return np.maximum(keys, end) if inwards > 0 else np.minimum(keys, end)


def agreement_of_numbers(
    one: Numeric, one_column: NumberColumn, other: Numeric, other_column: NumberColumn
) -> LabelColumn:
    """They can be equal where their intervals meet, and must be if both are exact."""
    unit = math.lcm(number_line(one, one_column, ()).scale, number_line(other, other_column, ()).scale)
    first, second = number_line(one, one_column, (), unit), number_line(other, other_column, (), unit)
    can_agree = _starts_before_end(first, second) & _starts_before_end(second, first)
    return _as_column(can_agree, is_settled=~first.inexact & ~second.inexact)


def agreement_with_labels(
    number: Numeric, number_column: NumberColumn, labels: Labels, label_column: LabelColumn
) -> LabelColumn:
    """They can be equal where a possible label lies in the interval, and must be if both are known."""
    values = label_numbers(labels)
    assert values is not None
    line = number_line(number, number_column, [Comparison(number, "equals", value) for value in values])
    can_agree = np.zeros(len(line.low), dtype=np.bool_)
    for code, value in enumerate(values):
        key = filled(1, int(KEY_STEP * line.scale * value))
        possible = np.array([bool(mask >> code & 1) for mask in label_column.choices])[label_column.choice]
        can_agree |= possible & (line.low <= key) & (key <= line.high)
    has_one_label = np.array([mask.bit_count() == 1 for mask in label_column.choices])[label_column.choice]
    return _as_column(can_agree, is_settled=has_one_label & ~line.inexact)


def _starts_before_end(starting: NumberLine, ending: NumberLine) -> Mask:
    """Each line has its own key for infinity, so those ends are not compared as keys."""
    is_endless = (starting.low == -starting.beyond) | (ending.high == ending.beyond)
    return np.asarray(is_endless | (starting.low <= ending.high))


def _as_column(can_agree: Mask, is_settled: Mask) -> LabelColumn:
    differs, agrees, either = 0, 1, 2
    choice = np.select([~can_agree, is_settled], [differs, agrees], either)
    return LabelColumn((0b01, 0b10, 0b11), choice)

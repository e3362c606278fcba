"""`same_as` with a number, as a column of two labels: in each row, whether the two can differ (0) and be equal (1)."""

import math

import numpy as np

from safeprob_cli.labels import Labels
from safeprob_cli.model.cases import LabelColumn, NumberColumn
from safeprob_cli.model.evaluation import label_numbers
from safeprob_cli.model.events import Comparison, Numeric
from safeprob_cli.model.number_line import NumberLine, number_line
from safeprob_cli.model.points import KEY_STEP
from safeprob_cli.numerics.ratios import Mask, filled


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

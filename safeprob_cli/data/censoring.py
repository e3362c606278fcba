"""Right-censoring by a flag in another column: where it is set, the true value lies above the cell's."""

import math
from fractions import Fraction

import numpy as np

from safeprob_cli import numerals
from safeprob_cli.data.cells import group_key
from safeprob_cli.data.units import matching
from safeprob_cli.data.variables import ColumnSource, DecodedColumn
from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import cite, cite_some
from safeprob_cli.model.cases import End, LabelColumn, NumberColumn
from safeprob_cli.model.data import Reading
from safeprob_cli.model.events import Labelled, Numeric
from safeprob_cli.numerics.ratios import Mask, times


def censored(decoded: DecodedColumn, flag: ColumnSource, reading: Reading, path: KeyPath) -> DecodedColumn:
    """A variable's column, opened upwards where one of its flags is set. `path` is the variable's place in the spec.

    Where the flag is missing, the true value is the cell's or above. Raises InputError if nothing can lie above.
    """
    tally, (key,), groups = flag[:3]
    name = str(key.column)
    is_set = matching(tally, name, reading.censored[name], (*path, "censored", name))
    is_missing = tally.where(key, flag.gaps.__contains__) & ~is_set
    column = decoded.column
    if isinstance(column, NumberColumn):
        column, impossible = _censored_numbers(column, reading, is_set[groups], is_missing[groups])
    else:
        column, impossible = _censored_labels(column, reading, is_set[groups], is_missing[groups])
    if impossible.any():
        message = f"this row is censored, but {cite(reading.variable.name)} has no value above its own"
        hint = "widen the variable's `range`, or add a label such as `later`"
        raise tally.refusal(tally.chosen(groups, impossible), key, message, hint)

    flags = tally.column(key)
    unset = {group_key(flags.words[code]) for code in np.unique(flags.code[~is_set & ~is_missing])}
    remarks = list(decoded.remarks)
    if len(unset) > 1:
        shown = cite_some(sorted(map(str, unset)))
        text = f"Several values of {cite(name)} are not listed under `censored`, so they count as exact: {shown}."
        remarks.append(text)
    return DecodedColumn(column, decoded.gaps, remarks)


def _censored_numbers(column: NumberColumn, reading: Reading, flagged: Mask, unsure: Mask) -> tuple[NumberColumn, Mask]:
    """The new column, and the rows that are censored at the top of the range."""
    variable = reading.variable
    assert isinstance(variable, Numeric)
    above = flagged & (column.low_end != End.OPEN)
    opened = flagged | unsure
    column = column._replace(
        high=np.where(opened, 0, column.high),
        low_end=np.where(above, End.EXCLUDED, column.low_end).astype(np.int8),
        high_end=np.where(opened, End.OPEN, column.high_end).astype(np.int8),
    )
    if variable.high == math.inf:
        return column, np.zeros_like(above)
    top = Fraction(variable.high) * column.scale
    return column, above & (times(column.low, top.denominator) == top.numerator)


def _censored_labels(column: LabelColumn, reading: Reading, flagged: Mask, unsure: Mask) -> tuple[LabelColumn, Mask]:
    """The new column, and the rows that have no label above.

    A bin stays possible, as it holds numbers above the cell's. Labels that are no numbers lie above all that are.
    """
    assert isinstance(reading.variable, Labelled)
    values = [numerals.parse(label) for label in reading.variable.labels.names]
    places = [math.inf if value is None else value for value in values]
    for part in reading.bins:
        places[part.label] = part.low
    everything = (1 << len(places)) - 1

    def widened(mask: int, keeps_own: bool) -> int:
        least = min(place for label, place in enumerate(places) if mask >> label & 1)
        above = sum(1 << label for label, place in enumerate(places) if place > least)
        return above | mask if keeps_own or mask == everything or least == math.inf else above

    masks = [
        *column.choices,
        *(widened(mask, keeps_own=True) for mask in column.choices),
        *(widened(mask, keeps_own=bool(reading.bins)) for mask in column.choices),
    ]
    used, choice = np.unique(column.choice + len(column.choices) * np.where(flagged, 2, unsure), return_inverse=True)
    choices = sorted({masks[number] for number in used})
    choice = np.array([choices.index(masks[number]) for number in used])[choice]
    return LabelColumn(tuple(choices), choice), (choice == 0) & (choices[0] == 0)

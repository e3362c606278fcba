"""Names for the patterns and cells of a projection, such as `arm=drug, change=?`."""

from collections.abc import Iterable
from fractions import Fraction

from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.labels import Labels, quote
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Labelled, Numeric, SameAs
from safeprob_cli.model.number_line import NumberLine
from safeprob_cli.model.points import KEY_STEP
from safeprob_cli.model.projection import Axis, Patterns, set_bits
from safeprob_cli.model.words import event_in_words, number_in_words

_AGREEMENT = Labels(("no", "yes"))
_AT_OR_BESIDE = ("=", " just above ", " just below ")
"""By the remainder of a key over `KEY_STEP`."""
_SHORTEST_RANGE = 4


def pattern_name(
    patterns: Patterns, pattern: int, axes: Iterable[Axis], measured: Iterable[Axis] = (), *, short: bool = True
) -> str:
    """What a pattern shows of these axes. A number that is not measured shows only its classes.

    If `short`, a long run of labels is written as a range.
    """
    parts = []
    for axis in axes:
        column = patterns.axes[axis]
        codes = set_bits(column.choices[column.choice[pattern]])
        if not isinstance(axis, Numeric):
            parts.append(_labels_part(axis, codes, short=short))
            continue
        line = patterns.lines[axis]
        if axis in measured:
            parts.append(_number_part(axis, line, line.low.item(pattern), line.high.item(pattern)))
        elif len(line.class_low) > 1 or line.low[pattern] != line.high[pattern]:
            parts.append(_number_part(axis, line, line.class_low.item(codes[0]), line.class_high.item(codes[-1])))
    return ", ".join(parts)


def cell_name(table: CellTable, cell: int, axes: Iterable[Axis], measured: Iterable[Axis] = ()) -> str:
    """What a cell's outcome is on these axes."""
    assert table.patterns is not None
    parts = []
    for axis in axes:
        code = table.points.codes[axis].item(cell)
        if not isinstance(axis, Numeric):
            parts.append(_labels_part(axis, [code]))
            continue
        line = table.patterns.lines[axis]
        if axis in measured:
            key = table.points.positions[axis].key.item(cell)
            parts.append(f"{quote(axis.name)}{_AT_OR_BESIDE[key % KEY_STEP]}{_number(line, key)}")
        elif len(line.class_low) > 1:
            parts.append(_number_part(axis, line, line.class_low.item(code), line.class_high.item(code)))
    return ", ".join(parts)


def outcome_name(
    spec: CompiledSpec, table: CellTable, cell: int, axes: Iterable[Axis], measured: Iterable[Axis] = ()
) -> str:
    """Like `cell_name`, but the label alone where the spec declares just one variable."""
    only = spec.variables[0]
    if len(spec.variables) == 1 and isinstance(only, Labelled) and only in table.points.codes:
        return only.labels[table.points.codes[only].item(cell)]
    return cell_name(table, cell, axes, measured)


def _labels_part(axis: Axis, codes: list[int], *, short: bool = False) -> str:
    assert not isinstance(axis, Numeric)
    if isinstance(axis, SameAs):
        name, labels = event_in_words(axis), _AGREEMENT
    else:
        name, labels = quote(axis.name), axis.labels
    if len(codes) == len(labels) > 1:
        return f"{name}=?"
    if short and len(codes) >= _SHORTEST_RANGE and codes[-1] - codes[0] + 1 == len(codes):
        return f"{name}={quote(labels[codes[0]])}..{quote(labels[codes[-1]])}"
    return f"{name}={'|'.join(quote(labels[code]) for code in codes)}"


def _number_part(variable: Numeric, line: NumberLine, low: int, high: int) -> str:
    name = quote(variable.name)
    if low == high:
        return f"{name}={_number(line, low)}"
    if low == line.class_low[0] and high == line.class_high[-1]:
        return f"{name}=?"
    opening = "[" if low % KEY_STEP == 0 and low != -line.beyond else "("
    closing = "]" if high % KEY_STEP == 0 and high != line.beyond else ")"
    return f"{name} in {opening}{_number(line, low)}, {_number(line, high)}{closing}"


def _number(line: NumberLine, key: int) -> str:
    if abs(key) == line.beyond:
        return "inf" if key > 0 else "-inf"
    return number_in_words(Fraction((key + 1) // KEY_STEP, line.scale))

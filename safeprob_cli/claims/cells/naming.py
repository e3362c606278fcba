"""Names for the patterns and cells of a data file, such as `arm=drug, change=?`, and for what a member hides there."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.labels import Labels, quote
from safeprob_cli.limits.claims import MAX_JOINT_ROWS
from safeprob_cli.limits.updates import MAX_CLAUSES, MAX_NAMED
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Labelled, Numeric, SameAs, conditions, declared_behind
from safeprob_cli.model.mechanism import HiddenValues, JointTable, LargestShares, Mechanism
from safeprob_cli.model.number_line import NumberLine
from safeprob_cli.model.points import KEY_STEP, nearest_numerators
from safeprob_cli.model.projection import Axis, Patterns, row_numbers, set_bits
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.model.statements import Statement
from safeprob_cli.model.words import event_in_words, number_in_words
from safeprob_cli.numerals import short
from safeprob_cli.numerics.indexing import distinct, first_of, float_sums
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, total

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


def _own_axes(table: CellTable, statement: Statement) -> list[Axis]:
    """The axes of the projection that hold what the claim names, in the projection's order."""
    assert table.patterns is not None
    own: set[Axis] = {leaf for event in statement.events for leaf in conditions(event) if isinstance(leaf, SameAs)}
    for variable in statement.variables:
        own |= {variable} if variable in table.patterns.axes else set(declared_behind(variable))
    measured = set(statement.quantity.measured)
    is_uncut = {variable: len(line.class_low) == 1 for variable, line in table.patterns.lines.items()}
    idle = {variable for variable, uncut in is_uncut.items() if uncut and variable not in measured}
    return [axis for axis in table.patterns.axes if axis in own and axis not in idle]


def hidden_values(table: CellTable, statement: Statement, mass: Ratios, focus: Mask, exact: bool) -> Mechanism:
    """What the commonest kinds of gap truly hide, as far as the claim's own variables go."""
    patterns, axes = table.patterns, _own_axes(table, statement)
    assert patterns is not None
    reports = np.flatnonzero(focus)
    measured = list(statement.quantity.numbers)
    kind = _kinds_of_gap(patterns, reports, axes, measured)
    weights = float_sums(Ratios(table.weight[reports], total(table.weight)).floats(), kind)
    hidden = []
    for own in np.argsort(-weights.round(12), kind="stable")[:MAX_CLAUSES].tolist():
        alike = reports[kind == own]
        open_numbers = [variable for variable in measured if patterns.lines[variable].inexact[alike[0]]]
        shown = [axis for axis in axes if axis not in measured or axis in open_numbers]
        name = pattern_name(patterns, alike.item(0), shown, open_numbers)
        hidden.append(HiddenValues(name, table.cases_in(alike), _hidden(table, alike, shown, open_numbers, mass)))
    return Mechanism(exact, hidden=tuple(hidden), more_hidden=len(weights) - len(hidden))


def _kinds_of_gap(patterns: Patterns, reports: Indices, axes: list[Axis], measured: list[Numeric]) -> Indices:
    """A number for each report, which it shares with those that show the same labels and leave the same intervals."""
    keys = [patterns.axes[axis].choice[reports] for axis in axes]
    for variable in measured:
        line = patterns.lines[variable]
        is_open = line.inexact[reports]
        keys.append(is_open.astype(np.int64))
        for end in (line.low, line.high):
            keys.append(distinct(np.where(is_open, end[reports], 0))[1])
    return row_numbers(keys, len(reports))


def _hidden(
    table: CellTable, reports: Indices, axes: list[Axis], numbers: list[Numeric], mass: Ratios
) -> LargestShares:
    """The likeliest labels behind some reports. A measured number is told by its mean."""
    assert table.patterns is not None
    columns = table.patterns.axes
    is_open = {axis: columns[axis].choices[columns[axis].choice[reports[0]]].bit_count() > 1 for axis in axes}
    open_axes = [axis for axis in axes if is_open[axis]]
    cells = np.flatnonzero(np.isin(table.cell_report, reports) & (mass.num > 0))
    value = row_numbers((table.points.codes[axis][cells] for axis in open_axes), len(cells))
    count = int(value.max()) + 1
    whole = Fraction(total(table.weight[reports]), total(table.weight))
    shares = Ratios.of([Fraction(1)]) if count == 1 else mass[cells].sums(value, count) * (1 / whole)
    order = np.argsort(-shares.floats(), kind="stable")[:MAX_NAMED].tolist()
    names = []
    for own in order:
        alike = cells[value == own]
        parts = [cell_name(table, alike.item(0), [axis for axis in open_axes if axis not in numbers])]
        parts += [_number_words(table, variable, alike, mass) for variable in numbers]
        names.append(", ".join(filter(None, parts)))
    return LargestShares(tuple(names), tuple(shares.at(own) for own in order), count)


def _number_words(table: CellTable, variable: Numeric, cells: Indices, mass: Ratios) -> str:
    """A measured number at these cells: its one value or an infinite one, and else its mean."""
    positions = table.points.positions[variable]
    keys = positions.key[cells]
    infinite = np.flatnonzero(np.abs(keys) == positions.beyond)
    if len(infinite) or (keys == keys[0]).all():
        return cell_name(table, cells.item(infinite[0] if len(infinite) else 0), [variable], [variable])
    mean = np.average(Ratios(nearest_numerators(keys), positions.scale).floats(), weights=mass[cells].floats())
    return f"{quote(variable.name)} averaging {short(float(mean))}"


def joint_table(spec: CompiledSpec, claim: LoweredClaim, mass: Ratios, exact: bool) -> JointTable | None:
    """The mass of each outcome of a projection with each pattern. None if the rows are too many to name."""
    table, cells = claim.table, np.flatnonzero(mass.num)
    if len(cells) > MAX_JOINT_ROWS or table.patterns is None:
        return None
    axes = list(table.patterns.axes)
    measured = [number for own in (claim.estimand, *claim.assumptions) for number in own.statement.quantity.numbers]
    keys = [table.points.codes[axis][cells] for axis in axes]
    keys += [distinct(table.points.positions[variable].key[cells])[1] for variable in measured]
    outcome = row_numbers(keys, len(cells))
    examples = cells[first_of(outcome, int(outcome.max()) + 1)].tolist()
    names = [outcome_name(spec, table, cell, axes, measured) for cell in examples]
    reports, report = distinct(table.cell_report[cells])
    report_names = Labels(pattern_name(table.patterns, own, axes, measured, short=False) for own in reports.tolist())
    order = np.lexsort((report, outcome))
    outcomes = Grid((Variable("outcome", Labels(names)),))
    no_task = np.zeros_like(order)
    return JointTable(outcomes, report_names, (), outcome[order], report[order], no_task, mass[cells[order]], exact)

"""The cells on which named assumptions are stated: each true value that a row of the data leaves possible.

A listed gap is independent of every other variable, so one that no claim names can still narrow a bound, as a shadow
variable does. All variables are therefore kept where they fit. Leaving some out only ever widens the bounds.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.errors import UndecidedError, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.independence import MAX_INDEPENDENCE_CELLS, MAX_LIKELIHOOD_CELLS, PROFILED_CLASSES
from safeprob_cli.model.cases import Cases, LabelColumn, NumberColumn
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.evaluation import codes_at
from safeprob_cli.model.events import AnyVariable, Comparison, Declared, Derived, Labelled, Numeric, declared_behind
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.number_line import NumberLine
from safeprob_cli.model.projection import (
    Axis,
    Patterns,
    TooManyCellsError,
    find_patterns,
    label_cells,
    needs_of,
    open_rows,
    row_numbers,
)
from safeprob_cli.numerics.indexing import distinct, first_of, weighted_quantiles
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios


@dataclass(frozen=True, eq=False)
class Recording:
    """A table of cells, and how the columns of the data file relate to its variables."""

    table: CellTable
    declared: tuple[Declared, ...]
    """The declared variables that the cells tell apart."""
    columns: Mapping[AnyVariable, Declared]
    """For each variable with a column, the axis that the column shows: itself, or else its recorded label."""
    is_partial: bool
    """Whether something was left out that the assumptions speak of."""
    classed: tuple[Numeric, ...]
    """The numbers whose many values were cut into classes."""

    def codes(self, variables: Iterable[AnyVariable]) -> list[Indices]:
        """The label of each variable at each cell. A number has its class."""
        points = self.table.points
        return [points.codes[own] if isinstance(own, Numeric) else codes_at(own, points) for own in variables]

    def gaps(self) -> dict[AnyVariable, Indices]:
        """For each column that has a gap in some rows but not in all: 1 at the cells of those rows."""
        assert self.table.patterns is not None
        found = {variable: _is_gap(self.table.patterns, axis) for variable, axis in self.columns.items()}
        varying = {variable: gap for variable, gap in found.items() if gap.any() and not gap.all()}
        return {variable: gap[self.table.cell_report].astype(np.int64) for variable, gap in varying.items()}

    def joint(self, codes: Iterable[Indices]) -> Indices:
        """A number for each cell, which is the same where all these codes are."""
        return row_numbers(codes, self.table.points.size)

    def weighted(self, weight: Exact) -> "Recording":
        """With these weights of the reports, and without the reports that have none."""
        table = self.table
        return replace(self, table=_only_cells(replace(table, weight=weight), (weight > 0)[table.cell_report]))


def record(
    spec: CompiledSpec, named: NamedAssumptions, *, with_unseen_rows: bool = False, classes: int | None = None
) -> Recording:
    """The reports are the rows of the data. A fit needs those that might have been seen too, and numbers in classes.

    Raises UndecidedError if even the variables that the claims need make too many cells.
    """
    needed = _needed_variables(spec, named)
    speaks_of_all = bool(named.graph or named.pattern or named.errors)
    if speaks_of_all and len(needed) < len(spec.variables):
        try:
            return _record(spec, named, spec.variables, with_unseen_rows, classes)
        except TooManyCellsError:
            pass
    return _record(spec, named, needed, with_unseen_rows, classes)


def _needed_variables(spec: CompiledSpec, named: NamedAssumptions) -> list[Declared]:
    """Those that the claims and `assume` name, and the causes of their gaps."""
    wanted = [variable for own in (*spec.claims, *spec.assumptions) for variable in own.variables]
    wanted += [variable for own in named.independences for variable in (*own.first, *own.second, *own.given)]
    wanted += [*named.derived_columns, *(named.pattern.values if named.pattern else ())]
    causes = {entry.variable: (*entry.values, *entry.gaps) for entry in named.graph}
    needed: set[AnyVariable] = set()
    while wanted:
        variable = wanted.pop()
        if variable not in needed:
            needed.add(variable)
            wanted += [*declared_behind(variable), *causes.get(variable, ())]
    return [variable for variable in spec.variables if variable in needed]


def _record(
    spec: CompiledSpec,
    named: NamedAssumptions,
    declared: Collection[Declared],
    with_unseen_rows: bool,
    classes: int | None,
) -> Recording:
    cases = spec.cases
    assert cases is not None
    columns: dict[AnyVariable, Declared] = {own: own for own in declared if own not in named.unobserved}
    cells = dict(cases.columns)
    indirect = [*named.derived_columns, *(own.variable for own in named.errors if own.variable in declared)]
    for variable in dict.fromkeys(indirect):
        name = f"recorded {variable.name}"
        while name in cells:
            name += "'"
        columns[variable] = Labelled(name, variable.labels)
        cells[name] = cases.columns[variable.name]
        every_label = (1 << len(variable.labels)) - 1
        cells[variable.name] = LabelColumn((every_label,), np.zeros(len(cases.size), dtype=np.int64))

    statements = (*spec.claims, *spec.assumptions)
    mentioned = [variable for own in statements for variable in own.variables] + _variables_in(named, columns)
    measured = [variable for own in statements for variable in own.quantity.measured]
    measured += [variable for own in named.independences for variable in (*own.first, *own.second)]
    events = [event for own in statements for event in own.events]
    cuts = {own: _class_cuts(own, cases, classes) for own in dict.fromkeys(measured) if isinstance(own, Numeric)}
    classed = tuple(number for number, own in cuts.items() if own)
    if any(number in classed for own in spec.assumptions for number in own.quantity.numbers):
        raise UndecidedError("beside them, an entry of `assume` averages a number with many values")
    events += [cut for own in cuts.values() for cut in own]
    by_value = [variable for variable in measured if variable not in classed]
    needs = needs_of([*declared, *columns.values(), *mentioned], events, by_value)
    if needs.agreements:
        raise UndecidedError("`same_as` on a number cannot be combined with a graph, an independence or error rates")

    most_cells = MAX_LIKELIHOOD_CELLS if with_unseen_rows else MAX_INDEPENDENCE_CELLS
    patterns = _by_value(find_patterns(cells, needs, most_cells), needs.measured)
    if with_unseen_rows:
        patterns = _with_unseen_rows(patterns, columns.values(), most_cells)
    points = label_cells(patterns, most_cells)
    table = CellTable(points, patterns.total(cases.weight), patterns.total(cases.size), patterns=patterns, rows=cases)
    blurs_a_number = any(variable not in needs.measured for variable in patterns.lines)
    leaves_out = len(declared) < len(spec.variables) or blurs_a_number
    is_partial = leaves_out and bool(named.graph or named.pattern or named.errors)
    return Recording(_true_to_partitions(table, named, columns), tuple(declared), columns, is_partial, classed)


def _class_cuts(number: Numeric, cases: Cases, classes: int | None) -> list[Comparison]:
    """Cuts at quantiles of the values that were seen, and around them all. None if it has few values to cut."""
    column, is_seen = cases.columns[number.name], ~open_rows(number, cases.columns)
    assert isinstance(column, NumberColumn)
    values = distinct(column.low[is_seen])[0]
    if classes is None or len(values) <= (2 * classes if classes == PROFILED_CLASSES else classes):
        return []
    inner = weighted_quantiles(
        column.low[is_seen], Ratios(cases.size[is_seen]).floats(), np.arange(1, classes) / classes
    )
    cuts = [Comparison(number, "above", Fraction(value, column.scale)) for value in inner.tolist()]
    if classes == PROFILED_CLASSES:
        least, most = (Fraction(values.item(end), column.scale) for end in (0, -1))
        cuts += [Comparison(number, "below", least), Comparison(number, "above", most)]
    return cuts


def _variables_in(named: NamedAssumptions, columns: Collection[AnyVariable]) -> list[AnyVariable]:
    """Those that the assumptions about these columns name."""
    variables = [variable for own in named.independences for variable in (*own.first, *own.second, *own.given)]
    variables += [variable for entry in named.graph if entry.variable in columns for variable in entry.values]
    return [*variables, *named.derived_columns, *(named.pattern.values if named.pattern else ())]


def _by_value(patterns: Patterns, measured: Iterable[Numeric]) -> Patterns:
    """A measured number gets a class for each value that was seen, and for each end of an interval or a class.

    Any other value can be split between its two neighbours, which keeps its mean and every independence.
    """
    axes, lines = dict(patterns.axes), dict(patterns.lines)
    for variable in measured:
        line = lines[variable]
        keys = distinct(np.concatenate([line.low, line.high, line.class_low, line.class_high]))[0]
        lines[variable] = line._replace(class_low=keys, class_high=keys)
        axes[variable] = lines[variable].classes()
    return patterns._replace(axes=axes, lines=lines)


def _is_gap(patterns: Patterns, axis: Axis) -> Mask:
    if isinstance(axis, Numeric):
        return patterns.lines[axis].inexact
    column = patterns.axes[axis]
    return np.array([mask.bit_count() > 1 for mask in column.choices])[column.choice]


def _with_unseen_rows(patterns: Patterns, shown: Collection[Axis], most_rows: int) -> Patterns:
    """Every combination of what each column may hold: a label, a gap that was seen, or an empty cell if it has gaps."""
    options: dict[Axis, tuple[LabelColumn, NumberLine | None]] = {}
    picks, shape = [], []
    for axis, column in patterns.axes.items():
        if axis in shown:
            column, line = _with_unseen_cells(patterns, axis)
        else:
            line = patterns.lines[axis] if isinstance(axis, Numeric) else None
        keys = [column.choice] if line is None else [column.choice, line.inexact.astype(np.int64)]
        option = row_numbers(keys, len(column.choice))
        example = first_of(option, int(option.max()) + 1)
        options[axis] = _rows_of(column, line, example)
        picks.append(option[: patterns.size])
        shape.append(len(example))
        if math.prod(shape) > most_rows:
            raise TooManyCellsError(f"under `confidence`, these variables may make at most {most_rows:,} distinct rows")

    every = np.unravel_index(np.arange(math.prod(shape)), shape)
    rows = {axis: _rows_of(*options[axis], option) for axis, option in zip(options, every, strict=True)}
    of_row = np.asarray(np.ravel_multi_index(picks, shape))[patterns.of_row]
    axes = {axis: column for axis, (column, _) in rows.items()}
    lines = {axis: line for axis, (_, line) in rows.items() if isinstance(axis, Numeric) and line is not None}
    return Patterns(of_row, first_of(of_row, math.prod(shape)), axes, lines)


def _rows_of(column: LabelColumn, line: NumberLine | None, rows: Indices) -> tuple[LabelColumn, NumberLine | None]:
    taken = None if line is None else line._replace(low=line.low[rows], high=line.high[rows])
    return column._replace(choice=column.choice[rows]), taken


def _with_unseen_cells(patterns: Patterns, axis: Axis) -> tuple[LabelColumn, NumberLine | None]:
    """The column of the patterns, followed by a row for each label and, if it has gaps, an empty cell."""
    has_gaps = _is_gap(patterns, axis).any()
    if isinstance(axis, Numeric):
        line = patterns.lines[axis]
        low, high = [line.low, line.class_low], [line.high, line.class_low]
        if has_gaps:
            low.append(line.class_low[:1])
            high.append(line.class_high[-1:])
        line = line._replace(low=np.concatenate(low), high=np.concatenate(high))
        return line.classes(), line
    assert isinstance(axis, Labelled)
    column = patterns.axes[axis]
    masks = [column.choices[choice] for choice in column.choice.tolist()]
    masks += [1 << code for code in range(len(axis.labels))]
    if has_gaps:
        masks.append((1 << len(axis.labels)) - 1)
    place = {mask: index for index, mask in enumerate(sorted(set(masks)))}
    return LabelColumn(tuple(place), np.array([place[mask] for mask in masks])), None


def _true_to_partitions(
    table: CellTable, named: NamedAssumptions, columns: Mapping[AnyVariable, Declared]
) -> CellTable:
    """Drops the cells at which a derived variable is not what its column says."""
    misrecorded = {rates.variable for rates in named.errors}
    derived: list[Derived] = [variable for variable in named.derived_columns if variable not in misrecorded]
    agrees = np.ones(table.points.size, dtype=np.bool_)
    for variable in derived:
        agrees &= codes_at(variable, table.points) == table.points.codes[columns[variable]]
        if (table.weight[~table.reports_with(agrees)] > 0).any():
            message = f"in some rows, {cite(variable.name)} is not what the other columns make it"
            raise refuse(message, ("observed", "columns", variable.name), on_key=True)
    return _only_cells(table, agrees)


def _only_cells(table: CellTable, kept: Mask) -> CellTable:
    """A report that is left without a cell is dropped."""
    old = table.patterns
    assert old is not None
    reports, report = distinct(table.cell_report[kept])
    patterns = Patterns(
        np.searchsorted(reports, old.of_row),
        old.row[reports],
        {axis: column._replace(choice=column.choice[reports]) for axis, column in old.axes.items()},
        {own: line._replace(low=line.low[reports], high=line.high[reports]) for own, line in old.lines.items()},
    )
    points = replace(table.points.take(np.flatnonzero(kept)), report=report)
    return CellTable(points, table.weight[reports], table.cases[reports], patterns=patterns, rows=table.rows)

"""Chooses a claim's baselines, fits each to the cases in full, and only then projects it onto the claim's cells."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.baselines.saturated import fit_labels, lay_over
from safeprob_cli.claims.baselines.turnbull import with_turnbull
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_FITTED_CELLS
from safeprob_cli.model.cases import Cases, LabelColumn
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import AnyVariable, Numeric, declared_behind
from safeprob_cli.model.openness import has_gaps, has_intervals
from safeprob_cli.model.projection import Axis, Needs, Patterns, find_patterns, needs_of, row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import first_of

Remember = Callable[[Hashable, Callable[[], list[CellTable]]], list[CellTable]]


class Conditioning(NamedTuple):
    """One reading of "at random": all the variables that a fit conditions on."""

    needs: Needs
    filled: tuple[Numeric, ...]
    """The numbers with gaps that the claim measures or cuts."""


def needs_for(spec: CompiledSpec, statements: Sequence[Statement], beside: Sequence[AnyVariable]) -> Needs:
    """Variables are put in declared order, so that claims which need the same ones share a table."""
    needs = needs_of(
        [*beside, *(variable for own in statements for variable in own.variables)],
        [event for own in statements for event in own.events],
        [variable for own in statements for variable in own.quantity.measured],
    )
    place = {variable.name: index for index, variable in enumerate(spec.variables)}
    ordered = sorted(needs.variables, key=lambda variable: (place.get(variable.name, len(place)), variable.name))
    return needs._replace(variables=tuple(ordered))


def adjustments(spec: CompiledSpec) -> list[Sequence[AnyVariable]]:
    """What "at random" conditions on beside a claim's own variables. Without `adjust` it is all, and then none."""
    return [spec.variables, ()] if spec.adjust is None else [spec.adjust]


def conditionings(spec: CompiledSpec, statements: Sequence[Statement]) -> list[Conditioning]:
    """A derived variable is cut from the variables behind it after the fit, if they have gaps."""
    assert spec.cases is not None
    columns = spec.cases.columns
    behind = (own for statement in statements for variable in statement.variables for own in declared_behind(variable))
    with_gaps = [variable for variable in dict.fromkeys(behind) if has_gaps(variable, columns)]
    own = needs_for(spec, statements, with_gaps)
    used = {*own.measured, *(cut.variable for cut in own.cuts)}
    filled = tuple(
        number for number in own.variables if isinstance(number, Numeric) and number in used & set(with_gaps)
    )
    found = [Conditioning(needs_for(spec, statements, [*with_gaps, *adjust]), filled) for adjust in adjustments(spec)]
    return list(dict.fromkeys(found if with_gaps else found[:1]))


def fit_baselines(
    cases: Cases, conditioning: Conditioning, statement: Statement, remember: Remember, binds_unseen: bool
) -> list[CellTable]:
    """The tables of one conditioning. `remember` keeps them for other claims."""
    return remember(conditioning, lambda: [_described(_fit(cases, conditioning), conditioning, binds_unseen)])


def _fit(cases: Cases, conditioning: Conditioning) -> CellTable:
    needs = conditioning.needs
    filled = [own for own in conditioning.filled if own in needs.measured or has_intervals(own, cases.columns)]
    in_full = needs._replace(measured=tuple(dict.fromkeys((*needs.measured, *filled))))
    patterns = find_patterns(cases.columns, in_full, MAX_CLAIM_CELLS)
    labels = {axis: column for axis, column in patterns.axes.items() if axis not in filled}
    unsplit = LabelColumn((1,), np.zeros(patterns.size, dtype=np.int64))
    table = CellTable.of_patterns(
        cases, patterns._replace(axes={**patterns.axes, **dict.fromkeys(filled, unsplit)}), MAX_FITTED_CELLS
    )
    if not patterns.lines:
        return replace(table, baseline=fit_labels(table))
    fitted = CellTable.of_patterns(cases, _regrouped(patterns, labels), MAX_FITTED_CELLS)
    table = replace(table, baseline=lay_over(fitted, table), patterns=patterns)
    for number in needs.measured:
        if number not in filled:
            positions = {
                **table.points.positions,
                number: table.line(number).positions(table.line(number).low[table.cell_report]),
            }
            table = replace(table, points=replace(table.points, positions=positions))
    for number in filled:
        table = with_turnbull(table, number, is_measured=number in needs.measured)
    return table


def _regrouped(patterns: Patterns, axes: dict[Axis, LabelColumn]) -> Patterns:
    """The patterns of the same rows, as far as some axes go."""
    of_pattern = row_numbers((column.choice for column in axes.values()), patterns.size)
    first = first_of(of_pattern, int(of_pattern.max()) + 1)
    taken = {axis: column._replace(choice=column.choice[first]) for axis, column in axes.items()}
    return Patterns(of_pattern[patterns.of_row], patterns.row[first], taken, {})


def _described(table: CellTable, conditioning: Conditioning, binds_unseen: bool) -> CellTable:
    assert table.baseline is not None
    names = tuple(variable.name for variable in conditioning.needs.variables)
    baseline = replace(table.baseline, given=names if len(names) > 1 else (), binds_unseen=binds_unseen)
    return replace(table, baseline=baseline)

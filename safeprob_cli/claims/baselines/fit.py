"""Chooses a claim's baselines, fits each to the cases in full, and only then projects it onto the claim's cells."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.baselines.baseline import Baseline
from safeprob_cli.claims.baselines.classes import Classes, cut_into_classes
from safeprob_cli.claims.baselines.saturated import fit_labels, lay_over
from safeprob_cli.claims.baselines.turnbull import with_turnbull
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.labels import Labels
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_FITTED_CELLS, MAX_SHARE_BEYOND
from safeprob_cli.model.cases import Cases, LabelColumn
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import AnyVariable, Event, Labelled, Numeric, declared_behind, variables_of
from safeprob_cli.model.missingness import Dropouts
from safeprob_cli.model.projection import (
    Axis,
    Needs,
    Patterns,
    find_patterns,
    has_gaps,
    has_intervals,
    needs_of,
    number_line_of,
    open_rows,
    possible_labels,
    row_numbers,
)
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import first_of
from safeprob_cli.numerics.ratios import Indices, Ratios

_BEYOND = Labelled("\0", Labels(("no", "yes")))
"""Whether a row lies beyond all complete cases. Like a number's classes, it has a name that no spec can give."""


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
        [variable for own in statements for variable in (*own.quantity.measured, *own.standardise)],
    )
    place = {variable.name: index for index, variable in enumerate(spec.variables)}
    ordered = sorted(needs.variables, key=lambda variable: (place.get(variable.name, len(place)), variable.name))
    return needs._replace(variables=tuple(ordered))


def adjustments(spec: CompiledSpec) -> list[Sequence[AnyVariable]]:
    """What "at random" conditions on beside a claim's own variables. Without `adjust` it is all, and then none."""
    always = () if spec.dropouts is None else spec.dropouts.variables
    return [spec.variables, always] if spec.adjust is None else [(*spec.adjust, *always)]


def conditionings(spec: CompiledSpec, statements: Sequence[Statement]) -> list[Conditioning]:
    """A derived variable is cut from the variables behind it after the fit, if they have gaps."""
    assert spec.cases is not None
    columns = spec.cases.columns
    behind = (own for statement in statements for variable in statement.variables for own in declared_behind(variable))
    with_gaps = [variable for variable in dict.fromkeys(behind) if has_gaps(variable, columns)]
    own = needs_for(spec, statements, with_gaps)
    used = {*own.measured, *(cut.variable for cut in own.cuts)}
    filled = tuple(number for number in with_gaps if isinstance(number, Numeric) and number in used)
    if not with_gaps:  # Nothing is filled, so other numbers would only cost time.
        labels = [variable for variable in adjustments(spec)[0] if isinstance(variable, Labelled)]
        return [Conditioning(needs_for(spec, statements, labels), ())]
    found = (Conditioning(needs_for(spec, statements, [*with_gaps, *adjust]), filled) for adjust in adjustments(spec))
    return list(dict.fromkeys(found))


class Fit:
    """The baselines of one conditioning. Labels are filled first, by a saturated fit, and then the claim's numbers.

    One number is filled by Turnbull's estimate, and so is any beside a number with intervals. The other numbers are
    then cut into classes, as they are for labels. Otherwise numbers are filled by a regression.
    """

    def __init__(self, cases: Cases, conditioning: Conditioning, dropouts: Dropouts | None, binds_unseen: bool) -> None:
        self._cases, self._needs, self._dropouts, self._binds_unseen = cases, conditioning.needs, dropouts, binds_unseen
        needs, columns, filled = conditioning.needs, cases.columns, conditioning.filled
        self._numbers = numbers = [variable for variable in needs.variables if isinstance(variable, Numeric)]
        self._labels = [variable for variable in needs.variables if not isinstance(variable, Numeric)]
        compared = [variable for agreement in needs.agreements for variable in variables_of(agreement)]
        self._open_labels = [variable for variable in (*self._labels, *compared) if has_gaps(variable, columns)]
        with_intervals = [number for number in numbers if has_intervals(number, columns)]
        self._is_regression = bool(filled) and not with_intervals and (len(numbers) > 1 or dropouts is not None)
        is_like_labels = len(numbers) == 1 and not (needs.measured or with_intervals or self._open_labels or dropouts)
        self._filled = () if is_like_labels else sorted(filled, key=lambda number: number not in with_intervals)

    def tables(self, sides: Sequence[Event]) -> list[CellTable]:
        """The first gives the at-random figure. A linear model can be wrong, so a flexible one follows it."""
        flexible = self._flexible(sides) if self._is_regression and self._dropouts is None else None
        return [self._first] if flexible is None else [self._first, flexible]

    @cached_property
    def _first(self) -> CellTable:
        if self._is_regression:
            return self._linear()
        table = self._of_labels
        for number in self._filled:
            table = with_turnbull(table, number, is_measured=number in self._needs.measured)
        return table

    def _linear(self) -> CellTable:
        from safeprob_cli.claims.baselines.regression import Regression

        one_group = np.zeros(self._of_labels.points.size, dtype=np.int64)
        model = f"a linear model of {_listed(self._numbers)} with common slopes"
        if self._dropouts is not None:
            model += f", and by {self._dropouts.method} after a case's last visit"
        regression = Regression(self._of_labels, self._numbers, one_group, self._dropouts)
        return regression.fill(self._filled, self._needs.measured, model)

    def _flexible(self, sides: Sequence[Event]) -> CellTable | None:
        """A fit for each side, with splines in as many numbers as its cases support. None if they are too few."""
        from safeprob_cli.claims.baselines.regression import NO_GROUP, Regression

        table, group = self._of_labels, np.zeros(self._of_labels.points.size, dtype=np.int64)
        behind = {own for side in sides for variable in variables_of(side) for own in declared_behind(variable)}
        if behind.isdisjoint(self._filled):
            group = sum((holds(side, table.points) << place for place, side in enumerate(sides)), group + NO_GROUP)
        others = tuple(number for number in self._numbers if number not in self._filled)
        always_seen = tuple(number for number in others if not has_gaps(number, self._cases.columns))
        for splined in dict.fromkeys([others, always_seen]):
            regression = Regression(table, self._numbers, group, splined=splined)
            if regression.has_enough_cases:
                model = f"a model for each side{f' with splines in {_listed(splined)}' if splined else ''}"
                filled = regression.fill(self._filled, self._needs.measured, model)
                if regression.is_supported or splined == always_seen:
                    return filled
        return None

    @cached_property
    def _classes(self) -> Classes:
        """Of the numbers that the labels' fit, or Turnbull's, conditions on."""
        columns, rows = self._cases.columns, len(self._cases.size)
        by_turnbull = [] if self._is_regression else self._filled[:1]
        others = [number for number in self._numbers if number not in by_turnbull] if by_turnbull else []
        has_open_labels = self._open_labels or any(has_gaps(number, columns) for number in others)
        classed = self._numbers if has_open_labels else others
        lines = {number: number_line_of(number, columns, self._needs) for number in classed}
        if not lines:
            return Classes({}, {}, np.zeros(rows, dtype=np.bool_))
        gaps = [open_rows(variable, columns) for variable in self._open_labels]
        gaps += [number_line_of(number, columns, self._needs).is_gap for number in by_turnbull]
        always_seen = [variable for variable in self._labels if variable not in self._open_labels]
        seen = (possible_labels(variable, columns, MAX_CLAIM_CELLS).choice for variable in always_seen)
        return cut_into_classes(lines, row_numbers(seen, rows), np.any(gaps, axis=0), Ratios(self._cases.size).floats())

    @cached_property
    def _of_labels(self) -> CellTable:
        """The table with its labels filled. A number that is still to be filled has one cell for all its classes."""
        cases, needs, classes = self._cases, self._needs, self._classes
        in_full = [*needs.measured, *(self._numbers if self._is_regression else self._filled)]
        beyond = LabelColumn((0b01, 0b10), classes.is_beyond.astype(np.int64))
        columns = {**cases.columns, **classes.columns, _BEYOND.name: beyond}
        added = [*classes.variables.values(), _BEYOND] if classes.variables else []
        needs = needs._replace(variables=(*needs.variables, *added), measured=tuple(dict.fromkeys(in_full)))
        patterns = find_patterns(columns, needs, MAX_CLAIM_CELLS)
        if not self._filled and not added:
            table = CellTable.of_patterns(cases, patterns, MAX_FITTED_CELLS)
            baseline = self._saturated(table, dict(patterns.axes)) if patterns.lines else fit_labels(table)
            return self._described(table, baseline)

        # The classes of a number that is itself filled, or that only helps to fill labels, are summed over.
        summed = [own for number, own in classes.variables.items() if self._is_summed(number)]
        kept = {axis: column for axis, column in patterns.axes.items() if axis not in (*summed, _BEYOND)}
        one_cell = LabelColumn((1,), np.zeros(patterns.size, dtype=np.int64))
        unsplit: dict[Axis, LabelColumn] = dict.fromkeys(self._filled, one_cell)
        table = CellTable.of_patterns(cases, patterns._replace(axes={**kept, **unsplit}), MAX_FITTED_CELLS)
        fitted: dict[Axis, LabelColumn] = {axis: own for axis, own in kept.items() if not isinstance(axis, Numeric)}
        baseline = self._saturated(table, fitted | {axis: patterns.axes[axis] for axis in summed})
        if added:
            baseline = _with_beyond_free(table, baseline, patterns.axes[_BEYOND].choice)
        shown = {axis: column for axis, column in patterns.axes.items() if axis not in added}
        points = replace(table.points, codes={axis: table.points.codes[axis] for axis in shown})
        return self._described(replace(table, points=points, patterns=patterns._replace(axes=shown)), baseline)

    def _is_summed(self, number: Numeric) -> bool:
        if self._filled:
            return self._is_regression or number is self._filled[0]
        return has_gaps(number, self._cases.columns)

    def _saturated(self, table: CellTable, axes: dict[Axis, LabelColumn]) -> Baseline:
        """The fit over some axes of a table's patterns, on the table's cells."""
        patterns = table.patterns
        assert patterns is not None
        of_pattern = row_numbers((column.choice for column in axes.values()), patterns.size)
        first = first_of(of_pattern, int(of_pattern.max()) + 1)
        taken = {axis: column._replace(choice=column.choice[first]) for axis, column in axes.items()}
        coarse = Patterns(of_pattern[patterns.of_row], patterns.row[first], taken, {})
        return lay_over(CellTable.of_patterns(self._cases, coarse, MAX_FITTED_CELLS), table)

    def _described(self, table: CellTable, baseline: Baseline) -> CellTable:
        """With the values of the measured numbers that are always seen, and with what the report says of the fit."""
        lines = {number: table.line(number) for number in self._needs.measured if number not in self._filled}
        positions = {number: line.positions(line.low[table.cell_report]) for number, line in lines.items()}
        points = replace(table.points, positions={**table.points.positions, **positions})
        names = tuple(variable.name for variable in self._needs.variables)
        classed = [number for number in self._classes.variables if number not in self._filled[:1]]
        baseline = replace(
            baseline,
            given=names if len(names) > 1 else (),
            model=f"like cases within classes of {_listed(classed)}" if classed else "",
            binds_unseen=self._binds_unseen,
        )
        return replace(table, points=points, baseline=baseline)


def _listed(numbers: Sequence[Numeric]) -> str:
    names = [number.name for number in numbers]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _with_beyond_free(table: CellTable, baseline: Baseline, is_beyond: Indices) -> Baseline:
    """No complete case is like these reports. If they are few, the estimate still takes the nearest class."""
    cells = (is_beyond == 1)[table.cell_report]
    baseline = replace(baseline, seen=baseline.seen & ~cells, is_free=cells)
    if table.cases_in(is_beyond == 1) < MAX_SHARE_BEYOND * table.cases_in(is_beyond >= 0):
        return baseline
    return replace(baseline, open_group=np.where(cells, table.cell_report, baseline.open_group))

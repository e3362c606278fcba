"""A member that breaks a claim, mapped back to the spec's own names."""

from fractions import Fraction

import numpy as np

from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.lowered import LoweredClaim
from safeprob_cli.claims.naming import cell_name, outcome_name, pattern_name
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimCounterexample
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.labels import Labels, quote
from safeprob_cli.limits.claims import MAX_JOINT_ROWS
from safeprob_cli.limits.updates import MAX_CLAUSES, MAX_NAMED
from safeprob_cli.model.events import Numeric, SameAs, conditions, declared_behind
from safeprob_cli.model.mechanism import HiddenValues, JointTable, LargestShares, Mechanism
from safeprob_cli.model.points import nearest_numerators
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.model.projection import Axis, Patterns, row_numbers
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.model.statements import Statement, measured_in
from safeprob_cli.numerals import Number, short
from safeprob_cli.numerics.indexing import distinct, first_of, float_sums
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, total
from safeprob_cli.updates.mechanisms import describe_mechanism, joint_table


def counterexample(
    question: Question, lowered: LoweredClaim, witness: Member, value: Number, *, exact: bool, brief: bool
) -> ClaimCounterexample:
    """What the gaps hide under `witness`, which gives the claim this value. Unless `brief`, also its joint table."""
    member, focus = lowered.on_table(witness), _reports_that_matter(question, lowered)
    if question.source.projects(question.statement):
        mechanism = _fillings(lowered.table, question.statement, member.mass, focus, exact)
        return ClaimCounterexample(value, mechanism, None if brief else _joint(question, lowered, member.mass, exact))
    problem = question.source.solver.problem
    named = {declared.name for variable in question.statement.variables for declared in declared_behind(variable)}
    about = [variable for variable in problem.outcomes.variables if variable.name in named]
    asked = next((task for task, size in lowered.claim.quantity.denominator.items() if size.any()), ANY_TASK)
    mechanism = describe_mechanism(problem, member, focus, exact, asked, about)
    return ClaimCounterexample(value, mechanism, None if brief else joint_table(problem, member, exact))


def _reports_that_matter(question: Question, lowered: LoweredClaim) -> Mask:
    """With data, those whose outcomes differ for the claim. Otherwise those that it is given, or else is about."""
    table, claim = lowered.table, lowered.claim
    if question.source.has_counts():
        return np.asarray(np.any([table.varies(gains) for gains in claim.coefficients], axis=0))

    def reports_in(function: Gains) -> Mask:
        return table.reports_with(np.any([gains != 0 for gains in function.values()], axis=0))

    given = reports_in(claim.quantity.denominator)
    return reports_in(claim.quantity.numerator) if given.all() else given


def _own_axes(table: CellTable, statement: Statement) -> list[Axis]:
    """The axes of the projection that hold what the claim names, in the projection's order."""
    assert table.patterns is not None
    own: set[Axis] = {leaf for event in statement.events for leaf in conditions(event) if isinstance(leaf, SameAs)}
    for variable in statement.variables:
        own |= {variable} if variable in table.patterns.axes else set(declared_behind(variable))
    measured = set(measured_in(statement.quantity))
    is_uncut = {variable: len(line.class_low) == 1 for variable, line in table.patterns.lines.items()}
    idle = {variable for variable, uncut in is_uncut.items() if uncut and variable not in measured}
    return [axis for axis in table.patterns.axes if axis in own and axis not in idle]


def _fillings(table: CellTable, statement: Statement, mass: Ratios, focus: Mask, exact: bool) -> Mechanism:
    """What the commonest kinds of gap truly hide, as far as the claim's own variables go."""
    patterns, axes = table.patterns, _own_axes(table, statement)
    assert patterns is not None
    reports = np.flatnonzero(focus)
    measured = [variable for variable in measured_in(statement.quantity) if isinstance(variable, Numeric)]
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


def _joint(question: Question, lowered: LoweredClaim, mass: Ratios, exact: bool) -> JointTable | None:
    """The mass of each outcome of a projection with each pattern. None if the rows are too many to name."""
    table, cells = lowered.table, np.flatnonzero(mass.num)
    if len(cells) > MAX_JOINT_ROWS or table.patterns is None:
        return None
    axes = list(table.patterns.axes)
    statements = (question.statement, *question.spec.assumptions)
    measured = [own for statement in statements for own in measured_in(statement.quantity) if isinstance(own, Numeric)]
    keys = [table.points.codes[axis][cells] for axis in axes]
    keys += [distinct(table.points.positions[variable].key[cells])[1] for variable in measured]
    outcome = row_numbers(keys, len(cells))
    examples = cells[first_of(outcome, int(outcome.max()) + 1)].tolist()
    names = [outcome_name(question.spec, table, cell, axes, measured) for cell in examples]
    reports, report = distinct(table.cell_report[cells])
    report_names = Labels(pattern_name(table.patterns, own, axes, measured, short=False) for own in reports.tolist())
    order = np.lexsort((report, outcome))
    outcomes = Grid((Variable("outcome", Labels(names)),))
    no_task = np.zeros_like(order)
    return JointTable(outcomes, report_names, (), outcome[order], report[order], no_task, mass[cells[order]], exact)

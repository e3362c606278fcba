"""Whether a selector can be ignored: Definition 3 of Grünwald, "Safe probability: restricted conditioning and
extended marginalization" (2013), for one task and under every member.

Both halves say that a value is as likely in a *selected* event as in a *base* event:

    message selector   a report is sent           a report is true
    task selector      and the task is asked      a report is sent

Any groups of reports may take the place of single ones.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.explain.result import Dependence, Ignorable
from safeprob_cli.credal.credal_set import CredalSet, combine
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.credal.task_selection import TaskSelection
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.explain import MAX_CALLS_A_COMPARISON, MAX_COMPARISONS_UNWEIGHED
from safeprob_cli.model.problem import ANY_TASK, Gains, Task
from safeprob_cli.numerics.indexing import distinct, first_of, marks, pairs
from safeprob_cli.numerics.ratios import Indices, Mask, dot, indicator, over_common, times
from safeprob_cli.updates.averages import ROUNDING
from safeprob_cli.updates.forecast import ForecastBounds, compare
from safeprob_cli.updates.predictions import conditioned

Vector = Sequence[Fraction]


class _EventPair(NamedTuple):
    """A value of the task, whose chance is to be the same given either event."""

    group: int
    value: int
    hit: Mask
    """The cells that have the value."""
    base: Gains
    selected: Gains


def always_at_random(solver: ProblemSolver) -> bool | None:
    """Whether every member coarsens at random, which is to be ignorable for the whole outcome. None if undecided."""
    problem = solver.problem
    try:
        whole = Task("outcome", problem.outcomes)
        return message_selector_ignorable(solver, whole, np.arange(len(problem.reports.labels))).holds
    except UndecidedError:
        return None


def message_selector_ignorable(solver: ProblemSolver, task: Task, group: Indices) -> Ignorable:
    problem, joint = solver.problem, solver.credal.engine
    value, is_true = task.at_cells(problem.reports), problem.reports.true
    outcome, cell_group = problem.reports.cell_outcome, group[problem.reports.cell_report]
    bounds = joint.bounds(cell_group, value) if problem.marginal.known else None
    if bounds is not None:
        return _compare_with_conditioning(compare(conditioned(solver, group, task), bounds))
    if group.max() + 1 == len(group) and _assumed_at_random(solver):
        return Ignorable(True)
    # A group is in doubt only if one of its outcomes can also send a report outside it, or if it can be false.
    size, groups = problem.outcomes.size, int(group.max()) + 1
    options = np.bincount(outcome[joint.possible], minlength=size)
    entry_group, entry_outcome, entry = pairs(cell_group, outcome)
    leaves = np.bincount(entry[joint.possible], minlength=len(entry_group)) < options[entry_outcome]
    doubtful = marks(entry_group[leaves], groups) | marks(cell_group[joint.possible & ~is_true], groups)
    doubtful &= marks(cell_group[joint.possible], groups)
    cells = doubtful[cell_group] & (options[outcome] > 0)
    rows = _rows(cell_group[cells], value[cells])

    def comparison(own: int, hit: int) -> _EventPair:
        sent = cell_group == own
        true = marks(outcome[sent & is_true], size)[outcome]
        has_value = marks(outcome[sent & (value == hit)], size)[outcome]
        return _EventPair(own, hit, has_value, {ANY_TASK: indicator(true)}, {ANY_TASK: indicator(sent)})

    return _decide(solver, itertools.starmap(comparison, rows), len(rows))


def _compare_with_conditioning(table: ForecastBounds) -> Ignorable:
    """With a known marginal, the chance given that a report is true is what conditioning predicts."""
    worst = table.worst()
    if worst is None or not worst.gap:
        return Ignorable(True)
    row, bound = worst.row, table.upper if worst.sign > 0 else table.lower
    found = Dependence(table.group.item(row), table.value.item(row), table.predicted.at(row), bound.at(row))
    return Ignorable(False, found)


def _assumed_at_random(solver: ProblemSolver) -> bool:
    """At `bias: 1` the true marginal is the baseline, provided that the data leave no outcome free of the bias."""
    problem = solver.problem
    return problem.message_selector.bias == 1 and problem.reports.false is None and not len(solver.family.free)


def task_selector_ignorable(solver: ProblemSolver, task: int, group: Indices) -> Ignorable:
    """The condition is linear in the classes' chances of asking, which range over a box. So it holds throughout
    if it holds at the lowest corner and wherever one class alone is raised."""
    problem, credal = solver.problem, solver.credal
    if credal.key(task) == ANY_TASK:
        return Ignorable(True)
    cell_group, groups = group[problem.reports.cell_report], int(group.max()) + 1
    low, high = TaskSelection(problem.task_selector, credal.engine).range(task)
    tie = credal.asking.classes(task)
    if tie is None:
        tie = np.arange(len(low))
    cells = np.flatnonzero(credal.engine.possible)
    first = cells[first_of(cell_group[cells], groups)[cell_group[cells]]]
    uneven = (low[cells] != high[cells]) | (low[cells] != low[first])
    doubtful = marks(cell_group[cells[uneven]], groups) & marks(cell_group[cells[tie[cells] != tie[first]]], groups)
    cells = cells[doubtful[cell_group[cells]]]
    rows, free = _rows(cell_group[cells], solver.values(task)[cells]), marks(cells, len(low)) & (low < high)
    entangled = any(statement.mentions_task for statement in problem.assumptions)

    def comparisons(own: int, hit: int) -> Iterator[_EventPair]:
        sent = cell_group == own
        base, has_value = {ANY_TASK: indicator(sent)}, solver.values(task) == hit
        if entangled:  # No box, but a convex set over cells and tasks.
            yield _EventPair(own, hit, has_value, base, {task: indicator(sent)})
            return
        for raised in [*distinct(tie[free & sent])[0].tolist(), -1]:
            yield _EventPair(own, hit, has_value, base, {ANY_TASK: times(np.where(tie == raised, high, low), sent)})

    classes = np.bincount(pairs(cell_group[free], tie[free])[0], minlength=groups)
    count = len(rows) if entangled else sum(1 + classes.item(own) for own, _ in rows)
    every = itertools.chain.from_iterable(itertools.starmap(comparisons, rows))
    return _decide(solver, every, count)


def _rows(group: Indices, value: Indices) -> list[tuple[int, int]]:
    """Each group with each of its values but the last, whose chance follows from the others'."""
    group, value, _ = pairs(group, value)
    kept = np.flatnonzero(group[:-1] == group[1:])
    return list(zip(group[kept].tolist(), value[kept].tolist(), strict=True))


def _decide(solver: ProblemSolver, comparisons: Iterable[_EventPair], count: int) -> Ignorable:
    credal, rounded = solver.credal, False
    for index, (group, value, hit, base, selected) in enumerate(comparisons):
        if index == MAX_COMPARISONS_UNWEIGHED:
            credal.budget(count * MAX_CALLS_A_COMPARISON)
        point = _unequal(credal, [_only(base, hit), base, _only(selected, hit), selected])
        if point is not None:
            found = Dependence(group, value, point[0] / point[1], point[2] / point[3])
            if credal.exact or abs(found.base - found.selected) > SLACK:
                return Ignorable(False, found)
            rounded = True
    if rounded:
        raise UndecidedError(ROUNDING)
    return Ignorable(True)


def _only(gains: Gains, cells: Mask) -> Gains:
    return {task: times(gain, cells) for task, gain in gains.items()}


def _unequal(credal: CredalSet, functions: Sequence[Gains]) -> Vector | None:
    """The values (a, b, c, d) of four linear functions under some member for which ad is not bc, if there is one.

    Vertices alone cannot tell, as ad - bc is quadratic. But it is 0 on a convex set just if it is 0 on the set's
    span, that is, at members that span it and at their midpoints. Each step adds a member outside the span so far,
    or proves that no member leaves it in one direction.
    """
    points: list[Vector] = []
    settled: list[Vector] = []
    axes = [[Fraction(row == column) for column in range(4)] for row in (2, 3, 0, 1)]
    while len(settled) < 4:
        remainders = (_orthogonal(axis, settled) for axis in axes)
        direction = next(remainder for remainder in remainders if any(remainder))
        factors = over_common(direction)[0].tolist()
        for sign in (1, -1):
            member = credal.maximize(combine(*((sign * f, gains) for f, gains in zip(factors, functions, strict=True))))
            point = [member.value(gains) for gains in functions]
            if dot(point, direction):
                break
        else:
            settled.append(direction)
            continue
        for other in [point, *points]:
            a, b, c, d = middle = [(one + two) / 2 for one, two in zip(point, other, strict=True)]
            if a * d != b * c:
                return middle
        points.append(point)
        settled.append(_orthogonal(point, settled))
    return None


def _orthogonal(vector: Vector, basis: Sequence[Vector]) -> Vector:
    """What is left of a vector beside an orthogonal basis (Gram and Schmidt)."""
    for axis in basis:
        share = dot(vector, axis) / dot(axis, axis)
        vector = [own - share * part for own, part in zip(vector, axis, strict=True)]
    return vector

"""Whether a distribution lies in the credal set, and whether the set has only one member."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.credal_set import CredalSet
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.credal.task_selection import TaskSelection
from safeprob_cli.errors import KeyPath, UndecidedError
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import distinct, first_of, scattered
from safeprob_cli.numerics.ratios import Ratios
from safeprob_cli.updates.averages import ROUNDING

MissedLine = tuple[KeyPath, Fraction]
"""A line of the spec, and by how much it is missed."""


def is_single(credal: CredalSet, task: int = ANY_TASK) -> bool:
    """As far as the cells and this task go. Two members give arbitrary gains one total with chance at most 2^-32."""
    gains = scattered(len(credal.cell_report), 4)
    return all(
        credal.maximize({key: gains}).value({key: gains}) == credal.maximize({key: -gains}).value({key: gains})
        for key in dict.fromkeys([ANY_TASK, credal.key(task)])
    )


def broken_line(solver: ProblemSolver, member: Member, exact: bool) -> KeyPath | None:
    """A line of the spec that the distribution breaks, if there is one."""
    rounded = False
    for find in (_linear, _bias, _tasks):
        for path, miss in find(solver, member):
            if miss > (0 if exact and solver.credal.exact else SLACK):
                return path
            rounded |= miss > 0
    if rounded:
        raise UndecidedError(ROUNDING)
    return None


def _linear(solver: ProblemSolver, member: Member) -> Iterator[MissedLine]:
    constraints = solver.family.constraints
    columns = [member.mass]
    if constraints.with_tasks:
        columns += [member.asked(task) for task in range(len(solver.problem.tasks))]
    point = Ratios.joined(columns).fractions()
    return ((path, row.miss(point)) for path, rows in constraints.lines.items() for row in rows)


def _bias(solver: ProblemSolver, member: Member) -> Iterator[MissedLine]:
    bias, reports, family = solver.problem.message_selector.bias, solver.problem.reports, solver.family
    if bias is None:
        return
    odds = family.cell_odds
    cells = np.flatnonzero(odds > 0)
    tilts: dict[int, list[Fraction]] = {}
    own_tilts = member.mass[cells].over(Ratios(odds[cells])).fractions()
    for report, tilt in zip(reports.cell_report[cells].tolist(), own_tilts, strict=True):
        tilts.setdefault(report, []).append(tilt)
    for own in filter(any, tilts.values()):
        yield ("message_selector", "bias"), 1 - bias * min(own) / max(own)


def _tasks(solver: ProblemSolver, member: Member) -> Iterator[MissedLine]:
    selector, cells = solver.problem.task_selector, np.flatnonzero(member.mass.num)
    asking = TaskSelection(selector, solver.credal.engine)
    classes, place = distinct(cells if selector.tie is None else selector.tie[cells])
    for task in selector.options:
        chance = member.asked(task)[cells].over(member.mass[cells])
        low, high = (Ratios(end[cells], selector.scale) for end in asking.range(task))
        first = chance[first_of(place, len(classes))[place]]
        for miss in (low - chance, chance - high, chance - first, first - chance):
            yield ("task_selector",), miss.at(miss.argmax())

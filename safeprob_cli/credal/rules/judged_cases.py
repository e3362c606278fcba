"""The cases over which a loss is averaged: all of them, or those in which a task is asked.

Whoever asks only about the hard cases changes what a forecast loses. So a decision or a forecast for a task is
judged under the distributions P(cell | the task is asked), for every member P that can ask it.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.credal_set import Extreme
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.rules.asked_polytope import (
    AskingChances,
    asked_columns,
    asked_hull,
    asking_chances,
    simplex_on,
)
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.decide import OCCURRENCE_PROBES
from safeprob_cli.model.problem import ANY_TASK, Task
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.ratios import Exact, Mask, Ratios, indicator, times


class JudgedMember(NamedTuple):
    mass: Ratios
    """Of each cell, among the judged cases."""
    source: Member
    """The member of the credal set that gives those masses."""


def is_ever_asked(solver: ProblemSolver, task: int) -> bool:
    """Whether some member asks this task."""
    if solver.credal.key(task) == ANY_TASK:
        return True
    everywhere = np.ones(solver.problem.reports.cells, dtype=np.int64)
    return solver.remember(("is ever asked", task), lambda: solver.credal.greatest({task: everywhere}) > 0)


def judged_cases(solver: ProblemSolver, task: int | None = None) -> "JudgedCases":
    """The cases in which the task with this index is asked, or all cases for None.

    Raises UndecidedError if it is never asked.
    """
    if task is not None and not is_ever_asked(solver, task):
        raise UndecidedError("this task is never asked")
    key = ANY_TASK if task is None or _asking_tells_nothing(solver, task) else task
    return solver.remember(("judged cases", key), lambda: JudgedCases(solver, key))


def cases_of(solver: ProblemSolver, task: Task) -> "JudgedCases":
    """The cases for which an update that is fitted to a task is fitted: where it is asked, or else all."""
    index = next((index for index, own in enumerate(solver.problem.tasks) if own is task), None)
    return judged_cases(solver, index if index is not None and is_ever_asked(solver, index) else None)


def _asking_tells_nothing(solver: ProblemSolver, task: int) -> bool:
    """Whether every member asks the task with the same chance at all cells."""
    if solver.credal.key(task) == ANY_TASK:
        return True
    if solver.family.constraints.with_tasks:
        return False
    asking = solver.credal.asking
    tie = asking.classes(task)
    one_class = tie is not None and not np.ptp(tie)
    ends = np.concatenate(asking.range(task))
    return one_class or bool((ends == ends[0]).all())


class JudgedCases:
    """A set of distributions over the cells. Get one from `judged_cases`, which shares it between questions."""

    def __init__(self, solver: ProblemSolver, task: int) -> None:
        self.solver, self.problem, self.credal = solver, solver.problem, solver.credal
        self.exact = solver.credal.exact
        self.task = task
        self.selective = task != ANY_TASK
        """Whether being asked can tell something, so that these distributions are not the credal set's own."""
        self.marginal_known = self.problem.marginal.known and not self.selective
        self.chooses_by_outcome = self.credal.engine.chooses_by_outcome and not self.selective
        self.spreads_counts = self.credal.engine.spreads_counts and not self.selective

    def maximize(self, gains: Exact, given: Mask | None = None) -> JudgedMember:
        """A member with the greatest mean gain, perhaps given some cells, of which one must be able to occur."""
        if given is None and not self.selective:
            member = self.credal.maximize({ANY_TASK: gains})
            return JudgedMember(member.mass, member)
        inside = np.ones(len(gains), dtype=np.bool_) if given is None else given
        check = self.credal.budget()

        def extreme_of(part: Mask) -> Extreme | None:
            check()
            return self.credal.extreme({self.task: times(gains, part)}, {self.task: indicator(part)}, 1)

        member = max(filter(None, map(extreme_of, self._separable_parts(inside))), key=lambda own: own.value).member
        mass = member.asked(self.task)
        return JudgedMember(mass * (1 / mass.total()) if self.selective else mass, member)

    @property
    def separable_classes(self) -> int:
        """How many tied classes `maximize` takes one by one."""
        return len(self._chances.tied) if self.selective and not self._chances.low.any() else 0

    def _separable_parts(self, inside: Mask) -> Iterator[Mask]:
        """Sets of these cells, such that the greatest mean given them all is the greatest mean given one set.

        Where no case must be asked, each tied class can be asked alone, and a mean lies between those of its parts.
        That spares the search through every combination of the classes' extremes.
        """
        if not self.separable_classes:
            yield inside
            return
        rest = inside & self.possible
        for cells in self._chances.tied:
            part = marks(np.array(cells), len(inside)) & inside
            rest &= ~part
            if part.any():
                yield part
        yield rest

    @cached_property
    def allowed(self) -> Mask:
        """The cells at which the task selector's rules let the task be asked."""
        if not self.selective:
            return np.ones(self.problem.reports.cells, dtype=np.bool_)
        allowed: Mask = self.credal.asking.range(self.task)[1] > 0
        return allowed

    @cached_property
    def possible(self) -> Mask:
        """The cells to which some of these distributions gives mass."""
        possible = self.credal.engine.possible & self.allowed
        if not self._assumptions_bind_asking:
            return possible
        unseen, check = possible.copy(), self.credal.budget()
        while True:
            check()
            asked = self.credal.maximize({self.task: indicator(unseen)}).asked(self.task).num > 0
            if not (asked & unseen).any():
                return possible & ~unseen
            unseen &= ~asked

    @cached_property
    def occurring(self) -> Mask:
        """The reports to which some of these distributions gives a chance."""
        reports, observed = self.problem.reports, self.problem.observed
        if observed is not None and not self.selective:
            counted: Mask = observed.counts > 0
            return counted
        seen = np.zeros(len(reports.labels), dtype=np.bool_)
        # A few members mostly show them all, and cost far less than the linear program that finds every cell.
        for _ in range(0 if self.credal.engine.closed_form else OCCURRENCE_PROBES):
            unseen = ~seen[reports.cell_report]
            sent = unseen & (self.credal.maximize({self.task: indicator(unseen)}).asked(self.task).num > 0)
            seen[reports.cell_report[sent]] = True
            if seen.all() or not sent.any():
                return seen
        return marks(reports.cell_report[self.possible], len(seen))

    @property
    def unconstrained(self) -> bool:
        """Whether the task can be asked at any one possible cell alone, so that every distribution on them is here."""
        if not self.selective or self._assumptions_bind_asking:
            return False
        chances = self._chances
        return not (chances.low.any() or chances.tied or chances.proportional)

    @property
    def convex(self) -> bool:
        """Whether every mixture of these distributions is known to be one of them."""
        return not self.selective or not self._chances.tied

    def polytope(self) -> Polytope:
        """The convex hull of these distributions, whose first columns are the cells. Raises UndecidedError."""
        if not self.selective:
            return self.credal.polytope()
        if self.unconstrained:
            return simplex_on(self.possible)
        if self._assumptions_bind_asking:
            start = self.solver.family.constraints.offset(self.task)
            return asked_columns(self.credal.polytope(), self.problem.reports.cells, start)
        return asked_hull(self.credal.polytope(), self._chances)

    @property
    def _assumptions_bind_asking(self) -> bool:
        return self.selective and self.solver.family.constraints.with_tasks

    @cached_property
    def _chances(self) -> AskingChances:
        asking, possible = self.credal.asking, self.credal.engine.possible
        low, high = asking.range(self.task)
        return asking_chances(
            low, high, asking.scale, asking.classes(self.task), possible, self._known_weights(possible)
        )

    def _known_weights(self, possible: Mask) -> Exact:
        """In proportion to each cell's mass where it is alone in an outcome or a report of known mass, and else 0."""
        reports, marginal, observed = self.problem.reports, self.problem.marginal, self.problem.observed
        if marginal.known:
            owner, weights = reports.cell_outcome, marginal.low
        elif observed is not None:
            owner, weights = reports.cell_report, observed.counts
        else:
            return np.zeros(reports.cells, dtype=np.int64)
        alone = np.bincount(owner[possible], minlength=len(weights)) == 1
        return np.where(alone[owner], weights[owner], 0)

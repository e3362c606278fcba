"""The credal set: `maximize`, batched `bounds`, and `polytope` for analyses with constraints of their own."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds, Engine, Member
from safeprob_cli.credal.task_selection import TaskSelection
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK, Gains, TaskSelector
from safeprob_cli.numerics.indexing import distinct, pairs
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, plus, times

MAX_WORK = 10**9
"""For one question that has no closed form, in the steps of `Engine.cost`."""


class Extreme(NamedTuple):
    value: Fraction
    member: Member


def combine(*terms: tuple[int, Gains]) -> Gains:
    """The sum of whole multiples of linear functions that name the same tasks."""
    result: dict[int, Exact] = {}
    for factor, gains in terms:
        for task, gain in gains.items():
            result[task] = plus(times(gain, factor), result.get(task, 0))
    return result


def excess(numerator: Gains, denominator: Gains, ratio: Fraction, sign: int = 1) -> Gains:
    """A function that is positive just where `sign * (numerator / denominator - ratio)` is."""
    return combine((sign * ratio.denominator, numerator), (-sign * ratio.numerator, denominator))


class CredalSet:
    """A set of distributions over cells and tasks."""

    def __init__(
        self,
        cell_report: Indices,
        task_selector: TaskSelector,
        engine: Engine,
        polytope: Callable[[], Polytope],
        exact: bool = True,
        direct: Callable[[Gains], Member] | None = None,
    ) -> None:
        self.engine, self.cell_report = engine, cell_report
        self.polytope = polytope
        """The set of the cells' masses, which are its first columns."""
        self.exact = exact and engine.exact
        """False where the set rests on a rounded reference."""
        self._direct = direct
        """`maximize`, where assumptions tie the task selector to the cells."""
        self.asking = TaskSelection(task_selector, engine)
        self._asking_is_idle = task_selector.fixed or task_selector.low.shape[1] == 1
        self.convex = self._asking_is_idle or task_selector.tie is None
        self.work = 0

    def key(self, task: int) -> int:
        """The key of `Gains` under which to condition on this task being asked."""
        return ANY_TASK if self._asking_is_idle else task

    def maximize(self, gains: Gains) -> Member:
        if self._direct is None:
            return self.asking.maximize(gains, self._solve)
        self.work += self.engine.cost
        return self._direct(gains)

    def greatest(self, gains: Gains) -> Fraction:
        """The greatest value, where the member that has it is not needed."""
        return self.maximize(gains).value(gains)

    def member_with(self, mass: Ratios) -> Member:
        """A member with these masses, which the engine must allow, where no assumption mentions `task`."""
        return self.asking.member_with(mass)

    def _solve(self, gains: Exact) -> Ratios:
        self.work += self.engine.cost
        return self.engine.maximize(gains)

    def budget(self, calls: int = 0) -> Callable[[], None]:
        """Begin a question of about so many `maximize` calls. The result raises once it has taken too long."""
        start = self.work

        def check(planned: int = 0) -> None:
            if self.work - start + planned * self.engine.cost > MAX_WORK:
                allowed = f"{MAX_WORK // self.engine.cost:,}"
                raise UndecidedError(f"this takes more than the {allowed} optimisations allowed at this size")

        check(calls)
        return check

    def extreme(self, numerator: Gains, denominator: Gains, sign: int) -> Extreme | None:
        """The greatest (sign 1) or least (-1) ratio, or None if the denominator is always 0. Dinkelbach (1967)."""
        best, member = None, self.maximize(denominator)
        while size := member.value(denominator):
            ratio = member.value(numerator) / size
            if best is not None and sign * (ratio - best.value) <= 0:
                break
            best = Extreme(ratio, member)
            member = self.maximize(excess(numerator, denominator, ratio, sign))
        return best

    def bounds(self, task: int, group: Indices, value: Indices) -> Bounds:
        """Of each value given each group and that the task is asked. A report has a group, and a cell a value."""
        task, group = self.key(task), group[self.cell_report]
        if task == ANY_TASK:
            return self.engine.bounds(group, value) or self._search(task, group, value)
        if self._direct is not None:
            return self._search(task, group, value)
        low, high = self.asking.range(task)
        group = np.where(high > 0, group, -1)
        if self.asking.tie is None:
            if not low[group >= 0].any():
                return self._any_cell(np.where(self.engine.possible, group, -1), value)
            return self.engine.bounds(group, value, (low, high)) or self._search(task, group, value)
        parts = self._classes(task, group)
        return self._search(task, group, value) if parts is None else self._any_class(*parts, value)

    def witness(self, task: int, reports: Mask, hit: Mask, sign: int) -> Extreme:
        """A member that attains a bound: on the cells `hit`, given some reports that can occur."""
        task, inside = self.key(task), reports[self.cell_report]
        if task != ANY_TASK and self.asking.tie is not None:
            asked = inside & (self.asking.range(task)[1] > 0)
            if (parts := self._classes(task, asked - 1)) is not None:
                found = self._joint_bounds(parts[1], (hit if sign > 0 else ~hit).astype(np.int64))
                upper = found.upper * found.value
                inside = parts[1] == found.group[upper.argmax()]
        extreme = self.extreme({task: times(inside & hit, 1)}, {task: times(inside, 1)}, sign)
        assert extreme is not None
        return extreme

    def _joint_bounds(self, group: Indices, value: Indices) -> Bounds:
        return self.engine.bounds(group, value) or self._search(ANY_TASK, group, value)

    @staticmethod
    def _any_cell(group: Indices, value: Indices) -> Bounds:
        """A task that need never be asked can be asked at any one cell alone."""
        row_group, row_value, _ = pairs(group[group >= 0], value[group >= 0])
        alone = np.bincount(row_group)[row_group] == 1
        return Bounds(row_group, row_value, Ratios(times(alone, 1)), Ratios(np.ones(len(alone), dtype=np.int64)))

    def _classes(self, task: int, group: Indices) -> tuple[Indices, Indices] | None:
        """The group of each class within a group, and each cell's such class, if extremes lie in single ones.

        They do where a group is one class, or none of its classes must ask: a mediant lies between its parts.
        """
        assert self.asking.tie is not None
        cells = np.flatnonzero(group >= 0)
        part_group, _, place = pairs(group[cells], self.asking.tie[cells])
        several = np.bincount(part_group)[group[cells]] > 1
        if self.asking.range(task)[0][cells[several]].any():
            return None
        part = np.full(len(group), -1)
        part[cells] = place
        return part_group, part

    def _any_class(self, part_group: Indices, part: Indices, value: Indices) -> Bounds:
        found = self._joint_bounds(part, value)
        classes = np.bincount(part_group[distinct(found.group)[0]]).tolist()
        ends: dict[tuple[int, int], list[tuple[Fraction, Fraction]]] = {}
        keys = zip(part_group[found.group].tolist(), found.value.tolist(), strict=True)
        for key, lower, upper in zip(keys, found.lower.fractions(), found.upper.fractions(), strict=True):
            ends.setdefault(key, []).append((lower, upper))
        return Bounds.of(
            [
                (*key, min(both)[0] * (len(both) == classes[key[0]]), max(upper for _, upper in both))
                for key, both in sorted(ends.items())
            ]
        )

    def _search(self, task: int, group: Indices, value: Indices) -> Bounds:
        """Dinkelbach's iteration for each bound, from the best that any member found so far attains."""
        check = self.budget(len(pairs(group[group >= 0], value[group >= 0])[0]))
        rows: list[tuple[int, int, Fraction, Fraction]] = []
        for own in distinct(group[group >= 0])[0].tolist():
            found = self._search_group(task, group == own, value, check)
            rows += [(own, *row) for row in found]
        return Bounds.of(rows)

    def _search_group(
        self, task: int, inside: Mask, value: Indices, check: Callable[[], None]
    ) -> list[tuple[int, Fraction, Fraction]]:
        values, place = distinct(value[inside])
        given: Gains = {task: times(inside, 1)}
        ends: dict[int, Ratios] = {}

        def absorb(gains: Gains) -> None:
            check()
            mass = self.maximize(gains).asked(task)[inside].sums(place, len(values))
            if size := mass.total():
                chances = (mass * (1 / size)).reduced()
                for sign in (1, -1):
                    known = ends.get(sign, chances)
                    ends[sign] = chances.where(sign * (chances - known).num > 0, known)

        absorb(given)
        if not ends:
            return []
        for index, own in enumerate(values.tolist()):
            hit = {task: times(inside & (value == own), 1)}
            for sign in (1, -1) if len(values) > 2 else (1,):
                known = None
                while known != (known := ends[sign].at(index)) and known != (sign > 0):
                    absorb(excess(hit, given, known, sign))
        return list(zip(values.tolist(), ends[-1].fractions(), ends[1].fractions(), strict=True))

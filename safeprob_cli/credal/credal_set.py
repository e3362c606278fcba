"""The credal set: `maximize`, batched `bounds`, and `polytope` for analyses with constraints of their own."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds, Engine, Member
from safeprob_cli.credal.task_selection import TaskSelection
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.credal import CALLS_A_SEARCHED_ROW, MAX_WORK
from safeprob_cli.model.problem import ANY_TASK, Gains, TaskSelector
from safeprob_cli.numerics.indexing import distinct, pairs
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, indicator, plus, times


class OutOfReachError(Exception):
    """A search was not begun, as it would take more work than its caller has to spare."""


class Extreme(NamedTuple):
    """A greatest or least value, and a member that attains it."""

    value: Fraction
    member: Member


class _Conditioning(NamedTuple):
    """What bounds are conditioned on, in the simplest form that the task selector allows."""

    key: int
    """The task that is asked, or ANY_TASK."""
    group: Indices
    """Of each cell, or -1."""
    asked: tuple[Exact, Exact] | None = None
    """The range of the task's chance, if each cell has its own."""
    part_of: Indices | None = None
    """If the groups were cut into the selector's classes: the group that each was cut from."""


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
    """A set of distributions over cells and tasks: an engine's set of masses, with a task selector laid over it."""

    def __init__(
        self,
        cell_report: Indices,
        task_selector: TaskSelector,
        engine: Engine,
        polytope: Callable[[], Polytope],
        exact: bool = True,
        direct: Callable[[Gains], Member] | None = None,
        known_bounds: Callable[[Indices, Indices], Bounds | None] = lambda group, value: None,
    ) -> None:
        self.engine, self.cell_report = engine, cell_report
        self.polytope = polytope
        """The set of the cells' masses, which are its first columns."""
        self.exact = exact and engine.exact
        """False where the set rests on a rounded reference."""
        self._direct = direct
        """`maximize`, where assumptions tie the task selector to the cells."""
        self._known_bounds = known_bounds
        """Like the engine's `bounds`, from what is known beside it."""
        self.asking = TaskSelection(task_selector, engine)
        self._asking_is_idle = task_selector.idle
        self.convex = self._asking_is_idle or task_selector.tie is None
        self.work = 0
        """All that has been done so far, in the steps of `Engine.cost`."""

    def key(self, task: int) -> int:
        """The key of `Gains` under which to condition on this task being asked."""
        return ANY_TASK if self._asking_is_idle and task not in self.asking.when else task

    def maximize(self, gains: Gains) -> Member:
        """A member under which a linear function is greatest."""
        if self._direct is None:
            return self.asking.maximize(gains, self._solve)
        self.work += self.engine.cost
        return self._direct(gains)

    def greatest(self, gains: Gains) -> Fraction:
        """The greatest value, where the member that has it is not needed."""
        return self.maximize(gains).value(gains)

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
        """The greatest (sign 1) or least (-1) ratio, or None if the denominator is always 0.

        Dinkelbach's (1967) iteration: look for a member that exceeds the best ratio so far, until there is none.
        """
        best, member = None, self.maximize(denominator)
        while True:
            size = member.value(denominator)
            if not size:
                return best
            ratio = member.value(numerator) / size
            if best is not None and sign * (ratio - best.value) <= 0:
                return best
            best = Extreme(ratio, member)
            member = self.maximize(excess(numerator, denominator, ratio, sign))

    def bounds(self, task: int, group: Indices, value: Indices, work: float = math.inf) -> Bounds:
        """Of each value given each group and that the task is asked. A report has a group or -1, and a cell a value.

        Raises UndecidedError if there is no closed form, and the search takes too long. Raises OutOfReachError,
        before it begins, if the search is expected to take more than `work`.
        """
        given = self._conditioning(task, group[self.cell_report])
        found = self._bounds_given(given, value, work)
        return found if given.part_of is None else bounds_in_any_part(found, given.part_of)

    def witness(self, task: int, reports: Mask, hit: Mask, sign: int) -> Extreme:
        """A member that attains a bound: on the cells `hit`, given some reports that can occur."""
        key, inside = self.key(task), reports[self.cell_report]
        given = self._conditioning(task, np.where(inside, 0, -1))
        if given.part_of is not None:
            wanted = hit if sign > 0 else ~hit
            by_part = self._bounds_given(given, wanted.astype(np.int64))
            upper_of_wanted = by_part.upper * by_part.value
            inside = given.group == by_part.group[upper_of_wanted.argmax()]
        extreme = self.extreme({key: indicator(inside & hit)}, {key: indicator(inside)}, sign)
        assert extreme is not None
        return extreme

    def _conditioning(self, task: int, group: Indices) -> _Conditioning:
        key = self.key(task)
        if key in self.asking.when:
            return _Conditioning(ANY_TASK, np.where(self.asking.when[key], group, -1))
        if key == ANY_TASK or self._direct is not None:
            return _Conditioning(key, group)
        low, high = self.asking.range(key)
        group = np.where(high > 0, group, -1)
        if self.asking.tie is None:
            return _Conditioning(key, group, asked=(low, high))
        # A mediant lies between its parts. So the extremes lie in single classes, unless one of several must ask.
        cells = np.flatnonzero(group >= 0)
        part_of, _, place = pairs(group[cells], self.asking.tie[cells])
        among_several = np.bincount(part_of)[group[cells]] > 1
        if low[cells[among_several]].any():
            return _Conditioning(key, group)
        part = np.full(len(group), -1)
        part[cells] = place
        return _Conditioning(ANY_TASK, part, part_of=part_of)

    def _closed_form(self, given: _Conditioning, value: Indices) -> Bounds | None:
        if given.key == ANY_TASK:
            return self.engine.bounds(given.group, value) or self._known_bounds(given.group, value)
        if given.asked is None:
            return None
        if not given.asked[0][given.group >= 0].any():  # A task that need never be asked can be asked at one cell.
            return bounds_at_any_cell(np.where(self.engine.possible, given.group, -1), value)
        return self.engine.bounds(given.group, value, given.asked)

    def _bounds_given(self, given: _Conditioning, value: Indices, work: float = math.inf) -> Bounds:
        found = self._closed_form(given, value)
        if found is not None:
            return found
        rows = len(pairs(given.group[given.group >= 0], value[given.group >= 0])[0])
        if CALLS_A_SEARCHED_ROW * rows * self.engine.cost > work:
            raise OutOfReachError
        check_budget = self.budget(rows)

        def best_masses(gains: Exact) -> Ratios:
            check_budget()
            return self.maximize({given.key: gains}).asked(given.key)

        return search_bounds(best_masses, given.group, value)


def search_bounds(best_masses: Callable[[Exact], Ratios], group: Indices, value: Indices) -> Bounds:
    """The bounds of each value given each group, both by cell. `best_masses` maximizes a linear function."""
    groups = distinct(group[group >= 0])[0].tolist()
    rows: list[tuple[int, int, Fraction, Fraction]] = []
    for done, own in enumerate(groups):
        announce(f"bounds for group {done + 1:,} of {len(groups):,}")
        rows += [(own, *row) for row in _GroupSearch(best_masses, group == own, value).rows()]
    return Bounds.of(rows)


class _GroupSearch:
    """Dinkelbach's (1967) iteration for each bound of one group, from the best that any member so far attains."""

    def __init__(self, best_masses: Callable[[Exact], Ratios], inside: Mask, value: Indices) -> None:
        self._best_masses, self._inside, self._value = best_masses, inside, value
        self._values, self._place = distinct(value[inside])
        self._attained: dict[int, Ratios] = {}
        """The greatest (at 1) and the least (at -1) chance of each value so far."""

    def rows(self) -> list[tuple[int, Fraction, Fraction]]:
        """Each value with its lower and upper bound; none if the group cannot occur."""
        self._try(indicator(self._inside))
        if not self._attained:
            return []
        # Of two values, each is least where the other is greatest.
        signs = (1, -1) if len(self._values) > 2 else (1,)
        for index in range(len(self._values)):
            for sign in signs:
                self._push(index, sign)
        lower, upper = self._attained[-1].fractions(), self._attained[1].fractions()
        return list(zip(self._values.tolist(), lower, upper, strict=True))

    def _push(self, index: int, sign: int) -> None:
        """Move one bound outwards until no member beats it, or it reaches 0 or 1."""
        hit = self._inside & (self._value == self._values[index])
        end = 1 if sign > 0 else 0
        before, best = None, self._attained[sign].at(index)
        while best not in (before, end):
            self._try(plus(times(hit, sign * best.denominator), times(self._inside, -sign * best.numerator)))
            before, best = best, self._attained[sign].at(index)

    def _try(self, gains: Exact) -> None:
        """Let the member that is best for these gains widen every bound that it can."""
        mass = self._best_masses(gains)[self._inside].sums(self._place, len(self._values))
        size = mass.total()
        if not size:
            return
        chances = (mass * (1 / size)).reduced()
        for sign in (1, -1):
            known = self._attained.get(sign, chances)
            self._attained[sign] = chances.where(sign * (chances - known).num > 0, known)


def bounds_at_any_cell(group: Indices, value: Indices) -> Bounds:
    """Where all that is given can fall on any one cell: 0 to 1, unless a group has just one value."""
    row_group, row_value, _ = pairs(group[group >= 0], value[group >= 0])
    alone = np.bincount(row_group)[row_group] == 1
    return Bounds(row_group, row_value, Ratios(indicator(alone)), Ratios(np.ones(len(alone), dtype=np.int64)))


def bounds_in_any_part(by_part: Bounds, part_group: Indices) -> Bounds:
    """Where all that is given can fall on any one part of a group: the widest of the parts' own bounds."""
    parts_that_occur = np.bincount(part_group[distinct(by_part.group)[0]]).tolist()
    ends: dict[tuple[int, int], list[tuple[Fraction, Fraction]]] = {}
    keys = zip(part_group[by_part.group].tolist(), by_part.value.tolist(), strict=True)
    for key, lower, upper in zip(keys, by_part.lower.fractions(), by_part.upper.fractions(), strict=True):
        ends.setdefault(key, []).append((lower, upper))
    rows = []
    for (group, value), found in sorted(ends.items()):
        lowers, uppers = zip(*found, strict=True)
        in_every_part = len(found) == parts_that_occur[group]
        rows.append((group, value, min(lowers) if in_every_part else Fraction(0), max(uppers)))
    return Bounds.of(rows)

"""The task selector, laid over a set of distributions on cells.

Given the cells' masses, a linear function is greatest at a vertex of each class's chances: one that serves the
tasks in some order. Untied cells each pick their own. Tied ones make the problem bilinear, so their orders are
enumerated, all independent blocks at once. A task with `when` stands outside the selector: it is asked at its cells.
"""

import itertools
import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from safeprob_cli.credal.engines.protocol import Engine, Member
from safeprob_cli.credal.refusals import clashing_task_rules
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.credal import MAX_TASK_ORDERS, MAX_TASK_PATTERNS
from safeprob_cli.model.problem import ANY_TASK, Gains, TaskSelector
from safeprob_cli.numerics.indexing import components, distinct, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Ratios, plus, summable, times


class TaskSelection:
    """Each cell has a `row` of `low` and `high`: the ranges of the tasks' chances there, over `scale`."""

    def __init__(self, selector: TaskSelector, engine: Engine) -> None:
        self.engine, self.tie, self.scale, self.row = engine, selector.tie, selector.scale, selector.rule
        self.low, self.high = summable(selector.low), summable(selector.high)
        self.when = selector.when
        if self.tie is not None and len(self.low) > 1:
            self._intersect(self.tie)

    def classes(self, task: int) -> Indices | None:
        """The class of each cell, if `depends_on` makes some cells ask this task alike."""
        return None if task in self.when else self.tie

    def _intersect(self, tie: Indices) -> None:
        """A class obeys the rules of all its cells that can happen."""
        classes, rules, _ = pairs(tie[self.engine.possible], self.row[self.engine.possible])
        no_rule = len(self.low) - 1
        rows: dict[tuple[int, ...], int] = {(no_rule,): 0}  # A new row for each set of rules that meet in a class.
        row = np.zeros(int(tie.max()) + 1, dtype=np.int64)
        for own, run in itertools.groupby(zip(classes.tolist(), rules.tolist(), strict=True), lambda pair: pair[0]):
            row[own] = rows.setdefault(tuple(rule for _, rule in run), len(rows))
        low = np.array([self.low[list(applied)].max(axis=0) for applied in rows])
        high = np.array([self.high[list(applied)].min(axis=0) for applied in rows])
        broken = (low > high).any(axis=1) | (low.sum(axis=1) > self.scale) | (high.sum(axis=1) < self.scale)
        if broken.any():
            applied = list(rows)[int(broken.argmax())]
            raise clashing_task_rules([rule for rule in applied if rule != no_rule])
        self.row, self.low, self.high = row[tie], low, high

    def range(self, task: int) -> tuple[Exact, Exact]:
        """The least and the greatest chance, over `scale`, that the task is asked at each cell."""
        if task in self.when:
            chance = times(self.when[task], self.scale)
            return chance, chance
        others = [other for other in range(self.low.shape[1]) if other != task]
        return self._vertex([*others, task])[self.row, task], self._vertex([task, *others])[self.row, task]

    def _vertex(self, order: list[int]) -> Exact:
        """Each row's chances when the tasks, in this order, take all that they can."""
        room = (self.high - self.low)[:, order]
        left = (self.scale - self.low.sum(axis=1))[:, None] - (np.cumsum(room, axis=1) - room)
        chances = self.low.astype(np.result_type(self.low, left))
        chances[:, order] += np.minimum(np.maximum(left, 0), room)
        return chances

    @cached_property
    def _first_listed(self) -> Exact:
        return self._vertex(list(range(self.low.shape[1])))[None]

    def member_with(self, mass: Ratios) -> Member:
        """These masses, with the tasks asked in the order in which they are listed."""
        return self._member(mass, self._first_listed, np.zeros_like(self.row))

    def maximize(self, gains: Gains, solve: Callable[[Exact], Ratios]) -> Member:
        """`solve` is the engine's `maximize`. Where it makes no difference, a task without gains is asked."""
        if ANY_TASK in gains:
            return self.member_with(solve(gains[ANY_TASK]))
        if not self.when.keys().isdisjoint(gains):
            ((task, gain),) = gains.items()  # Statements put the event in the task's place, so it never has company.
            return self.member_with(solve(times(gain, self.when[task])))
        bundles = self._bundles(gains)
        if math.factorial(len(bundles)) > MAX_TASK_ORDERS:
            raise UndecidedError(f"the tasks can be ordered in more than {MAX_TASK_ORDERS} ways that matter, the limit")
        orders = [list(itertools.chain(*order)) for order in itertools.permutations(bundles)]
        vertices = np.array([self._vertex(order) for order in orders])
        earned = np.array([self._earned(vertex, bundles, gains) for vertex in vertices])
        choice = earned.argmax(axis=0) if self.tie is None else self._tied_choice(self.tie, earned, solve)
        return self._member(solve(earned[choice, np.arange(len(choice))]), vertices, choice)

    def _bundles(self, gains: Gains) -> list[list[int]]:
        """Tasks with equal gains, those with none first."""
        idle = [task for task in range(self.low.shape[1]) if task not in gains]
        bundles: list[list[int]] = []
        for task, gain in gains.items():
            twin = next((bundle for bundle in bundles if np.array_equal(gains[bundle[0]], gain)), None)
            if twin is None:
                bundles.append([task])
            else:
                twin.append(task)
        return [idle, *bundles] if idle else bundles

    def _earned(self, vertex: Exact, bundles: list[list[int]], gains: Gains) -> Exact:
        """The expected gain at each cell, when the tasks are asked with these chances."""
        earned = np.zeros_like(self.row)
        for bundle in bundles:
            if bundle[0] in gains:
                earned = plus(earned, times(gains[bundle[0]], vertex[:, bundle].sum(axis=1)[self.row]))
        return earned

    def _tied_choice(self, tie: Indices, earned: Exact, solve: Callable[[Exact], Ratios]) -> Indices:
        """The best order for each cell's class. `earned` has a row for each order, and a column for each cell.

        An order that is best at all of a class's cells settles it. The other classes are *open*. Those that share
        blocks of the engine form a *part*, whose orders are counted through like the digits of a number.
        """
        count, cells, orders = int(tie.max()) + 1, np.arange(len(tie)), len(earned)
        beaten = np.array([marks(tie[short], count) for short in earned < earned.max(axis=0)])
        choice: Indices = beaten.argmin(axis=0)
        is_open = beaten.sum(axis=0) == orders
        if not is_open.any():
            return choice[tie]

        matters = is_open[tie] & (earned != earned[0]).any(axis=0)
        root = components(tie[matters], self.engine.block[matters], count)
        classes = np.flatnonzero(is_open)
        classes = classes[np.argsort(root[classes], kind="stable")]
        roots, part = distinct(root[classes])
        digit = np.arange(len(classes)) - np.flatnonzero(starts_run(part))[part]
        patterns = orders ** (int(digit.max()) + 1)
        if patterns > MAX_TASK_PATTERNS:
            raise UndecidedError(
                f"the task selector's `depends_on` links {digit.max() + 1:,} classes, "
                f"and at most {MAX_TASK_PATTERNS:,} of their joint extremes are tried"
            )

        block_part = np.full(int(self.engine.block.max()) + 1, len(roots))
        block_part[self.engine.block[matters]] = np.searchsorted(roots, root[tie[matters]])
        best, best_pattern = None, np.zeros(len(roots), dtype=np.int64)
        for pattern in range(patterns):
            choice[classes] = pattern // orders**digit % orders
            gain = earned[choice[tie], cells]
            value = (solve(gain) * gain).sums(block_part[self.engine.block], len(roots) + 1)[:-1]
            best = value if best is None else best
            better = (value - best).num > 0
            best, best_pattern[better] = value.where(better, best), pattern
        choice[classes] = best_pattern[part] // orders**digit % orders
        return choice[tie]

    def _member(self, mass: Ratios, vertices: Exact, choice: Indices) -> Member:
        """These masses, where each cell asks by the vertex of its `choice`."""

        def asked(task: int) -> Ratios:
            if task in self.when:
                return mass * self.when[task]
            return mass if task == ANY_TASK else mass * Ratios(vertices[choice, self.row, task], self.scale)

        return Member(mass, asked)

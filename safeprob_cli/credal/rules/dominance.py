"""Actions compared under a convex set of distributions.

After Troffaes, "Decision making under uncertainty using imprecise probabilities", 2007. Every distribution that a
search returns is kept, as most questions are settled by one that an earlier question found.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.rules.conditionals import Search
from safeprob_cli.numerics.lp.polytope import Polytope, Row
from safeprob_cli.numerics.ratios import Exact, over_common

_OPERATION, _CALL, _PROGRAM, _TERM = 10, 3000, 200_000, 1000
"""The work of an operation on a Python integer, of a search, of a linear program and of each of its terms."""

Point = tuple[int, ...]
"""A distribution, as each state's weight."""


class Estimate(NamedTuple):
    values: list[Fraction]
    margins: list[Fraction]
    """How far each value may be off."""


class Dominance:
    """`losses` has a row of Python integers for each action. Probabilities may be off by a share `slack` of
    themselves, and an action gets the benefit of that doubt. `spend` is told the work done, and may raise."""

    def __init__(self, losses: Exact, slack: Fraction, search: Search, spend: Callable[[int], None]) -> None:
        self.losses, self.slack, self._search, self._spend = losses, slack, search, spend
        self._found: dict[Point, Exact] = {}
        self._means: dict[Point, Exact] = {}

    def _weights(self, gains: Exact) -> Exact:
        self._spend(_CALL + 10 * _OPERATION * len(gains))
        weights = self._search(gains)
        return self._found.setdefault(tuple(weights.tolist()), weights)

    def _greatest(self, gains: Exact) -> Point:
        return tuple(self._weights(gains).tolist())

    def ends(self, sign: int) -> Estimate:
        """Each action's greatest (sign 1) or least (-1) expected loss."""
        found = Estimate([], [])
        for row in self.losses:
            weights = self._weights(sign * row)
            weighted, size = row.dot(weights), weights.sum()
            found.values.append(Fraction(weighted, size))
            found.margins.append(self.slack and self.slack * abs(row * size - weighted).dot(weights) / size**2)
        return found

    def _behind(self, losses: Exact, action: int) -> Exact:
        """In proportion to how much more than this action some others lose, at each state."""
        more: Exact = losses - self.losses[action]
        return more * self.slack.denominator + abs(more) * self.slack.numerator if self.slack else more

    def _excess(self, action: int, point: Point) -> Exact:
        """The mean of `_behind`, for every action."""
        self._spend(_CALL // 10 + 4 * _OPERATION * len(self.losses))
        if self.slack or point not in self._means:
            self._spend(_OPERATION * self.losses.size)
            self._means[point] = (self._behind(self.losses, action) if self.slack else self.losses).dot(
                self._found[point]
            )
        excess: Exact = self._means[point] - self._means[point][action]
        return excess

    def is_maximal(self, action: int) -> bool:
        """Whether no other action loses less under every distribution."""
        rivals = np.ones(len(self.losses), dtype=np.bool_)
        for point in self._found:
            rivals &= self._excess(action, point) < 0
            if not rivals.any():
                return True
        while rivals.any():
            rival = int(rivals.argmax())
            rivals &= self._excess(action, self._greatest(self._behind(self.losses[rival], action))) < 0
            if rivals[rival]:
                return False
        return True

    def is_e_admissible(self, action: int) -> bool:
        """Whether it is best under some distribution (Levi 1974), by column generation.

        If no mixture of the known distributions will do, the multipliers are a mixture of actions that beats it under
        them all. Either that wins under every distribution, or the one under which it does worst is new.
        """
        columns = []
        for point in self._found:
            columns.append(self._excess(action, point))
            if min(columns[-1]) >= 0:
                return True
        while (rival := self._beating_mixture(columns)) is not None:
            columns.append(self._excess(action, self._greatest(rival.dot(self._behind(self.losses, action)))))
            if rival.dot(columns[-1]) < 0:
                return False
        return True

    def _beating_mixture(self, columns: list[Exact]) -> Exact | None:
        from safeprob_cli.numerics.lp.program import LinearProgram

        self._spend(_PROGRAM + _TERM * len(columns) * len(self.losses))
        count = len(columns)
        rows = [
            Row({k: term for k, term in enumerate(row) if term} | {count: 1}, 0, None)
            for row in zip(*columns, strict=True)
        ]
        whole = Row(dict.fromkeys(range(count), 1), 1, 1)
        optimum = LinearProgram(Polytope(count + 1, [*rows, whole])).maximize({count: -1})
        if not optimum.value:
            return None
        return over_common(-optimum.duals.get(row, Fraction(0)) for row in range(len(rows)))[0].astype(object)

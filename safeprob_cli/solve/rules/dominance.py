"""Actions compared under a convex set of distributions.

After Troffaes, "Decision making under uncertainty using imprecise probabilities", 2007. Every distribution that a
search returns is kept, as most questions are settled by one that an earlier question found.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from safeprob_cli.ratios import Exact, over_common
from safeprob_cli.solve.lp.polytope import Polytope, Row
from safeprob_cli.solve.rules.conditionals import Search

_OPERATION, _CALL, _PROGRAM, _TERM = 10, 3000, 200_000, 1000
"""The work of an operation on a Python integer, of a search, of a linear program and of each of its terms."""

Point = tuple[Exact, int]
"""A distribution, as each action's weighted loss and the total weight."""


class Dominance:
    """`losses` has a row of Python integers for each action. Its expected loss may be off by its `margin`, and it
    gets the benefit of that doubt. `spend` is told the work done, and may raise."""

    def __init__(self, losses: Exact, margin: Exact, search: Search, spend: Callable[[int], None]) -> None:
        self.losses, self.margin, self._search, self._spend = losses, margin, search, spend
        self._found: dict[tuple[int, ...], Exact] = {}
        self._points: dict[tuple[int, ...], Point] = {}

    def _weights(self, gains: Exact) -> Exact:
        self._spend(_CALL + 10 * _OPERATION * len(gains))
        weights = self._search(gains)
        return self._found.setdefault(tuple(weights.tolist()), weights)

    def _point(self, key: tuple[int, ...]) -> Point:
        if key not in self._points:
            self._spend(_OPERATION * self.losses.size)
            self._points[key] = self.losses.dot(self._found[key]), sum(key)
        return self._points[key]

    def _greatest(self, gains: Exact) -> Point:
        return self._point(tuple(self._weights(gains).tolist()))

    def ends(self, sign: int) -> list[Fraction]:
        """Each action's greatest (sign 1) or least (-1) expected loss."""
        found = ((row, self._weights(sign * row)) for row in self.losses)
        return [Fraction(row.dot(weights), weights.sum()) for row, weights in found]

    def _excess(self, action: int, point: Point) -> Exact:
        """In proportion to how much more each action loses than this one."""
        losses, size = point
        self._spend(_CALL // 10 + 4 * _OPERATION * len(losses))
        excess: Exact = losses - losses[action] + (self.margin + self.margin[action]) * size
        return excess

    def is_maximal(self, action: int) -> bool:
        """Whether no other action loses less under every distribution."""
        rivals = np.ones(len(self.losses), dtype=np.bool_)
        for point in map(self._point, self._found):
            rivals &= self._excess(action, point) < 0
            if not rivals.any():
                return True
        while rivals.any():
            rival = int(rivals.argmax())
            rivals &= self._excess(action, self._greatest(self.losses[rival] - self.losses[action])) < 0
            if rivals[rival]:
                return False
        return True

    def is_e_admissible(self, action: int) -> bool:
        """Whether it is best under some distribution (Levi 1974), by column generation.

        If no mixture of the known distributions will do, the multipliers are a mixture of actions that beats it under
        them all. Either that wins under every distribution, or the one under which it does worst is new.
        """
        columns = []
        for point in map(self._point, self._found):
            columns.append(self._excess(action, point))
            if min(columns[-1]) >= 0:
                return True
        while (rival := self._beating_mixture(columns)) is not None:
            columns.append(self._excess(action, self._greatest(rival.dot(self.losses - self.losses[action]))))
            if rival.dot(columns[-1]) < 0:
                return False
        return True

    def _beating_mixture(self, columns: list[Exact]) -> Exact | None:
        from safeprob_cli.solve.lp.program import LinearProgram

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

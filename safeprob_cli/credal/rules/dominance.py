"""Actions compared under a set of distributions.

After Troffaes, "Decision making under uncertainty using imprecise probabilities", 2007. Every distribution that a
search returns is kept, as most questions are settled by one that an earlier question found.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.rules.conditionals import StateSearch
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.decide import (
    INTEGER_OPERATION_WORK,
    SEARCH_CALL_WORK,
    SMALL_PROGRAM_TERM_WORK,
    SMALL_PROGRAM_WORK,
)
from safeprob_cli.numerics.lp.polytope import Polytope, Row
from safeprob_cli.numerics.ratios import Exact, over_common

StateWeights = tuple[int, ...]
"""A distribution, as each state's weight."""


class ActionLosses(NamedTuple):
    """An expected loss for each action."""

    values: list[Fraction]
    margins: list[Fraction]
    """How far each value may be off."""


class Dominance:
    """Compares the actions whose `losses` are rows of Python integers, with a column for each state.

    Probabilities may be off by a share `slack` of themselves, and an action gets the benefit of that doubt. `spend`
    is told the work done, and may raise. `convex` says that every mixture of the distributions is one of them.
    """

    def __init__(
        self, losses: Exact, slack: Fraction, search: StateSearch, spend: Callable[[int], None], convex: bool
    ) -> None:
        self.losses, self.slack, self.convex = losses, slack, convex
        self._search, self._spend = search, spend
        self._found: dict[StateWeights, Exact] = {}
        self._means: dict[StateWeights, Exact] = {}

    def ends(self, sign: int) -> ActionLosses:
        """Each action's greatest (sign 1) or least (-1) expected loss."""
        found = ActionLosses([], [])
        for row in self.losses:
            weights = self._found[self._greatest(sign * row)]
            weighted, size = row.dot(weights), weights.sum()
            deviation = abs(row * size - weighted).dot(weights) if self.slack else 0
            found.values.append(Fraction(weighted, size))
            found.margins.append(self.slack * deviation / size**2 if deviation else Fraction(0))
        return found

    def is_maximal(self, action: int) -> bool:
        """Whether no other action loses less under every distribution."""
        rivals = np.ones(len(self.losses), dtype=np.bool_)
        for point in self._found:
            rivals &= self._excess(action, point) < 0
            if not rivals.any():
                return True
        while rivals.any():
            rival = int(rivals.argmax())
            worst_for_rival = self._greatest(self._behind(self.losses[rival], action))
            rivals &= self._excess(action, worst_for_rival) < 0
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
        rival = self._beating_mixture(columns)
        while rival is not None:
            worst_for_rival = self._greatest(rival.dot(self._behind(self.losses, action)))
            columns.append(self._excess(action, worst_for_rival))
            if rival.dot(columns[-1]) < 0:
                return False
            rival = self._beating_mixture(columns)
        if not self.convex and min(columns[-1]) < 0:
            raise UndecidedError("an action is best under a mixture of members, which the task selector may rule out")
        return True

    def _greatest(self, gains: Exact) -> StateWeights:
        """The distribution with the greatest mean gain, which joins those found."""
        self._spend(SEARCH_CALL_WORK + 10 * INTEGER_OPERATION_WORK * len(gains))  # About ten passes over the states.
        weights = self._search(gains)
        point = tuple(weights.tolist())
        self._found.setdefault(point, weights)
        return point

    def _behind(self, losses: Exact, action: int) -> Exact:
        """In proportion to how much more than this action some others lose, at each state."""
        more: Exact = losses - self.losses[action]
        if self.slack:
            more = more * self.slack.denominator + abs(more) * self.slack.numerator
        return more

    def _excess(self, action: int, point: StateWeights) -> Exact:
        """The mean of `_behind` under a distribution, for every action."""
        self._spend(SEARCH_CALL_WORK // 10 + 4 * INTEGER_OPERATION_WORK * len(self.losses))  # Four passes, no search.
        if self.slack or point not in self._means:
            self._spend(INTEGER_OPERATION_WORK * self.losses.size)
            table = self._behind(self.losses, action) if self.slack else self.losses
            self._means[point] = table.dot(self._found[point])
        excess: Exact = self._means[point] - self._means[point][action]
        return excess

    def _beating_mixture(self, columns: list[Exact]) -> Exact | None:
        """Weights of the actions whose mean excess is below 0 in every column, or None if there are none."""
        from safeprob_cli.numerics.lp.program import LinearProgram

        self._spend(SMALL_PROGRAM_WORK + SMALL_PROGRAM_TERM_WORK * len(columns) * len(self.losses))
        shortfall = len(columns)  # The column after the mixture's weights.
        rows = []
        for excesses in zip(*columns, strict=True):
            terms = {index: excess for index, excess in enumerate(excesses) if excess}
            rows.append(Row(terms | {shortfall: 1}, 0, None))
        whole = Row(dict.fromkeys(range(shortfall), 1), 1, 1)
        optimum = LinearProgram(Polytope(shortfall + 1, [*rows, whole])).maximize({shortfall: -1})
        if not optimum.value:
            return None
        weights, _ = over_common(-optimum.duals.get(row, Fraction(0)) for row in range(len(rows)))
        return weights.astype(object)

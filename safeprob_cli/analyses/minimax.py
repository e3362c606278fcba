"""The best rule in the worst case, and whether another rule is minimax or admissible."""

import contextlib
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.analyses.beliefs import by_report, occurring
from safeprob_cli.analyses.forecast import Forecast
from safeprob_cli.analyses.listed import Listed
from safeprob_cli.analyses.promises import Play
from safeprob_cli.analyses.robust import optimal
from safeprob_cli.analyses.scored import Scored
from safeprob_cli.analyses.setting import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Loss
from safeprob_cli.numerals import Number
from safeprob_cli.ratios import Ratios, as_float
from safeprob_cli.solve.conditionals import boxes
from safeprob_cli.solve.equilibrium import MAX_GAP
from safeprob_cli.solve.rule_games import Game, check_size, spread_polytope

_PASTED = Fraction(1, 10**12)
"""A forecast that was typed as floats may miss the optimal one by this, unless the tolerance is smaller."""


class Minimax(NamedTuple):
    value: Number
    rule: Forecast


class Rivals:
    """All randomized rules of one decision. Each answer may raise UndecidedError."""

    def __init__(self, stakes: Listed | Scored) -> None:
        self.stakes, self.setting = stakes, stakes.setting

    @cached_property
    def _game(self) -> Game:
        family, credal, problem = self.setting.family, self.setting.credal, self.setting.problem
        entries = boxes(family, credal, self.stakes.state) if family.spreads else None
        if entries is not None and problem.observed is not None:
            polytope = spread_polytope(entries, problem.observed)
            return Game(polytope, entries.report, entries.state, occurring(self.setting))
        check_size(problem.reports.cells)
        return Game(credal.polytope(), problem.reports.cell_report, self.stakes.state, occurring(self.setting))

    def minimax(self) -> Minimax:
        return self.setting.remember(("minimax", self), self._minimax)

    def _minimax(self) -> Minimax:
        stakes, exact = self.stakes, self.setting.credal.exact
        if isinstance(stakes, Scored):
            found = optimal(self.setting, stakes.task, stakes.loss, stakes.offset)
            return Minimax(found.value, found.forecast)
        shift = 1 - stakes.losses.min()
        value, rule = self._game.minimax(stakes.losses + shift)
        with contextlib.suppress(UndecidedError):  # The first rule is minimax too, if perhaps needlessly bad somewhere.
            rule = self._game.admissible_minimax(stakes.losses + shift, value)
        report, action = np.array([(report, action) for report in rule for action in rule[report]]).T
        chances = Ratios.of(chance for mixture in rule.values() for chance in mixture.values())
        alone = np.arange(len(self.setting.problem.reports.labels))
        value = (value - shift) / stakes.actions.scale
        return Minimax(value if exact else as_float(value), Forecast(alone, report, action, chances, exact))

    def is_minimax(self, play: Play, worst: Number) -> bool:
        value = self.minimax().value
        if not (play.rule.exact and self.setting.credal.exact):
            return worst <= value + SLACK * play.unit
        if isinstance(worst, float) or isinstance(value, float):
            return worst <= value + MAX_GAP
        return worst <= value + self._pasted * isinstance(self.stakes, Scored)

    @property
    def _pasted(self) -> Fraction:
        return min(self.setting.problem.tolerance, _PASTED)

    def is_admissible(self, play: Play, typed: bool) -> bool:
        """`typed` says that the prediction is a table."""
        stakes = self.stakes
        if isinstance(stakes, Scored) and stakes.loss is Loss.ZERO_ONE:
            raise UndecidedError("the task has too many values to list them as actions")
        check_size(len(play.rule.row_value))
        rule = by_report(play.rule, self._game.columns)
        if isinstance(stakes, Listed):
            return self._game.is_admissible(stakes.losses, rule)
        slack = self._pasted * typed if play.rule.exact and self.setting.credal.exact else SLACK
        return self._game.is_admissible_forecast(rule, slack, stakes.loss is Loss.LOG)

"""The best rule in the worst case, and whether another rule is minimax or admissible."""

import contextlib
from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.analyses.decide.beliefs import by_report, occurring
from safeprob_cli.analyses.decide.listed import Listed
from safeprob_cli.analyses.decide.promises import Play
from safeprob_cli.analyses.decide.scored import Scored
from safeprob_cli.analyses.forecast import Forecast
from safeprob_cli.analyses.robust.optimal import optimal
from safeprob_cli.analyses.setting import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.indexing import in_order_seen
from safeprob_cli.model.problem import Loss
from safeprob_cli.numerals import Number
from safeprob_cli.ratios import Indices, Ratios, as_float, sums
from safeprob_cli.solve.optimise.equilibrium import MAX_GAP
from safeprob_cli.solve.rules.conditionals import Boxes, boxes
from safeprob_cli.solve.rules.rule_games import Game, check_size, spread_polytope

MAX_TIDIED_COLUMNS = 5000
"""Up to this size a second program picks, of the minimax rules, one that is admissible."""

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
    def _whole_game(self) -> Game:
        reports = self.setting.problem.reports
        check_size(reports.cells)
        return Game(self.setting.credal.polytope(), reports.cell_report, self.stakes.state, occurring(self.setting))

    @cached_property
    def _spread(self) -> Boxes | None:
        family = self.setting.family
        return boxes(family, self.setting.credal, self.stakes.state) if family.spreads else None

    def _game(self, kind: Indices) -> tuple[Game, Indices]:
        """With the report that stands for each in it.

        Where reports spread their own counts they are independent, so those of one `kind` and one box are merged.
        """
        entries, observed = self._spread, self.setting.problem.observed
        if entries is None or observed is None:
            return self._whole_game, np.arange(len(kind))
        seen: dict[Hashable, int] = {}
        keys = zip(kind.tolist(), entries.shapes(), strict=True)
        first = np.array([seen.setdefault(key, report) for report, key in enumerate(keys)])
        counts = sums(observed.counts, first, len(first))
        entries = Boxes._make(part[counts[entries.report] > 0] for part in entries)
        return Game(spread_polytope(entries, counts), entries.report, entries.state, counts > 0), first

    def minimax(self) -> Minimax:
        return self.setting.remember(("minimax", self), self._minimax)

    def _minimax(self) -> Minimax:
        stakes, exact = self.stakes, self.setting.credal.exact
        if isinstance(stakes, Scored):
            found = optimal(self.setting, stakes.task, stakes.loss, stakes.offset)
            return Minimax(found.value, found.forecast)
        game, first = self._game(0 * self.setting.problem.reports.message)
        shift = 1 - stakes.losses.min()
        value, rule = game.minimax(stakes.losses + shift)
        if game.polytope.columns <= MAX_TIDIED_COLUMNS:
            with contextlib.suppress(UndecidedError):
                rule = game.admissible_minimax(stakes.losses + shift, value)
        report, action = np.array([(report, action) for report in rule for action in rule[report]]).T
        chances = Ratios.of(chance for mixture in rule.values() for chance in mixture.values())
        value, group = (value - shift) / stakes.actions.scale, in_order_seen(first)
        return Minimax(value if exact else as_float(value), Forecast(group, group[report], action, chances, exact))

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
        game = self._game(play.rule.merged().group)[0]
        check_size(0, len(play.rule.row_value))
        rule = by_report(play.rule, game.columns)
        if isinstance(stakes, Listed):
            return game.is_admissible(stakes.losses, rule)
        slack = self._pasted * typed if play.rule.exact and self.setting.credal.exact else SLACK
        return game.is_admissible_forecast(rule, slack, stakes.loss is Loss.LOG)

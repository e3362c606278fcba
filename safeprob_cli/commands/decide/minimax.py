"""The best rule in the worst case, and whether another rule is minimax or admissible."""

import contextlib
from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.allowance import PASTED, absolute
from safeprob_cli.commands.decide.beliefs import TIE, by_report, occurring
from safeprob_cli.commands.decide.listed import Listed
from safeprob_cli.commands.decide.promises import Play
from safeprob_cli.commands.decide.scored import Scored
from safeprob_cli.credal.rules.conditionals import Boxes, boxes
from safeprob_cli.credal.rules.rule_games import Game, check_size, spread_polytope
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import in_order_seen
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise.equilibrium import MAX_GAP
from safeprob_cli.numerics.ratios import Indices, Ratios, sums
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.robust.optimal import optimal
from safeprob_cli.updates.scoring import worst_member

MAX_TIDIED_COLUMNS = 5000
"""Up to this size a second program picks, of the minimax rules, one that is admissible."""

_ROUNDING = 1e-14
"""Of a score in floats."""


class Minimax(NamedTuple):
    value: Number
    rule: Forecast
    """If it is not exact, nor is the value."""
    duality_gap: Number = Fraction(0)


class Rivals:
    """All randomized rules of one decision. Each answer may raise UndecidedError."""

    def __init__(self, stakes: Listed | Scored) -> None:
        self.stakes, self.solver = stakes, stakes.solver

    @cached_property
    def _whole_game(self) -> Game:
        reports = self.solver.problem.reports
        check_size(reports.cells)
        return Game(self.solver.credal.polytope(), reports.cell_report, self.stakes.state, occurring(self.solver))

    @cached_property
    def _spread(self) -> Boxes | None:
        family = self.solver.family
        return boxes(family, self.solver.credal, self.stakes.state) if family.spreads else None

    def _game(self, kind: Indices) -> tuple[Game, Indices]:
        """With the report that stands for each in it.

        Where reports spread their own counts they are independent, so those of one `kind` and one box are merged.
        """
        entries, observed = self._spread, self.solver.problem.observed
        if entries is None or observed is None:
            return self._whole_game, np.arange(len(kind))
        seen: dict[Hashable, int] = {}
        keys = zip(kind.tolist(), entries.shapes(), strict=True)
        first = np.array([seen.setdefault(key, report) for report, key in enumerate(keys)])
        counts = sums(observed.counts, first, len(first))
        entries = Boxes._make(part[counts[entries.report] > 0] for part in entries)
        return Game(spread_polytope(entries, counts), entries.report, entries.state, counts > 0), first

    def minimax(self) -> Minimax:
        return self.solver.remember(("minimax", self), self._minimax)

    def _minimax(self) -> Minimax:
        stakes, exact = self.stakes, self.solver.credal.exact
        if isinstance(stakes, Scored):
            found = optimal(self.solver, stakes.task, stakes.loss, stakes.offset)
            return Minimax(found.value, found.forecast, found.duality_gap)
        game, first = self._game(0 * self.solver.problem.reports.message)
        shift = 1 - stakes.losses.min()
        value, rule = game.minimax(stakes.losses + shift)
        if game.polytope.columns <= MAX_TIDIED_COLUMNS:
            with contextlib.suppress(UndecidedError):
                rule = game.admissible_minimax(stakes.losses + shift, value)
        report, action = np.array([(report, action) for report in rule for action in rule[report]]).T
        chances = Ratios.of(chance for mixture in rule.values() for chance in mixture.values())
        value, group = (value - shift) / stakes.actions.scale, in_order_seen(first)
        return Minimax(value, Forecast(group, group[report], action, chances, exact))

    def is_minimax(self, play: Play, worst: Number) -> bool:
        """Whatever is allowed for rounding is a share of an expected loss."""
        stakes, (value, _, gap), exact = self.stakes, self.minimax(), self.solver.credal.exact
        if isinstance(stakes, Listed):
            if exact or worst <= value:
                return worst <= value
            size = (worst_member(self.solver, play.loss) * absolute(play.loss - Fraction(worst))).total()
            surely, possibly = worst <= value + size / TIE, worst <= value + size * SLACK
        elif isinstance(worst, Fraction) and isinstance(value, Fraction):
            return worst <= value * (1 + self._pasted)
        else:
            slack = MAX_GAP if exact and play.rule.exact else SLACK
            share = 1 if stakes.odds else min(1, value)
            possibly = worst <= value + slack
            surely = play.optimal or (possibly and worst <= value - gap + SLACK * share + _ROUNDING)
        if possibly and not surely:
            raise UndecidedError("its worst case is so close to the best that rounding would decide")
        return surely

    @property
    def _pasted(self) -> Fraction:
        return min(self.solver.problem.tolerance, PASTED)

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
        slack = self._pasted * typed if play.rule.exact and self.solver.credal.exact else SLACK
        return game.is_admissible_forecast(rule, slack, stakes.loss is Loss.LOG)

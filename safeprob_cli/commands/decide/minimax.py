"""The best rule in the worst case, and whether another rule is minimax or admissible."""

import contextlib
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.beliefs import chances_by_report
from safeprob_cli.commands.decide.listed import ListedActions
from safeprob_cli.commands.decide.policy import PASTED, TIE, Policy, absolute
from safeprob_cli.commands.decide.scored import ScoredForecast
from safeprob_cli.credal.rules.conditionals import ReportBoxes, report_boxes
from safeprob_cli.credal.rules.rule_games import RuleGame, check_program_size, is_admissible_forecast, spread_polytope
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.decide import MAX_TIDIED_COLUMNS
from safeprob_cli.limits.numerics import MAX_GAP
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import first_of, in_order_seen, numbered
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Ratios, sums
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.robust.optimal import optimal
from safeprob_cli.updates.scoring import worst_member

_ROUNDING = 1e-14
"""Of a score in floats."""


class LeastWorstCase(NamedTuple):
    """The minimax rule and its worst expected loss."""

    value: Number
    rule: Forecast
    """If it is not exact, nor is the value."""
    duality_gap: Number = Fraction(0)


class RivalRules:
    """All randomized rules of one decision. Each answer may raise UndecidedError."""

    def __init__(self, stakes: ListedActions | ScoredForecast) -> None:
        self.stakes, self.cases = stakes, stakes.cases
        self._pasted = min(self.cases.problem.tolerance, PASTED)

    def minimax(self) -> LeastWorstCase:
        stakes = self.stakes
        if isinstance(stakes, ListedActions):
            return self.cases.solver.remember(("minimax", self), lambda: self._minimax_actions(stakes))
        found = optimal(self.cases, stakes.task, stakes.loss, stakes.offset)
        return LeastWorstCase(found.value, found.forecast, found.duality_gap)

    def is_minimax(self, policy: Policy, worst: Number) -> bool:
        """Whether a policy whose worst expected loss is `worst` does as well as the minimax rule.

        Whatever is allowed for rounding is a share of an expected loss.
        """
        stakes, best, exact = self.stakes, self.minimax(), self.cases.exact
        if isinstance(stakes, ListedActions):
            if exact or worst <= best.value:
                return worst <= best.value
            size = (worst_member(self.cases, policy.loss).mass * absolute(policy.loss - Fraction(worst))).total()
            surely, possibly = worst <= best.value + size / TIE, worst <= best.value + size * SLACK
        elif isinstance(worst, Fraction) and isinstance(best.value, Fraction):
            return worst <= best.value * (1 + self._pasted)
        else:
            possibly = worst <= best.value + (MAX_GAP if exact and policy.rule.exact else SLACK)
            rounding = SLACK * (1 if stakes.odds else min(1, best.value)) + _ROUNDING
            surely = policy.optimal or (possibly and worst <= best.value - best.duality_gap + rounding)
        if possibly and not surely:
            raise UndecidedError("its worst case is so close to the best that rounding would decide")
        return surely

    def is_admissible(self, policy: Policy, typed: bool) -> bool:
        """Whether no rule dominates the policy. `typed` says that its prediction is a table, perhaps of floats."""
        stakes = self.stakes
        if isinstance(stakes, ScoredForecast) and stakes.loss is Loss.ZERO_ONE:
            raise UndecidedError("the task has too many values to list them as actions")
        game, _ = self._game(policy.rule.merged().group)
        check_program_size(terms=len(policy.rule.row_value))
        rule = chances_by_report(policy.rule, game.columns)
        if isinstance(stakes, ListedActions):
            return game.is_admissible(stakes.losses, rule)
        slack = SLACK
        if policy.rule.exact and self.cases.exact:
            slack = self._pasted if typed else Fraction(0)
        return is_admissible_forecast(game, rule, slack, infinite=stakes.loss is Loss.LOG)

    def _minimax_actions(self, stakes: ListedActions) -> LeastWorstCase:
        game, stand_in = self._game(np.zeros_like(stakes.message))
        shift = 1 - stakes.losses.min()  # The game needs positive losses.
        value, rule = game.minimax(stakes.losses + shift)
        if game.polytope.columns <= MAX_TIDIED_COLUMNS:
            with contextlib.suppress(UndecidedError):
                rule = game.admissible_minimax(stakes.losses + shift, value)
        report, action = np.array([(report, action) for report in rule for action in rule[report]]).T
        chances = Ratios.of(chance for mixture in rule.values() for chance in mixture.values())
        group = in_order_seen(stand_in)
        forecast = Forecast(group, group[report], action, chances, self.cases.exact)
        return LeastWorstCase((value - shift) / stakes.actions.scale, forecast)

    def _game(self, kind: Indices) -> tuple[RuleGame, Indices]:
        """The game, and the report that stands for each in it.

        Where reports spread their own counts they are independent, so those of one `kind` and one box are merged.
        """
        boxes, observed = self._spread_boxes, self.cases.problem.observed
        if boxes is None or observed is None:
            return self._whole_game, np.arange(len(kind))
        alike = numbered(zip(kind.tolist(), boxes.shapes(), strict=True))
        stand_in = first_of(alike, int(alike.max()) + 1)[alike]
        counts = sums(observed.counts, stand_in, len(stand_in))
        kept = counts[boxes.report] > 0
        boxes = ReportBoxes._make(part[kept] for part in boxes)
        return RuleGame(spread_polytope(boxes, counts), boxes.report, boxes.state, counts > 0), stand_in

    @cached_property
    def _whole_game(self) -> RuleGame:
        reports = self.cases.problem.reports
        check_program_size(reports.cells)
        return RuleGame(self.cases.polytope(), reports.cell_report, self.stakes.state, self.cases.occurring)

    @cached_property
    def _spread_boxes(self) -> ReportBoxes | None:
        return report_boxes(self.cases, self.stakes.state) if self.cases.spreads_counts else None

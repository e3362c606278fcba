"""A decision whose action is a forecast: under a scoring rule, or as the stakes of Kelly bets."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from safeprob_cli.commands.decide.beliefs import RULED_OUT, belief, serves, task_for, whole_weights
from safeprob_cli.commands.decide.policy import GRAIN, TIE, LossSizes, Policy, floored
from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.decide import MAX_CANCELLING_FACTORS, MAX_CANCELLING_NUMBERS
from safeprob_cli.model.problem import Scoring, Update
from safeprob_cli.numerics.indexing import distinct, even_shares, find_pairs, marks
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise.logarithms import coprime_basis, enclosing_logs, whole_logs
from safeprob_cli.numerics.ratios import Mask, Ratios, filled, integers, plus, sums, times
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import cell_losses

_LOGARITHM_ERROR = 8
"""In units of `whole_logs`, for each bit of a number: a bound on the error of a difference of two losses."""


class ScoredForecast:
    """A state is a value of the task."""

    def __init__(self, cases: JudgedCases, scoring: Scoring) -> None:
        self.cases, self.solver, self.loss, self.odds = cases, cases.solver, scoring.loss, scoring.odds
        self.score = scoring.loss if scoring.odds is None else None
        """The scoring rule, unless odds change it."""
        self.task = task_for(self.solver, scoring.task.values)
        self.choices = self.task.values
        self.state = self.task.at_cells(cases.problem.reports)
        """Of each cell."""

    @property
    def offset(self) -> dict[int, float] | None:
        """What the odds add to each value's log loss. Staking a share q at odds o is a loss of -ln q - ln o."""
        if self.odds is None:
            return None
        return {value: math.log(odds.denominator) - math.log(odds.numerator) for value, odds in self.odds.items()}

    def serves(self, update: Update) -> bool:
        live = self.cases.problem.live
        return serves(self.solver, update, self.task, lambda: self.task.values.of(np.flatnonzero(live)))

    def policy(self, update: Update, optimal: bool) -> Policy:
        """Under a strictly proper score the best forecast is the prediction itself; else it is the likeliest value.

        With `optimal`, the update is the worst-case optimal one for this score, and is always played as it stands.
        """
        said = belief(self.cases, update, self.task)
        if self.loss is Loss.LOG:
            return self._log_policy(said)._replace(optimal=optimal)
        rule, near_ties = (said, None) if self.loss is Loss.BRIER or optimal else _likeliest(said)
        loss = cell_losses(self.solver, rule, self.task, self.loss)
        assert isinstance(loss, Ratios)
        # Under either loss, the promise is 1 less the chance that a draw from the rule matches one from the prediction.
        matches = (rule.probability * said.at(rule.row_group, rule.row_value)).sums(rule.row_group, rule.groups)
        promise = -matches[rule.group] + Fraction(1)
        cell_report = self.cases.problem.reports.cell_report

        def sizes() -> LossSizes:
            return LossSizes(floored(loss, GRAIN), floored(promise, GRAIN)[cell_report])

        policy = Policy(rule, loss, promise, sizes, optimal=optimal)
        if near_ties is None:
            return policy
        may_be_the_guess = near_ties[cell_report] & ((loss - Fraction(1)).num < 0)
        return policy._replace(near_ties=near_ties, least_loss=loss * ~may_be_the_guess)

    def _log_policy(self, said: Forecast) -> Policy:
        """Logarithms are held as whole numbers, so that equal ones cancel exactly."""
        chances = said.probability.reduced()
        returns = chances if self.odds is None else chances * self._odds_of(said, self.odds)
        tops, bottoms = returns.num.tolist(), returns.denominators().tolist()
        numbers = {1, *tops, *bottoms}
        cell_group = said.group[self.cases.problem.reports.cell_report]
        cell_row = find_pairs(said.row_group, said.row_value, cell_group, self.state)
        weight, size = whole_weights(said)
        rounded_logs, scale = whole_logs(numbers)

        def sizes() -> LossSizes:
            """1 - q is at most the log loss, and free of the odds. Logarithms round by a share of one nat."""
            return LossSizes(floored(-chances.lookup(cell_row) + Fraction(1), GRAIN), Ratios(filled(len(cell_row), 1)))

        def with_logs(logs: Mapping[int, int]) -> Policy:
            loss = integers([logs[bottom] - logs[top] for top, bottom in zip(tops, bottoms, strict=True)])
            promise = Ratios(sums(times(weight, loss), said.row_group, said.groups), times(size, scale))
            return Policy(said, Ratios(loss, scale).lookup(cell_row), promise[said.group], sizes, infinite=cell_row < 0)

        def enclosing() -> Iterator[Policy]:
            basis = coprime_basis(numbers, MAX_CANCELLING_FACTORS) if len(numbers) <= MAX_CANCELLING_NUMBERS else None
            if basis is not None:
                yield from map(with_logs, enclosing_logs(numbers, basis))

        noise = Fraction(_LOGARITHM_ERROR * max(numbers).bit_length(), scale)
        return with_logs(rounded_logs)._replace(noise=noise, enclosing=enclosing)

    def _odds_of(self, said: Forecast, odds: Mapping[int, Fraction]) -> Ratios:
        """The odds on each row of the forecast."""
        values, place = distinct(np.append(said.row_value, self.state))
        if not all(value in odds for value in values.tolist()):
            raise UndecidedError(RULED_OUT)
        return Ratios.of(odds[value] for value in values.tolist())[place[: len(said.row_value)]]


def _likeliest(said: Forecast) -> tuple[Forecast, Mask | None]:
    """The best guesses under zero-one loss, and the reports for which rounding decides them, if there are any."""
    weight, _ = whole_weights(said)
    peak = np.zeros(said.groups, dtype=weight.dtype)
    np.maximum.at(peak, said.row_group, weight)
    behind, size = peak[said.row_group] - weight, plus(peak[said.row_group], weight)
    if said.exact:
        best = tied = behind == 0
    else:
        best, tied = times(behind, int(1 / SLACK)) <= size, times(behind, TIE) <= size
    rule = Forecast(
        said.group, said.row_group[best], said.row_value[best], even_shares(said.row_group[best]), said.exact
    )
    near_ties = marks(said.row_group[best != tied], said.groups)[said.group]
    return rule, near_ties if near_ties.any() else None

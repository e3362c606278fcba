"""A decision whose action is a forecast: under a scoring rule, or as the stakes of Kelly bets."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from safeprob_cli.commands.decide.allowance import Sizes, floored
from safeprob_cli.commands.decide.beliefs import RULED_OUT, TIE, belief, evenly, serves, task_for, whole_weights
from safeprob_cli.commands.decide.promises import GRAIN, Play
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Robust, Scoring, Update
from safeprob_cli.numerics.indexing import distinct, find_pairs, marks
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise.logarithms import coprime_basis, enclosing_logs, whole_logs
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, filled, integers, plus, sums, times
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import cell_losses

MAX_PROOF_NUMBERS, MAX_PROOF_FACTORS = 2000, 100
"""For the proof that logarithms cancel, which only a tolerance near 0 needs."""


class Scored:
    def __init__(self, solver: ProblemSolver, scoring: Scoring) -> None:
        self.solver, self.loss, self.odds = solver, scoring.loss, scoring.odds
        self.task = task_for(solver, scoring.task.values)
        self.state = self.task.values.of(solver.problem.reports.cell_outcome)
        """The task's value at each cell."""

    @property
    def offset(self) -> dict[int, float] | None:
        """Staking a share q at odds o multiplies the capital by q * o, a log loss of -ln q - ln o."""
        if self.odds is None:
            return None
        return {value: math.log(odds.denominator) - math.log(odds.numerator) for value, odds in self.odds.items()}

    def serves(self, update: Update) -> bool:
        live = self.solver.problem.live
        return serves(self.solver, update, self.task, lambda: self.task.values.of(np.flatnonzero(live)))

    def play(self, update: Update) -> Play:
        """The best forecast under a proper score is the prediction itself."""
        said = belief(self.solver, update, self.task)
        own = isinstance(update.rule, Robust) and update.rule.loss is self.loss
        if self.loss is Loss.LOG:
            return self._log_play(said)._replace(optimal=own and self.odds is None)
        rule, doubt = (said, None) if self.loss is Loss.BRIER or own else _likeliest(said)
        loss = cell_losses(self.solver, rule, self.task, self.loss)
        assert isinstance(loss, Ratios)
        # Under either loss, 1 less the chance that a draw from the rule matches one from the prediction.
        matches = (rule.probability * said.at(rule.row_group, rule.row_value)).sums(rule.row_group, rule.groups)
        promise, cell_report = -matches[rule.group] + Fraction(1), self.solver.problem.reports.cell_report
        play = Play(
            rule, loss, promise, lambda: Sizes(floored(loss, GRAIN), floored(promise, GRAIN)[cell_report]), optimal=own
        )
        if doubt is None:
            return play
        unsure = doubt[cell_report]
        return play._replace(doubt=doubt, least_loss=loss * ~(unsure & ((loss - Fraction(1)).num < 0)))

    def _log_play(self, said: Forecast) -> Play:
        chances, values = said.probability.reduced(), distinct(np.append(said.row_value, self.state))[0].tolist()
        if self.odds is not None and not all(value in self.odds for value in values):
            raise UndecidedError(RULED_OUT)
        returns = chances if self.odds is None else chances * self._odds_at(said.row_value)
        numbers = {1, *returns.num.tolist(), *returns.denominators().tolist()}
        cell_group = said.group[self.solver.problem.reports.cell_report]
        row, (weight, size) = find_pairs(said.row_group, said.row_value, cell_group, self.state), whole_weights(said)

        def sizes() -> Sizes:
            """1 - q is at most the log loss, and free of the odds. Logarithms round by a share of one nat."""
            return Sizes(floored(-chances.lookup(row) + Fraction(1), GRAIN), Ratios(filled(len(row), 1)))

        rounded_logs, scale = whole_logs(numbers)

        def play(logs: Mapping[int, int]) -> Play:
            ends = zip(returns.num.tolist(), returns.denominators().tolist(), strict=True)
            loss: Exact = integers([logs[den] - logs[num] for num, den in ends])
            promise = Ratios(sums(times(weight, loss), said.row_group, said.groups), times(size, scale))
            return Play(said, Ratios(loss, scale).lookup(row), promise[said.group], sizes, infinite=row < 0)

        def enclosing() -> Iterator[Play]:
            basis = coprime_basis(numbers, MAX_PROOF_FACTORS) if len(numbers) <= MAX_PROOF_NUMBERS else None
            return iter(()) if basis is None else map(play, enclosing_logs(numbers, basis))

        rounded = play(rounded_logs)
        return rounded._replace(noise=Fraction(8 * max(numbers).bit_length(), scale), enclosing=enclosing)

    def _odds_at(self, values: Indices) -> Ratios:
        assert self.odds is not None
        listed, place = distinct(values)
        return Ratios.of(self.odds[value] for value in listed.tolist())[place]


def _likeliest(said: Forecast) -> tuple[Forecast, Mask | None]:
    """The best guesses under zero-one loss, and the reports for which rounding decides them."""
    weight = whole_weights(said)[0]
    peak = filled(said.groups, 0).astype(weight.dtype)
    np.maximum.at(peak, said.row_group, weight)
    behind, size = peak[said.row_group] - weight, plus(peak[said.row_group], weight)
    best, tied = (behind == 0 if said.exact else times(behind, parts) <= size for parts in (int(1 / SLACK), TIE))
    rule = evenly(said.group, said.row_group[best], said.row_value[best], said.exact)
    doubt = marks(said.row_group[best != tied], said.groups)[said.group]
    return rule, doubt if doubt.any() else None

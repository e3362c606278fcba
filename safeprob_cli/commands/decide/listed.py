"""A decision between listed actions: what each is expected to lose under a forecast, and the rule that follows."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.allowance import Sizes, floored, held_to_members
from safeprob_cli.commands.decide.beliefs import RULED_OUT, TIE, belief, evenly, serves, task_for, whole_weights
from safeprob_cli.commands.decide.promises import GRAIN, Play
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import Labels
from safeprob_cli.model.problem import Actions, Robust, Update
from safeprob_cli.model.space import Grid
from safeprob_cli.numerics.indexing import distinct, find_pairs, first_of, numbered, pairs, spans, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, integers, plus, sums, times
from safeprob_cli.updates.forecast import Forecast

MAX_PRODUCTS = 10**8
"""Actions times the predictions or cells at which each is weighed."""


class Prospects(NamedTuple):
    """A case is a group of the forecast and, where the loss depends on it, a message."""

    case: Indices
    """Of each report."""
    losses: Exact
    """A row for each action and a column for each case, over that case's `size` and the table's scale."""
    size: Exact
    predicts: Mask
    apart: Exact
    """Like `losses`: the expected distance from the best action's loss. It is 0 under an exact forecast."""


class Listed:
    def __init__(self, solver: ProblemSolver, actions: Actions, guesses: bool = False) -> None:
        """`guesses` says that the actions guess a task's value, and are scored by zero-one loss."""
        self.solver, self.actions, self.guesses = solver, actions, guesses
        self.task = task_for(solver, actions.over)
        reports = solver.problem.reports
        self.message = reports.message * actions.by_message
        self.messages = len(reports.messages) if actions.by_message else 1
        self.state = self._states(actions.over.of(reports.cell_outcome), self.message[reports.cell_report])
        """Of each cell."""
        self.losses = actions.losses.astype(object)

    def _states(self, value: Indices, message: Indices) -> Indices:
        listed = self.actions.states
        state = find_pairs(listed // self.messages, listed % self.messages, value, message)
        if (state < 0).any():
            raise UndecidedError(RULED_OUT)
        return state

    @cached_property
    def _rows(self) -> list[Exact]:
        return [integers(row.tolist()) for row in self.losses]

    def serves(self, update: Update) -> bool:
        return serves(self.solver, update, self.task, self._kinds)

    def _kinds(self) -> Indices:
        """Of each live outcome. Two are of a kind if every action loses the same at both, whatever the message."""
        values, place = distinct(self.task.values.of(np.flatnonzero(self.solver.problem.live)))
        sent = distinct(self.message)[0]
        states = self._states(np.repeat(values, len(sent)), np.tile(sent, len(values)))
        columns = self.losses.T[states].reshape(len(values), -1).tolist()
        return numbered(map(tuple, columns))[place]

    def prospects(self, said: Forecast) -> Prospects:
        group, message, case = pairs(said.group, self.message)
        starts = starts_of(said.row_group, said.groups)
        lengths = np.diff(starts)[group]
        self._check(int(lengths.sum()) + len(self.state))
        row, own = spans(starts[group], lengths), np.repeat(np.arange(len(group)), lengths)
        state, (weight, size) = self._states(said.row_value[row], message[own]), whole_weights(said)

        def weighed(rows: Iterable[Exact]) -> Exact:
            return np.array([sums(times(weight[row], each), own, len(group)).astype(object) for each in rows])

        losses = weighed(each[state] for each in self._rows)
        apart = np.zeros(losses.shape, dtype=np.int64)
        if not said.exact:
            best = integers(self.losses[losses.argmin(axis=0)[own], state].tolist())
            apart = weighed(abs(plus(each[state], -best)) for each in self._rows)
        return Prospects(case, losses, size[group].astype(object), lengths > 0, apart)

    def _check(self, places: int) -> None:
        if places * len(self.losses) > MAX_PRODUCTS:
            raise UndecidedError(f"weighing every action takes more than {MAX_PRODUCTS:,} products, the limit")

    def best(self, prospects: Prospects, parts: int | None) -> Mask:
        """For each action and case, whether it is best: exactly, or to one part in so many of `apart`."""
        behind = prospects.losses - prospects.losses.min(axis=0)
        best: Mask = (behind == 0 if parts is None else behind * parts <= prospects.apart) & prospects.predicts
        return best

    def play(self, update: Update) -> Play:
        """The best actions under the update's prediction, evenly among ties."""
        said, cell_report = belief(self.solver, update, self.task), self.solver.problem.reports.cell_report
        prospects = self.prospects(said)
        best = self.best(prospects, None if said.exact else int(1 / SLACK))
        case, action = np.argwhere(best.T).T
        rule, doubt = evenly(prospects.case, case, action, said.exact), None
        if own := self.guesses and isinstance(update.rule, Robust) and update.rule.loss is Loss.ZERO_ONE:
            # This update's chances are already a randomized guess, and their likeliest value alone is not optimal.
            action = self.losses[:, self._states(said.row_value, 0 * said.row_value)].argmin(axis=0)
            rule = said._replace(row_value=action)
        elif not said.exact and (close := (best != self.best(prospects, TIE)).any(axis=0)).any():
            doubt = close[prospects.case]
        loss = self._mixed(rule, lambda losses: losses)
        promise = Ratios(integers(prospects.losses.min(axis=0).tolist()), integers(prospects.size.tolist()))
        promise = (promise * Fraction(1, self.actions.scale))[prospects.case]
        sizes, grain = partial(self._sizes, said, rule, promise), GRAIN * self.actions.scale
        if doubt is None:
            return Play(rule, loss, promise, sizes, grain, optimal=own)
        tied = best[:, prospects.case[cell_report]]
        least = np.where(tied, self.losses[:, self.state], self.losses.max()).min(axis=0)
        least_loss = Ratios(least, self.actions.scale).where(doubt[cell_report], loss)
        return Play(rule, loss, promise, sizes, grain, doubt, least_loss)

    def _sizes(self, said: Forecast, rule: Forecast, promise: Ratios) -> Sizes:
        """The distance of the loss from the report's promise, and its mean under the prediction."""
        reports, grain = self.solver.problem.reports, GRAIN * self.actions.scale
        centre = floored(promise, grain).num[reports.cell_report]
        distance = self._mixed(rule, lambda losses: abs(plus(times(losses, GRAIN), -centre)))
        actual = floored(distance * Fraction(1, GRAIN), grain)
        report, value, entry = pairs(reports.cell_report, self.task.values.of(reports.cell_outcome))
        parts = floored(said.at(said.group[report], value) * actual[first_of(entry, len(report))], grain)
        foreseen = parts.sums(report, len(promise))[reports.cell_report]
        return held_to_members(self.solver, Sizes(actual, foreseen), grain)

    def _mixed(self, rule: Forecast, measure: Callable[[Exact], Exact]) -> Ratios:
        """At each cell, the mean over the rule's actions of a measure of their losses."""
        weight, size = whole_weights(rule)
        group, loss = rule.group[self.solver.problem.reports.cell_report], 0 * self.state
        for action in distinct(rule.row_value)[0].tolist():
            rows = rule.row_value == action
            chance = sums(weight[rows], rule.row_group[rows], rule.groups)
            loss = plus(loss, times(chance[group], measure(self._rows[action][self.state])))
        return Ratios(loss, times(size, self.actions.scale)[group])


def zero_one_table(solver: ProblemSolver, grid: Grid) -> Actions:
    """Zero-one loss as a table: an action for each value that the marginal allows."""
    values = distinct(grid.of(np.flatnonzero(solver.problem.live)))[0]
    states = np.arange(grid.size)
    labels = Labels(map(grid.name, values.tolist()))
    return Actions(labels, (values[:, None] != states).astype(np.int64), 1, False, grid, False, states)

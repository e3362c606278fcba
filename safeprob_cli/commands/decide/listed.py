"""A decision between listed actions: what each is expected to lose under a forecast, and the rule that follows."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.beliefs import RULED_OUT, belief, serves, task_for, whole_weights
from safeprob_cli.commands.decide.policy import GRAIN, TIE, LossSizes, Policy, floored
from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import Labels
from safeprob_cli.limits.decide import MAX_ACTION_PRODUCTS
from safeprob_cli.model.problem import Actions, Problem, Task, Update
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import (
    distinct,
    even_shares,
    find_pairs,
    first_of,
    numbered,
    pairs,
    spans,
    starts_of,
)
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, integers, plus, sums, times
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import worst_member


class Prospects(NamedTuple):
    """The actions' expected losses in each situation: a group of a forecast and, where the loss uses it, a message."""

    situation: Indices
    """Of each report."""
    losses: Exact
    """A row for each action and a column for each situation, over that situation's `size` and the table's scale."""
    size: Exact
    predicts: Mask
    """Whether each situation has a prediction."""
    apart: Exact
    """Like `losses`: the expected distance from the best action's loss. It is 0 under an exact forecast."""

    def best(self, parts: int | None) -> Mask:
        """For each action and situation, whether it is best: exactly, or to one part in so many of `apart`."""
        behind = self.losses - self.losses.min(axis=0)
        close = behind == 0 if parts is None else behind * parts <= self.apart
        best: Mask = close & self.predicts
        return best


class ListedActions:
    """A state is what the loss depends on: a value of the table's variables, and perhaps the message."""

    def __init__(self, cases: JudgedCases, actions: Actions, score: Loss | None = None) -> None:
        """`score` is the scoring rule, if the table stands for one."""
        self.cases, self.solver, self.actions, self.score = cases, cases.solver, actions, score
        self.task = task_for(self.solver, actions.over)
        self.choices = Grid((Variable("action", actions.labels),))
        reports = cases.problem.reports
        self.message = reports.message if actions.by_message else np.zeros_like(reports.message)
        """Of each report, as far as the loss tells messages apart."""
        self.state = self._states(self.task.at_cells(reports), self.message[reports.cell_report])
        """Of each cell."""
        self.losses = actions.losses.astype(object)

    def serves(self, update: Update) -> bool:
        return serves(self.solver, update, self.task, self._kinds)

    def prospects(self, said: Forecast) -> Prospects:
        group, message, situation = pairs(said.group, self.message)
        starts = starts_of(said.row_group, said.groups)
        lengths = np.diff(starts)[group]
        if (int(lengths.sum()) + len(self.state)) * len(self.losses) > MAX_ACTION_PRODUCTS:
            raise UndecidedError(f"weighing every action takes more than {MAX_ACTION_PRODUCTS:,} products, the limit")
        # A term is a situation together with a row of its group's prediction.
        term_row, term_situation = spans(starts[group], lengths), np.repeat(np.arange(len(group)), lengths)
        term_state = self._states(said.row_value[term_row], message[term_situation])
        weight, size = whole_weights(said)

        def weighed(by_action: Iterable[Exact]) -> Exact:
            totals = (sums(times(weight[term_row], terms), term_situation, len(group)) for terms in by_action)
            return np.array([row.astype(object) for row in totals])

        losses = weighed(row[term_state] for row in self._rows)
        apart = np.zeros(losses.shape, dtype=np.int64)
        if not said.exact:
            best = integers(self.losses[losses.argmin(axis=0)[term_situation], term_state].tolist())
            apart = weighed(abs(plus(row[term_state], -best)) for row in self._rows)
        return Prospects(situation, losses, size[group].astype(object), lengths > 0, apart)

    def policy(self, update: Update, optimal: bool) -> Policy:
        """The best actions under the update's prediction, evenly among ties.

        With `optimal`, the update is the worst-case optimal one for zero-one loss. Its chances are then already a
        randomized guess, and are played as they stand: their likeliest value alone is not optimal.
        """
        said = belief(self.cases, update, self.task)
        prospects = self.prospects(said)
        best = prospects.best(None if said.exact else int(1 / SLACK))
        if optimal:
            guess = self.losses[:, self._states(said.row_value, np.zeros_like(said.row_value))].argmin(axis=0)
            rule = said._replace(row_value=guess)
        else:
            situation, action = np.argwhere(best.T).T
            rule = Forecast(prospects.situation, situation, action, even_shares(situation), said.exact)
        least = Ratios(integers(prospects.losses.min(axis=0).tolist()), integers(prospects.size.tolist()))
        promise = (least * Fraction(1, self.actions.scale))[prospects.situation]
        loss, sizes = self._mean_over_actions(rule, lambda losses: losses), partial(self._sizes, said, rule, promise)
        policy = Policy(rule, loss, promise, sizes, GRAIN * self.actions.scale, optimal=optimal)
        if optimal or said.exact:
            return policy
        return self._with_near_ties(policy, prospects, best)

    def _with_near_ties(self, policy: Policy, prospects: Prospects, best: Mask) -> Policy:
        """Mark the reports whose `best` actions are not all as close as true ties would be."""
        near_ties = (best != prospects.best(TIE)).any(axis=0)[prospects.situation]
        if not near_ties.any():
            return policy
        cell_report = self.cases.problem.reports.cell_report
        tied = best[:, prospects.situation[cell_report]]
        least = np.where(tied, self.losses[:, self.state], self.losses.max()).min(axis=0)
        least_loss = Ratios(least, self.actions.scale).where(near_ties[cell_report], policy.loss)
        return policy._replace(near_ties=near_ties, least_loss=least_loss)

    def _sizes(self, said: Forecast, rule: Forecast, promise: Ratios) -> LossSizes:
        """The distance of the loss from the report's promise, and the mean of that distance under the prediction."""
        reports, grain = self.cases.problem.reports, GRAIN * self.actions.scale
        centre = floored(promise, grain).num[reports.cell_report]
        distance = self._mean_over_actions(rule, lambda losses: abs(plus(times(losses, GRAIN), -centre)))
        actual = floored(distance * Fraction(1, GRAIN), grain)
        report, value, entry = pairs(reports.cell_report, self.task.at_cells(reports))
        parts = floored(said.at(said.group[report], value) * actual[first_of(entry, len(report))], grain)
        foreseen = parts.sums(report, len(promise))[reports.cell_report]
        # An update cannot widen its allowance by foreseeing more than any member brings about.
        most = (worst_member(self.cases, actual).mass * actual).total()
        cap = Ratios(np.zeros_like(actual.num)) + Fraction(int(most * grain), grain)
        return LossSizes(actual, floored(foreseen.where((foreseen - cap).num < 0, cap), grain))

    def _mean_over_actions(self, rule: Forecast, measure: Callable[[Exact], Exact]) -> Ratios:
        """At each cell, the mean over the rule's actions of a measure of their losses."""
        weight, size = whole_weights(rule)
        group = rule.group[self.cases.problem.reports.cell_report]
        weighted = np.zeros_like(self.state)
        for action in distinct(rule.row_value)[0].tolist():
            rows = rule.row_value == action
            chance = sums(weight[rows], rule.row_group[rows], rule.groups)
            weighted = plus(weighted, times(chance[group], measure(self._rows[action][self.state])))
        return Ratios(weighted, times(size, self.actions.scale)[group])

    def _states(self, value: Indices, message: Indices) -> Indices:
        messages = len(self.cases.problem.reports.messages) if self.actions.by_message else 1
        state = find_pairs(self.actions.states // messages, self.actions.states % messages, value, message)
        if (state < 0).any():
            raise UndecidedError(RULED_OUT)
        return state

    def _kinds(self) -> Indices:
        """Of each live outcome. Two are of a kind if every action loses the same at both, whatever the message."""
        values, place = distinct(self.task.values.of(np.flatnonzero(self.cases.problem.live)))
        messages, _ = distinct(self.message)
        states = self._states(np.repeat(values, len(messages)), np.tile(messages, len(values)))
        losses_by_value = self.losses.T[states].reshape(len(values), -1).tolist()
        return numbered(map(tuple, losses_by_value))[place]

    @cached_property
    def _rows(self) -> list[Exact]:
        """Each action's losses, as machine integers where they fit."""
        return [integers(row.tolist()) for row in self.losses]


def zero_one_table(problem: Problem, task: Task) -> Actions:
    """Zero-one loss as a table: an action for each value that the marginal allows."""
    grid, values = task.values, task.values_among(np.flatnonzero(problem.live))
    states = np.arange(grid.size)
    labels = Labels(map(grid.name, values.tolist()))
    losses = (values[:, None] != states).astype(np.int64)
    return Actions(labels, losses, scale=1, utility=False, over=grid, by_message=False, states=states)

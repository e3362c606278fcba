"""The ten criteria for choosing one action, before any report and given each (Troffaes 2007; Denoeux 2019)."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.beliefs import belief
from safeprob_cli.commands.decide.listed import ListedActions, Prospects
from safeprob_cli.commands.decide.result import ActionStanding, ExpectedRange
from safeprob_cli.credal.rules.conditionals import ReportBoxes, StateSearch, report_boxes, search_box, search_cells
from safeprob_cli.credal.rules.dominance import ActionLosses, Dominance
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import distinct, numbered, pairs, starts_of
from safeprob_cli.numerics.ratios import Exact, Indices, Ratios, total

Spend = Callable[[int], None]
"""Counts work against a limit, and raises UndecidedError past it."""
_NAIVE, _MARGINAL = 0, 1
"""The two updates that every problem begins with."""


class ActionCriteria:
    """The standing of a decision's listed actions. `optimism` is Hurwicz's weight on the best case."""

    def __init__(self, listed: ListedActions, optimism: Fraction) -> None:
        self.listed, self.optimism, self.cases = listed, optimism, listed.cases
        self._sign = -1 if listed.actions.utility else 1

    @cached_property
    def boxes(self) -> ReportBoxes | None:
        """Where there are any, each report's criteria have a closed form."""
        return report_boxes(self.cases, self.listed.state)

    def before(self) -> ActionStanding:
        state, allowed = self.listed.state, self.cases.allowed
        states, _ = distinct(state[allowed])
        standing = self._standing(states, partial(search_cells, self.cases, state, allowed), self._new_budget())
        return self._with_expected(standing, None)

    def given(self, reports: Sequence[int]) -> dict[int, ActionStanding]:
        """For reports that can occur. They share one work limit, and those with the same box are worked out once."""
        cell_report, allowed = self.cases.problem.reports.cell_report, self.cases.allowed
        entry_report, entry_state, _ = pairs(cell_report[allowed], self.listed.state[allowed])
        starts = starts_of(entry_report, len(self.cases.problem.reports.labels)).tolist()
        shapes = None if self.boxes is None else self.boxes.shapes()
        spend = self._new_budget()
        known: dict[Hashable, ActionStanding] = {}
        found = {}
        for report in reports:
            entries = slice(starts[report], starts[report + 1])
            states = entry_state[entries]
            key: Hashable = report if shapes is None else shapes[report]
            if len(states) == 1:
                key = ("only", states.item())
            if key not in known:
                known[key] = self._standing(states, partial(self._search_given, report, entries), spend)
            found[report] = self._with_expected(known[key], report)
        return found

    def _search_given(self, report: int, entries: slice) -> StateSearch:
        if entries.stop - entries.start == 1:
            return np.ones_like
        if self.boxes is not None:
            return partial(search_box, self.boxes.low[entries], self.boxes.high[entries], self.boxes.free[entries])
        inside = self.cases.allowed & (self.cases.problem.reports.cell_report == report)
        return search_cells(self.cases, self.listed.state, inside)

    def _new_budget(self) -> Spend:
        credal = self.cases.credal
        check = credal.budget()

        def spend(work: int) -> None:
            credal.work += work
            check()

        return spend

    def _standing(self, states: Indices, make_search: Callable[[], StateSearch], spend: Spend) -> ActionStanding:
        """All criteria but `expected`. Actions that lose alike at these states, as wrong guesses do, count once."""
        rows = [tuple(row) for row in self.listed.losses[:, states].tolist()]
        kinds = numbered(rows).tolist()
        losses = np.array(list(dict.fromkeys(rows)), dtype=object)
        chosen = _without_probabilities(losses, self.optimism)
        ranges, reason = None, None
        try:
            spend(0)
            slack = Fraction(0) if self.cases.exact else SLACK
            dominance = Dominance(losses, slack, make_search(), spend, self.cases.convex)
            lower, upper = dominance.ends(-1), dominance.ends(1)
            by_kind = [self._range(low, high) for low, high in zip(lower.values, upper.values, strict=True)]
            ranges = tuple(by_kind[kind] for kind in kinds)
            chosen["gamma_maximin"] = _unbeaten(upper, upper)
            chosen["gamma_maximax"] = _unbeaten(lower, lower)
            chosen["interval_dominance"] = _unbeaten(lower, upper)
            chosen["maximal"] = list(filter(dominance.is_maximal, chosen["interval_dominance"]))
            chosen["e_admissible"] = list(filter(dominance.is_e_admissible, chosen["maximal"]))
        except UndecidedError as error:
            reason = str(error)
        choices = {criterion: self._names_of_kinds(set(best), kinds) for criterion, best in chosen.items()}
        return ActionStanding(choices, ranges, None, True, reason)

    def _range(self, least_loss: Fraction, most_loss: Fraction) -> ExpectedRange:
        """In the decision's own sense, from losses over the table's scale."""
        scale = self._sign * self.listed.actions.scale
        return ExpectedRange(*sorted((least_loss / scale, most_loss / scale)))

    def _names_of_kinds(self, chosen: set[int], kinds: list[int]) -> tuple[str, ...]:
        return tuple(name for name, kind in zip(self.listed.actions.labels.names, kinds, strict=True) if kind in chosen)

    def _with_expected(self, standing: ActionStanding, report: int | None) -> ActionStanding:
        """Where all members agree on every action's expectation, the reference has nothing to add."""
        if standing.ranges is not None and all(lower == upper for lower, upper in standing.ranges):
            return standing._replace(
                choices={**standing.choices, "expected": standing.choices["gamma_maximin"]},
                expected=tuple(lower for lower, _ in standing.ranges),
                expected_exact=self.cases.exact,
            )
        try:
            found = reference_losses(self.listed, report)
        except UndecidedError as error:
            return standing._replace(reason=standing.reason or str(error))
        if found is None:
            return standing._replace(choices={**standing.choices, "expected": ()})
        best = tuple(self.listed.actions.labels[action] for action in _unbeaten(found.losses, found.losses))
        return standing._replace(
            choices={**standing.choices, "expected": best},
            expected=tuple(self._sign * loss for loss in found.losses.values),
            expected_exact=found.exact,
        )


def _unbeaten(own: ActionLosses, rivals: ActionLosses) -> list[int]:
    """The actions whose `own` figure is at most every figure of `rivals`, where each may be off by its margin."""
    if not any(own.margins) and not any(rivals.margins):
        least = min(rivals.values)
        return [action for action, value in enumerate(own.values) if value <= least]
    least = min(value + margin for value, margin in zip(*rivals, strict=True))
    return [action for action, (value, margin) in enumerate(zip(*own, strict=True)) if value - margin <= least]


def _without_probabilities(losses: Exact, optimism: Fraction) -> dict[str, list[int]]:
    """The best rows by the four criteria that look only at what is possible."""
    worst, best = losses.max(axis=1), losses.min(axis=1)
    figures = {
        "maximin": worst,
        "maximax": best,
        "hurwicz": best * optimism.numerator + worst * (optimism.denominator - optimism.numerator),
        "minimax_regret": (losses - losses.min(axis=0)).max(axis=1),
    }
    return {criterion: np.flatnonzero(figure == figure.min()).tolist() for criterion, figure in figures.items()}


class ReferenceLosses(NamedTuple):
    losses: ActionLosses
    exact: bool


def reference_losses(listed: ListedActions, report: int | None) -> ReferenceLosses | None:
    """The figures behind `expected`: each action's expected loss under the reference, or None where it gives none.

    They are given a report, conditioned as `naive` does, or before any for None.
    """
    if listed.cases.selective:  # The reference does not say when a task is asked.
        return None
    if report is not None:
        return _by_update(listed, _NAIVE, report)
    if not listed.message.any():
        return _by_update(listed, _MARGINAL, 0)
    # A loss that depends on the message also needs its chances, which only the outcome itself or data give.
    problem = listed.cases.problem
    if np.bincount(problem.reports.cell_outcome).max() == 1:
        return _by_outcome(listed)
    return None if problem.observed is None else _by_counts(listed, problem.observed.counts)


def _prospects(listed: ListedActions, update: int) -> tuple[Prospects, bool]:
    """With whether they are exact."""

    def compute() -> tuple[Prospects, bool]:
        said = belief(listed.cases, listed.cases.problem.updates[update], listed.task)
        return listed.prospects(said), said.exact

    return listed.solver.remember(("prospects", listed, update), compute)


def _by_update(listed: ListedActions, update: int, report: int) -> ReferenceLosses | None:
    prospects, exact = _prospects(listed, update)
    situation = prospects.situation.item(report)
    if not prospects.predicts[situation]:
        return None
    size = prospects.size[situation] * listed.actions.scale
    values = [Fraction(loss, size) for loss in prospects.losses[:, situation]]
    margins = [SLACK * apart / size if apart else Fraction(0) for apart in prospects.apart[:, situation].tolist()]
    return ReferenceLosses(ActionLosses(values, margins), exact)


def _by_outcome(listed: ListedActions) -> ReferenceLosses:
    """Where each outcome has one report."""
    reference = listed.solver.family.reference
    weights = reference.weights[listed.cases.problem.reports.cell_outcome]
    mass = Ratios(weights, total(weights) * listed.actions.scale)
    values = [mass.dot(row[listed.state]) for row in listed.losses]
    margins = [Fraction(0)] * len(values)
    if not reference.exact:
        apart = abs(listed.losses - listed.losses[values.index(min(values))])
        margins = [SLACK * mass.dot(row[listed.state]) for row in apart]
    return ReferenceLosses(ActionLosses(values, margins), reference.exact)


def _by_counts(listed: ListedActions, counts: Exact) -> ReferenceLosses | None:
    """The mean of the expected losses given each report, weighted by the reports' counts."""
    prospects, exact = _prospects(listed, _NAIVE)
    situation, scale = prospects.situation, listed.actions.scale
    if not prospects.predicts[situation[counts > 0]].all():
        return None
    shares = Ratios(counts, prospects.size[situation] * total(counts))
    values = [shares.dot(row[situation]) / scale for row in prospects.losses]
    margins = [SLACK * shares.dot(row[situation]) / scale for row in prospects.apart]
    return ReferenceLosses(ActionLosses(values, margins), exact)

"""A marginal that is known, exactly or within ranges, where each outcome chooses its message on its own.

Such ranges are probability intervals (de Campos, Huete and Moral, 1994). One marginal gives any set of outcomes its
least mass and, at the same time, a disjoint set its greatest. So each bound on a conditional has a closed form.
"""

from functools import cached_property

import numpy as np

from safeprob_cli.credal.engines.choices import (
    choices_by_outcome,
    common_values,
    fill_evenly,
    fill_greedily,
)
from safeprob_cli.credal.engines.protocol import Bounds, EmptyError, Engine
from safeprob_cli.limits.credal import closed_form_cost
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import marks, pairs
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, plus, sums, times, total


def conditioned_marginal(problem: Problem, group: Indices, value: Indices) -> Bounds | None:
    """Where all cells of each outcome are in one group, the known marginal gives both bounds, whatever the selector.

    Groups and values are by cell, as for `Engine.bounds`. None if some outcome has a choice of groups or values.
    """
    outcome, size = problem.reports.cell_outcome, problem.outcomes.size
    outcome_group, outcome_value = common_values(group, outcome, size), common_values(value, outcome, size)
    if outcome_group is None or outcome_value is None:
        return None
    outcomes = np.flatnonzero(outcome_group >= 0)
    row_group, row_value, row = pairs(outcome_group[outcomes], outcome_value[outcomes])
    mass = sums(problem.marginal.low[outcomes], row, len(row_group))
    chance = Ratios(mass, sums(mass, row_group, int(group.max()) + 1)[row_group])
    return Bounds(row_group, row_value, chance, chance)


class KnownMarginalEngine(Engine):
    closed_form = chooses_by_outcome = True

    def __init__(self, problem: Problem) -> None:
        self.block = problem.reports.cell_outcome
        self.cost = closed_form_cost(problem.reports.cells)
        self._problem, self._choices = problem, choices_by_outcome(problem)
        self._cell_weight = problem.marginal.low[self.block]

    @property
    def possible(self) -> Mask:
        return self._choices.possible

    def maximize(self, gains: Exact) -> Ratios:
        mass = times(self._cell_weight, self._choices.best(gains))
        return Ratios(mass, self._choices.scale * self._problem.marginal.scale)

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> Bounds | None:
        """A value is least likely in a group if its outcomes send there what they must, and others all they may."""
        cells = np.flatnonzero(group >= 0)
        senders = self._choices.sending(cells, group[cells], asked)
        sender_value = common_values(value[cells], senders.of_option, len(senders.group))
        if sender_value is None:
            return None
        weight = self._problem.marginal.low[senders.block]
        row_group, row_value, row = pairs(senders.group, sender_value)
        must = sums(times(senders.least, weight), row, len(row_group))
        may = sums(times(senders.most, weight), row, len(row_group))
        groups = int(group.max()) + 1
        others_must = sums(must, row_group, groups)[row_group] - must
        others_may = sums(may, row_group, groups)[row_group] - may
        return Bounds.from_masses(row_group, row_value, (must, may), (others_must, others_may))


class MarginalRangesEngine(Engine):
    closed_form = True

    def __init__(self, problem: Problem) -> None:
        """Raises EmptyError if no marginal within the ranges lies on the outcomes that have a true message."""
        self._choices = choices_by_outcome(problem)
        self._outcome = problem.reports.cell_outcome
        self.block = np.zeros_like(self._outcome)
        self.cost = closed_form_cost(problem.reports.cells + problem.outcomes.size)
        self._low, self._scale = problem.marginal.low, problem.marginal.scale
        self._high = np.where(marks(self._outcome, problem.outcomes.size), problem.marginal.high, 0)
        self._all_low, self._all_high = total(self._low), total(self._high)
        if (self._low > self._high).any() or not self._all_low <= self._scale <= self._all_high:
            raise EmptyError

    def _least_mass(self, low: Exact, high: Exact) -> Exact:
        """Of sets of outcomes, from the sums of their ends: at least what the other outcomes cannot take."""
        return np.asarray(np.maximum(low, plus(high, self._scale - self._all_high)))

    def _most_mass(self, low: Exact, high: Exact) -> Exact:
        """Likewise, at most what the other outcomes can spare."""
        return np.asarray(np.minimum(high, plus(low, self._scale - self._all_low)))

    @cached_property
    def possible(self) -> Mask:
        return self._choices.possible & (self._most_mass(self._low, self._high) > 0)[self._outcome]

    def maximize(self, gains: Exact) -> Ratios:
        """Each outcome makes its own best choice, and the marginal favours the outcomes that then gain most."""
        chances, outcomes = self._choices.best(gains), len(self._low)
        outcome_gains = sums(times(gains, chances), self._outcome, outcomes)
        marginal = fill_greedily(np.zeros(outcomes, dtype=np.int64), outcome_gains, self._low, self._high, self._scale)
        return Ratios(times(marginal[self._outcome], chances), self._choices.scale * self._scale)

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> Bounds | None:
        """There is a closed form where each outcome must send a group's reports, cannot, or is wholly free to."""
        if asked is not None:
            return None
        cells = np.flatnonzero(group >= 0)
        senders = self._choices.sending(cells, group[cells])
        must, may = senders.least == self._choices.scale, senders.most == self._choices.scale
        sender_value = common_values(value[cells], senders.of_option, len(senders.group))
        if sender_value is None or (senders.least[~must] > 0).any() or (senders.most[~may] > 0).any():
            return None
        row_group, row_value, row = pairs(senders.group, sender_value)
        groups = int(group.max()) + 1

        def summed(ends: Exact, among: Mask) -> tuple[Exact, Exact]:
            """Over the senders with each row's value, and over the rest of its group."""
            own = sums(ends[senders.block[among]], row[among], len(row_group))
            return own, sums(own, row_group, groups)[row_group] - own

        own_least, others_least = map(self._least_mass, summed(self._low, must), summed(self._high, must))
        own_most, others_most = map(self._most_mass, summed(self._low, may), summed(self._high, may))
        return Bounds.from_masses(row_group, row_value, (own_least, own_most), (others_least, others_most))

    def most_even(self) -> Exact:
        """The marginal of greatest entropy, as weights over their sum: one level, cut to each outcome's range."""
        return fill_evenly(self._low, self._high, self._scale, np.zeros(len(self._low), dtype=np.int64)).num

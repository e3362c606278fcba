"""A known marginal, where each outcome chooses its message on its own."""

import numpy as np

from safeprob_cli.credal.engines.choices import BlockChoices, common_values
from safeprob_cli.credal.engines.protocol import Bounds, Engine
from safeprob_cli.limits.credal import closed_form_cost
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import pairs
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, sums, times


def choices_by_outcome(problem: Problem) -> BlockChoices:
    """The message selector without its ties: the blocks are the outcomes, and the options their cells."""
    selector = problem.message_selector
    return BlockChoices(
        problem.reports.cell_outcome, problem.outcomes.size, selector.low, selector.high, selector.scale
    )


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

"""Each action's expected loss under the reference: the figures behind the criterion `expected`."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.beliefs import belief
from safeprob_cli.commands.decide.listed import ListedActions, Prospects
from safeprob_cli.credal.rules.dominance import ActionLosses
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.numerics.ratios import Exact, Ratios, total

_NAIVE, _MARGINAL = 0, 1
"""The two updates that every problem begins with."""


class ReferenceLosses(NamedTuple):
    losses: ActionLosses
    exact: bool


def reference_losses(listed: ListedActions, report: int | None) -> ReferenceLosses | None:
    """Given a report, conditioned as `naive` does, or before any for None. None where the reference gives none."""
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

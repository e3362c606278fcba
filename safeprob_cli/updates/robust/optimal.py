"""The update whose worst expected loss is least (van Ommen, Koolen, Feenstra and Grünwald, 2016).

Solvers only propose. The certificate is computed here, from the predictions and the member that are returned.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_GAP
from safeprob_cli.model.problem import Task
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import float_shares
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Floats, Ratios
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.robust.entries import Strategies, TaskEntries
from safeprob_cli.updates.robust.proposals import proposals
from safeprob_cli.updates.robust.unsent import undominated
from safeprob_cli.updates.scoring import offsets, worst_case


class OptimalUpdate(NamedTuple):
    forecast: Forecast
    """One group a report. If it is exact, it is proved optimal."""
    value: Number
    """Its greatest expected loss."""
    duality_gap: Number
    """`value` less the least loss that any update achieves against `joint`."""
    joint: Ratios
    """The worst member, by cell, or a mixture of members where the judged cases are not convex.

    It meets the constraints exactly even where it is only nearly the worst.
    """
    may_be_dominated: bool = False
    """Whether the predictions for reports that `joint` never sends could not be shown to be undominated."""


def optimal_forecast(cases: JudgedCases, task: Task, loss: Loss) -> Forecast:
    """The optimal update's predictions, with the reports that it treats alike in one group."""
    found = optimal(cases, task, loss).forecast
    # Close predictions are equal already. Merging by rounded digits would change those that are not.
    return found._replace(exact=True).merged()._replace(exact=found.exact)


def optimal(cases: JudgedCases, task: Task, loss: Loss, offset: Mapping[int, float] | None = None) -> OptimalUpdate:
    """The best predictions of the task's value, in the worst case over these cases.

    `offset` adds a constant to the loss of each value. Raises UndecidedError without a certificate.
    """
    solver = cases.solver
    solver.remember(("task", id(task)), lambda: task)  # Kept alive, so that its id stays its own.
    key = ("optimal", cases.task, id(task), loss, tuple(sorted((offset or {}).items())))
    return solver.remember(key, lambda: _first_certified(TaskEntries(cases, task), loss, offset))


def _first_certified(entries: TaskEntries, loss: Loss, offset: Mapping[int, float] | None) -> OptimalUpdate:
    added = offsets(entries.value, offset)
    # What every member pays alike changes nobody's choice.
    added = np.zeros(entries.count) if entries.cases.marginal_known else added - added.min()
    gaps = []
    for proposal in proposals(entries, loss, added):
        announce("checking the worst case")
        found, gap = _evaluated(entries, proposal, loss, offset)
        if abs(gap) <= MAX_GAP:
            return _made_undominated(entries, proposal, found, loss, offset)
        gaps.append(gap)
    raise UndecidedError(f"the optimiser stopped at a duality gap of {min(gaps):.2g}, above {MAX_GAP:g}")


def _evaluated(
    entries: TaskEntries, proposal: Strategies, loss: Loss, offset: Mapping[int, float] | None
) -> tuple[OptimalUpdate, float]:
    """The proposal with its true worst case, and its duality gap in floats."""
    forecast = entries.forecast(proposal.chances, proposal.proved and entries.cases.exact)
    value = worst_case(entries.cases, forecast, entries.task, loss, offset)
    mass = entries.rough_masses(proposal.mass)
    gap = float(value) - _entropy(entries, mass, loss) - float(mass @ offsets(entries.value, offset))
    return OptimalUpdate(forecast, value, Fraction(0) if forecast.exact else max(gap, 0.0), proposal.mass), gap


def _entropy(entries: TaskEntries, mass: Floats, loss: Loss) -> float:
    """The least expected loss of a forecaster who knows the entries' masses."""
    truth = float_shares(entries.report, mass)
    if loss is Loss.LOG:
        return float(-mass[truth > 0] @ np.log(truth[truth > 0]))
    if loss is Loss.BRIER:
        return float(mass @ (1 - truth))
    return float(1 - entries.peaks(mass).sum())


def _made_undominated(
    entries: TaskEntries, proposal: Strategies, found: OptimalUpdate, loss: Loss, offset: Mapping[int, float] | None
) -> OptimalUpdate:
    """A certified update that no other dominates or, failing that, the one found, marked where it may be dominated."""
    unsent = _leaves_a_choice(entries, proposal, loss)
    if not unsent and loss is not Loss.ZERO_ONE:
        return found
    better = undominated(entries, proposal, loss)
    if better is proposal:
        return found
    if better is not None:
        improved, gap = _evaluated(entries, better, loss, offset)
        if abs(gap) <= MAX_GAP:
            return improved
    return found._replace(may_be_dominated=unsent)


def _leaves_a_choice(entries: TaskEntries, proposal: Strategies, loss: Loss) -> bool:
    """Whether a report that the worst member never sends may have a dominated prediction."""
    cases = entries.cases
    if cases.spreads_counts:  # Every member sends the same reports.
        return False
    # A little mass, sent or asked at will, can make any prediction true, and then a proper score prefers no other.
    sends_at_will = cases.chooses_by_outcome and cases.problem.message_selector.unknown
    if cases.unconstrained or (sends_at_will and loss is not Loss.ZERO_ONE):
        return False
    return not entries.sent(proposal.mass).all()

"""What a counterexample shows: where the error comes from, and what it costs in a bet."""

from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.model.problem import Conditioning, Pretence
from safeprob_cli.numerics.indexing import find_pairs, first_of, marks
from safeprob_cli.numerics.ratios import Exact, Ratios, times
from safeprob_cli.updates.safety import Assessment


class Cause(StrEnum):
    UPDATE = "update"
    MARGINAL = "marginal"
    MESSAGE_SELECTOR = "message_selector"
    TASK_SELECTOR = "task_selector"


class Step(NamedTuple):
    """The chance of the counterexample's value once this cause, too, is put right."""

    cause: Cause
    chance: Fraction


class Bet(NamedTuple):
    """A ticket that pays 1 on the counterexample's value, traded when its reports come and the task is asked."""

    buys: bool
    """Whether the update buys it, or sells it."""
    price: Fraction
    loss: Fraction
    """The update's expected loss on one ticket."""
    placed: Fraction
    """The chance that a round has a bet."""


def find_bet(solver: ProblemSolver, result: Assessment) -> Bet | None:
    found, forecast = result.counterexample, result.forecast
    if found is None or forecast is None or found.predicted is None:
        return None
    sent = forecast.group[solver.problem.reports.cell_report] == found.group
    placed = found.member.asked(solver.credal.key(result.task)).dot(times(sent, 1))
    return Bet(found.predicted > found.actual, found.predicted, abs(found.predicted - found.actual), placed)


def find_steps(solver: ProblemSolver, result: Assessment) -> list[Step]:
    """From the prediction to the truth under the counterexample, one cause at a time. Idle steps are left out."""
    found, forecast, reports = result.counterexample, result.forecast, solver.problem.reports
    if found is None or forecast is None or found.predicted is None:
        return []
    rule, mass, size = result.update.rule, found.member.mass, solver.problem.outcomes.size
    sent, hit = forecast.group[reports.cell_report] == found.group, solver.values(result.task) == found.value

    def chance(weights: Ratios, factor: Exact) -> Fraction | None:
        whole = weights.dot(factor)
        return weights.dot(times(factor, hit)) / whole if whole else None

    if isinstance(rule, Pretence):
        formula = times(rule.chance, sent)
    else:  # Each outcome of the group counts once.
        cells = np.flatnonzero(sent)
        once = np.append(cells, len(sent))[first_of(reports.cell_outcome[cells], size)]
        formula = times(marks(once, len(sent) + 1)[:-1], 1)
    chances = {
        Cause.MARGINAL: chance(mass.sums(reports.cell_outcome, size)[reports.cell_outcome], formula),
        Cause.MESSAGE_SELECTOR: chance(mass, times(sent, 1)),
        Cause.TASK_SELECTOR: found.actual,
    }
    if not isinstance(rule, Conditioning | Pretence):
        reference = Ratios(solver.family.reference.weights[reports.cell_outcome])
        chances = {Cause.UPDATE: chance(reference, formula)} | chances
    steps, last = [], found.predicted
    for cause, now in chances.items():
        if now is not None and abs(now - last) > (0 if result.exact else SLACK / 4):
            steps.append(Step(cause, now))
            last = now
    return steps


def find_blame(result: Assessment, steps: list[Step], messages_ignorable: bool | None) -> list[Cause]:
    """The causes whose steps lead away from the prediction and toward the truth, the largest first."""
    found, table = result.counterexample, result.comparison
    if found is None or table is None:
        return []
    row = find_pairs(table.group, table.value, np.array([found.group]), np.array([found.value])).item(0)
    truth_is_known = table.lower.at(row) == table.upper.at(row)
    if found.predicted is None or (truth_is_known and not isinstance(result.update.rule, Conditioning)):
        return [Cause.UPDATE]
    moved = dict.fromkeys(Cause, Fraction(0))
    for (cause, chance), last in zip(steps, [found.predicted, *(step.chance for step in steps)], strict=False):
        # Where the selector is ignorable, it is the update that handles the reports wrongly.
        guilty = Cause.UPDATE if cause is Cause.MESSAGE_SELECTOR and messages_ignorable else cause
        moved[guilty] += (chance - last) / (found.actual - found.predicted)
    return sorted((cause for cause in Cause if moved[cause] > 0), key=lambda cause: -moved[cause])

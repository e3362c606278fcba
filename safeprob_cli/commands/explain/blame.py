"""What a counterexample shows: where the error comes from, and what it costs in a bet."""

from fractions import Fraction

import numpy as np

from safeprob_cli.commands.explain.result import BlameStep, Cause, LosingBet
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.model.problem import ANY_TASK, Conditioning, Pretence
from safeprob_cli.numerics.indexing import distinct, find_pairs
from safeprob_cli.numerics.ratios import Indices, Ratios, indicator
from safeprob_cli.updates.safety import Assessment


def find_bet(solver: ProblemSolver, result: Assessment) -> LosingBet | None:
    found, forecast = result.counterexample, result.forecast
    if found is None or forecast is None or found.predicted is None:
        return None
    sent = forecast.group[solver.problem.reports.cell_report] == found.group
    key = solver.credal.key(result.task)
    return LosingBet(
        buys=found.predicted > found.actual,
        price=found.predicted,
        loss=abs(found.predicted - found.actual),
        placed=found.member.asked(key).dot(indicator(sent)),
        only_if_asked=key != ANY_TASK,
    )


def find_steps(solver: ProblemSolver, result: Assessment) -> list[BlameStep]:
    """From the prediction to the truth under the counterexample, one cause at a time. Idle steps are left out."""
    found, forecast, reports = result.counterexample, result.forecast, solver.problem.reports
    if found is None or forecast is None or found.predicted is None:
        return []
    rule, mass, size = result.update.rule, found.member.mass, solver.problem.outcomes.size
    task, given = solver.problem.tasks[result.task], forecast.group == found.group
    sent, first = given[reports.cell_report], np.flatnonzero(given)[:1]
    if isinstance(rule, Pretence):
        outcome, report, factor = reports.cell_outcome[sent], reports.cell_report[sent], rule.chance[sent]
    else:  # Each outcome of which a report of the group is true counts once.
        joined = rule.group == rule.group[first] if isinstance(rule, Conditioning) else given
        outcome, _ = distinct(reports.cell_outcome[joined[reports.cell_report] & reports.true])
        report, factor = first, np.ones_like(outcome)

    def chance(weights: Ratios, values: Indices) -> Fraction | None:
        whole = weights.total()
        return weights.dot(indicator(values == found.value)) / whole if whole else None

    def by_formula(marginal: Ratios) -> Fraction | None:
        return chance(marginal[outcome] * factor, task.at(outcome, report))

    chances = {
        Cause.MARGINAL: by_formula(mass.sums(reports.cell_outcome, size)),
        Cause.MESSAGE_SELECTOR: chance(mass[sent], solver.values(result.task)[sent]),
        Cause.TASK_SELECTOR: found.actual,
    }
    if not isinstance(rule, Conditioning | Pretence):
        chances = {Cause.UPDATE: by_formula(Ratios(solver.family.reference.weights))} | chances
    steps, last = [], found.predicted
    for cause, now in chances.items():
        if now is not None and abs(now - last) > (0 if result.exact else SLACK / 4):
            steps.append(BlameStep(cause, now))
            last = now
    return steps


def find_blame(result: Assessment, steps: list[BlameStep], messages_ignorable: bool | None) -> list[Cause]:
    """The causes whose steps lead away from the prediction and toward the truth, the largest first."""
    found, table = result.counterexample, result.comparison
    if found is None or table is None:
        return []
    row = find_pairs(table.group, table.value, np.array([found.group]), np.array([found.value])).item(0)
    truth_is_known = table.lower.at(row) == table.upper.at(row)
    if found.predicted is None or (truth_is_known and not isinstance(result.update.rule, Conditioning)):
        return [Cause.UPDATE]
    moved = dict.fromkeys(Cause, Fraction(0))
    last = found.predicted
    for cause, chance in steps:
        # Where the selector is ignorable, it is the update that handles the reports wrongly.
        guilty = Cause.UPDATE if cause is Cause.MESSAGE_SELECTOR and messages_ignorable else cause
        moved[guilty] += (chance - last) / (found.actual - found.predicted)
        last = chance
    return sorted((cause for cause in Cause if moved[cause] > 0), key=lambda cause: -moved[cause])

"""Whether an update is right for a task under every member, computed from the definition."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import cite
from safeprob_cli.model.problem import Conditioning, Lookup, Pretence, Update
from safeprob_cli.model.verdicts import Level, Verdict, badness
from safeprob_cli.updates.comparison import Comparison, Worst, compare
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.levels import Levels, hierarchy
from safeprob_cli.updates.predictions import forecast as forecast_of


class Counterexample(NamedTuple):
    group: int
    value: int
    predicted: Fraction | None
    """None where the update has no prediction."""
    actual: Fraction
    member: Member


class Assessment(NamedTuple):
    update: Update
    task: int
    verdict: Verdict
    levels: Levels
    gap: Fraction | None = None
    """None where the verdict is undecided, or a report that can occur has no prediction."""
    exact: bool = True
    reason: str | None = None
    forecast: Forecast | None = None
    comparison: Comparison | None = None
    counterexample: Counterexample | None = None

    @property
    def key(self) -> tuple[str, int]:
        return self.update.name, self.task

    @property
    def badness(self) -> tuple[int, float]:
        return badness(self.verdict, self.gap)

    @property
    def never_asked(self) -> bool:
        return self.comparison is not None and not len(self.comparison.group)


def assess(solver: ProblemSolver, update: Update, task: int) -> Assessment:
    try:
        return _assess(solver, update, task)
    except UndecidedError as error:
        levels = Levels(dict.fromkeys(Level), dict.fromkeys(Level, str(error)))
        return Assessment(update, task, Verdict.UNDECIDED, levels, exact=False, reason=str(error))


def _assess(solver: ProblemSolver, update: Update, task: int) -> Assessment:
    forecast = forecast_of(solver, update, solver.problem.tasks[task])
    table = compare(forecast, solver.bounds(task, forecast.group))
    exact, silent = forecast.exact and solver.credal.exact, ~forecast.predicts[table.group]
    if silent.any():
        row = int(silent.argmax())
        found = _counterexample(solver, task, forecast, table, Worst(Fraction(0), row, 1))._replace(predicted=None)
        levels = hierarchy(solver, task, forecast, table, None, False)
        reason = _why_silent(solver, update, forecast, found)
        return Assessment(update, task, Verdict.UNSAFE, levels, None, exact, reason, forecast, table, found)
    worst = table.worst()
    gap = Fraction(0) if worst is None else worst.gap
    safe = solver.tolerates(gap, exact)
    levels = hierarchy(solver, task, forecast, table, worst, safe)
    result = Assessment(update, task, Verdict.UNSAFE, levels, gap, exact, None, forecast, table)
    if safe is None:
        reason = f"the gap is within {float(SLACK):g} of the tolerance, and rests on an optimiser's rounding"
        return result._replace(verdict=Verdict.UNDECIDED, reason=reason)
    if not safe and worst is not None:
        return result._replace(counterexample=_counterexample(solver, task, forecast, table, worst))
    verdict = Verdict.VALID if levels.holds[Level.VALID] else Verdict.SAFE
    return result._replace(verdict=verdict, reason="this task is never asked" if worst is None else None)


def _counterexample(
    solver: ProblemSolver, task: int, forecast: Forecast, table: Comparison, worst: Worst
) -> Counterexample:
    group, value = table.group.item(worst.row), table.value.item(worst.row)
    found = solver.credal.witness(task, forecast.group == group, solver.values(task) == value, worst.sign)
    return Counterexample(group, value, table.predicted.at(worst.row), found.value, found.member)


def _why_silent(solver: ProblemSolver, update: Update, forecast: Forecast, found: Counterexample) -> str:
    reports = solver.problem.reports
    sent = (found.member.mass.num > 0) & (forecast.group[reports.cell_report] == found.group)
    cause = {
        Lookup: "the table leaves it out",
        Pretence: "under the pretended selector it has probability 0",
        Conditioning: "the reference marginal gives its outcomes probability 0",
    }.get(type(update.rule), "it was not foreseen")
    report = reports.labels[int(reports.cell_report[np.argmax(sent)])]
    return f"there is no prediction for {cite(report)}, which can occur: {cause}"

"""Whether an update is right for a task under every member: Definition 2 of Grünwald (2013)."""

import contextlib
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.credal_set import Extreme, OutOfReachError
from safeprob_cli.credal.engines.protocol import Bounds, Member
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import cite
from safeprob_cli.limits.credal import MAX_WORK
from safeprob_cli.limits.updates import MAX_PROBES
from safeprob_cli.model.problem import Conditioning, Finest, Lookup, Pretence, Update
from safeprob_cli.model.verdicts import Level, Verdict, badness
from safeprob_cli.numerics.indexing import marks, pairs, scattered, shares
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, indicator
from safeprob_cli.updates.averages import ForecastErrors
from safeprob_cli.updates.forecast import Forecast, ForecastBounds, compare
from safeprob_cli.updates.levels import Levels, every_level, judge_levels
from safeprob_cli.updates.predictions import forecast as forecast_of
from safeprob_cli.updates.sampling import BY_CHANCE, SampledErrors

_WHY_NO_PREDICTION = {
    Lookup: "the table leaves it out",
    Pretence: "under the pretended selector it has probability 0",
    Conditioning: "the reference marginal gives its outcomes probability 0",
}
_NO_GROUPING = "no grouping of the reports is safe under this tolerance, so it takes them all together"
_ONE_ROW = "one counterexample settles it, but bounding every group would take too long, so the gap may be greater"


class WrongPrediction(NamedTuple):
    """A member under which, given a group of reports, a value's chance is not the predicted one."""

    group: int
    value: int
    predicted: Fraction | None
    """None where the update has no prediction."""
    actual: Fraction
    member: Member


class Assessment(NamedTuple):
    """One update, judged for the task with this index."""

    update: Update
    task: int
    verdict: Verdict
    levels: Levels
    gap: Fraction | None = None
    """None where a limit was reached, or a report that can occur has no prediction."""
    exact: bool = True
    reason: str | None = None
    forecast: Forecast | None = None
    comparison: ForecastBounds | None = None
    counterexample: WrongPrediction | None = None

    @property
    def key(self) -> tuple[str, int]:
        return self.update.name, self.task

    @property
    def badness(self) -> tuple[int, float]:
        return badness(self.verdict, self.gap)

    @property
    def never_asked(self) -> bool:
        return self.comparison is not None and not len(self.comparison.group)

    @property
    def gap_is_lower_bound(self) -> bool:
        return self.gap is not None and self.comparison is not None and not self.comparison.complete


def assess(solver: ProblemSolver, update: Update, task: int) -> Assessment:
    """The verdict, levels and counterexample, worked out once. Reaching a limit gives `undecided`."""
    try:
        key = ("assessment", update.name, task)
        return solver.remember(key, lambda: _with_sampling_error(solver, _assess(solver, update, task)))
    except UndecidedError as error:
        levels = Levels(dict.fromkeys(Level), dict.fromkeys(Level, str(error)))
        return Assessment(update, task, Verdict.UNDECIDED, levels, exact=False, reason=str(error))


def _assess(solver: ProblemSolver, update: Update, task: int) -> Assessment:
    forecast = forecast_of(solver, update, solver.problem.tasks[task])
    table, errors = _compare_with_truth(solver, task, forecast), ForecastErrors(solver, task, forecast)
    unsafe = Assessment(
        update, task, Verdict.UNSAFE, every_level(errors, False), None, errors.exact, None, forecast, table
    )
    unpredicted = ~forecast.predicts[table.group]
    if unpredicted.any():
        example = _attain(solver, task, forecast, table, int(unpredicted.argmax()), sign=1)._replace(predicted=None)
        return unsafe._replace(reason=_why_no_prediction(solver, update, forecast, example), counterexample=example)
    worst = table.worst()
    if worst is None:
        levels = every_level(errors, True)
        return unsafe._replace(verdict=Verdict.VALID, levels=levels, gap=Fraction(0), reason="this task is never asked")
    safe = solver.tolerates(worst.gap, errors.exact)
    found = unsafe._replace(levels=judge_levels(errors, table, worst, safe), gap=worst.gap)
    if safe is None:
        reason = f"the gap is within {float(SLACK):g} of the tolerance, and rests on an optimiser's rounding"
        return found._replace(verdict=Verdict.UNDECIDED, reason=reason)
    if safe:
        return found._replace(verdict=Verdict.VALID if found.levels.holds[Level.VALID] else Verdict.SAFE)
    example = _attain(solver, task, forecast, table, worst.row, worst.sign)
    cause = _NO_GROUPING if isinstance(update.rule, Finest) else None
    return found._replace(counterexample=example, reason=cause if table.complete else _ONE_ROW)


def _with_sampling_error(solver: ProblemSolver, found: Assessment) -> Assessment:
    """Under `confidence`, an update stays unsafe only if it misses the tolerance by more than chance could."""
    example, forecast, table = found.counterexample, found.forecast, found.comparison
    if solver.problem.sampled is None or forecast is None or table is None or found.verdict is Verdict.UNDECIDED:
        return found
    errors, verdict = SampledErrors(ForecastErrors(solver, found.task, forecast), found.update), found.verdict
    if example is None:
        verdict = Verdict.SAFE if errors.is_safe() else Verdict.UNPROVEN
    elif found.gap is not None:
        row = errors.of_row(forecast.group, example.group, example.value)
        if found.gap - errors.limits(row, len(table.group)).margin <= solver.problem.tolerance:
            verdict = Verdict.UNPROVEN
    levels = found.levels._replace(holds=errors.levels(found.levels.holds, verdict is Verdict.SAFE))
    if verdict is Verdict.UNPROVEN:
        return found._replace(verdict=verdict, levels=levels, reason=BY_CHANCE, counterexample=None)
    return found._replace(verdict=Verdict.VALID if levels.holds[Level.VALID] else verdict, levels=levels)


def _compare_with_truth(solver: ProblemSolver, task: int, forecast: Forecast) -> ForecastBounds:
    """Every row if that is within reach; else one row that proves the forecast unsafe, if one turns up."""
    with contextlib.suppress(OutOfReachError, UndecidedError):
        return compare(forecast, solver.bounds(task, forecast.group, MAX_WORK))
    row = find_wrong_row(solver, task, forecast)
    # Without a counterexample only the bounds can tell. If they reached a limit above, that is raised again at once.
    return compare(forecast, solver.bounds(task, forecast.group)) if row is None else row


def _attain(
    solver: ProblemSolver, task: int, forecast: Forecast, table: ForecastBounds, row: int, sign: int
) -> WrongPrediction:
    """The row's upper bound if `sign` is 1, and its lower bound if it is -1."""
    group, value = table.group.item(row), table.value.item(row)
    extreme = attained_bound(solver, task, forecast, group, value, sign)
    return WrongPrediction(group, value, table.predicted.at(row), extreme.value, extreme.member)


def _why_no_prediction(solver: ProblemSolver, update: Update, forecast: Forecast, example: WrongPrediction) -> str:
    reports = solver.problem.reports
    sent = (example.member.mass.num > 0) & (forecast.group[reports.cell_report] == example.group)
    report = reports.labels[int(reports.cell_report[np.argmax(sent)])]
    cause = _WHY_NO_PREDICTION.get(type(update.rule), "it was not foreseen")
    return f"there is no prediction for {cite(report)}, which can occur: {cause}"


def compare_with_member(forecast: Forecast, cell_group: Indices, cell_value: Indices, mass: Ratios) -> ForecastBounds:
    """The predictions beside the true chances under one member, which are both the lower and the upper bounds."""
    cells = np.flatnonzero(mass.num)
    row_group, row_value, row = pairs(cell_group[cells], cell_value[cells])
    true = shares(mass[cells].sums(row, len(row_group)), row_group)[1]
    return compare(forecast, Bounds(row_group, row_value, true, true))


def find_wrong_row(solver: ProblemSolver, task: int, forecast: Forecast) -> ForecastBounds | None:
    """One row that proves the forecast unsafe, with its exact bounds. None proves nothing.

    It serves where the bounds of every group and value would take too long.
    It is a row without a prediction if one can occur, or else the worst under an arbitrary vertex.
    """
    credal, key = solver.credal, solver.credal.key(task)
    cell_group, cell_value = forecast.group[solver.problem.reports.cell_report], solver.values(task)
    unpredicted = ~forecast.predicts[cell_group]
    if unpredicted.any():
        sent = unpredicted & (credal.maximize({key: indicator(unpredicted)}).asked(key).num > 0)
        if sent.any():
            cell = sent.argmax()
            seen = marks(cell_group[sent], forecast.groups)
            return _bounded_row(solver, task, forecast, cell_group.item(cell), cell_value.item(cell), seen)
    for gains in scattered(MAX_PROBES * len(cell_group), 2).reshape(MAX_PROBES, -1):
        table = compare_with_member(forecast, cell_group, cell_value, credal.maximize({key: gains}).asked(key))
        worst = table.worst()
        if worst is not None and solver.tolerates(worst.gap, forecast.exact and credal.exact) is False:
            seen = marks(table.group, forecast.groups)
            return _bounded_row(solver, task, forecast, table.group.item(worst.row), table.value.item(worst.row), seen)
    return None


def attained_bound(solver: ProblemSolver, task: int, forecast: Forecast, group: int, value: int, sign: int) -> Extreme:
    """A value's greatest (`sign` 1) or least (-1) chance given a group, with a member that attains it."""
    reports, hit = forecast.group == group, solver.values(task) == value
    key = ("attained bound", task, reports.tobytes(), value, sign)
    return solver.remember(key, lambda: solver.credal.witness(task, reports, hit, sign))


def _bounded_row(
    solver: ProblemSolver, task: int, forecast: Forecast, group: int, value: int, seen: Mask
) -> ForecastBounds:
    lower = Ratios.of([attained_bound(solver, task, forecast, group, value, -1).value])
    upper = Ratios.of([attained_bound(solver, task, forecast, group, value, 1).value])
    groups, values = np.array([group]), np.array([value])
    return ForecastBounds(groups, values, forecast.at(groups, values), lower, upper, seen)

"""From an assessment, which holds indices and members, to a plain result."""

import numpy as np

from safeprob_cli.commands.check.updates.result import (
    PredictionTable,
    StratumCounterexample,
    UpdateCounterexample,
    UpdateResult,
    WithinResult,
)
from safeprob_cli.credal.rules.judged_cases import cases_of
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.problem import ANY_TASK, Finest, gated_tasks
from safeprob_cli.model.verdicts import Expectation, Level, Verdict, meets
from safeprob_cli.updates.finest.search import finest_grouping
from safeprob_cli.updates.forecast import Forecast, ForecastBounds
from safeprob_cli.updates.gates import within_check
from safeprob_cli.updates.mechanisms import describe_counterexample, joint_table
from safeprob_cli.updates.safety import Assessment


def label_assessment(solver: ProblemSolver, found: Assessment, detail: Detail, *, describe: bool) -> UpdateResult:
    """`describe` asks for the counterexample's mechanism, which takes a pass over all cells."""
    return UpdateResult(
        update=found.update.name,
        task=solver.problem.tasks[found.task].name,
        verdict=found.verdict,
        gap=found.gap,
        gap_is_lower_bound=found.gap_is_lower_bound,
        exact=found.exact,
        reason=found.reason,
        never_asked=found.never_asked,
        levels=found.levels.holds,
        undecided_levels=found.levels.undecided,
        within=tuple(label_within(solver, gate, found, detail) for gate in _within_gates(solver, found)),
        table=prediction_table(solver, found.task, found.forecast, found.comparison),
        counterexample=_counterexample(solver, found, detail, describe),
        proved_best=_proved_best(solver, found),
    )


def _proved_best(solver: ProblemSolver, found: Assessment) -> bool | None:
    if not isinstance(found.update.rule, Finest) or not meets(found.verdict, Verdict.SAFE):
        return None
    task = solver.problem.tasks[found.task]
    return finest_grouping(cases_of(solver, task), task).proved


def prediction_table(
    solver: ProblemSolver, task: int, forecast: Forecast | None, rows: ForecastBounds | None
) -> PredictionTable | None:
    if forecast is None or rows is None:
        return None
    has_prediction = forecast.predicts[rows.group]
    return PredictionTable(
        reports=solver.problem.reports.labels,
        report_group=forecast.group,
        values=solver.problem.tasks[task].values,
        group=rows.group,
        value=rows.value,
        has_prediction=has_prediction,
        predicted=rows.predicted,
        lower=rows.lower,
        upper=rows.upper,
        gap=np.where(has_prediction, rows.gaps().round(15), 2),
        tolerance=solver.problem.tolerance,
        predictions_exact=forecast.exact,
        bounds_exact=solver.credal.exact,
    )


def _counterexample(
    solver: ProblemSolver, found: Assessment, detail: Detail, describe: bool
) -> UpdateCounterexample | None:
    problem, credal, example = solver.problem, solver.credal, found.counterexample
    if example is None or found.forecast is None:
        return None
    given = found.forecast.group == example.group
    mechanism = None
    if describe:
        mechanism = describe_counterexample(solver, found.task, example.member, given, example.value)
    return UpdateCounterexample(
        report_labels=problem.reports.labels,
        reports=np.flatnonzero(given),
        asked=None if credal.key(found.task) == ANY_TASK else problem.tasks[found.task].name,
        value=problem.tasks[found.task].values.name(example.value),
        predicted=example.predicted,
        actual=example.actual,
        predicted_exact=found.forecast.exact,
        actual_exact=credal.exact,
        mechanism=mechanism,
        joint=None if detail.brief else joint_table(problem, example.member, credal.exact),
    )


def _within_gates(solver: ProblemSolver, found: Assessment) -> list[Expectation]:
    problem = solver.problem
    gates = [gate for gate in problem.expectations if gate.within is not None and gate.subject == found.update.name]
    return [gate for gate in gates if found.task in gated_tasks(gate, found.update, problem.tasks)]


def label_within(solver: ProblemSolver, gate: Expectation, found: Assessment, detail: Detail) -> WithinResult:
    """What a gate with `within` finds for one task."""
    assert gate.within is not None
    problem, credal = solver.problem, solver.credal
    holds, reason, error = within_check(solver, gate, found)
    example = None
    if error is not None:
        example = StratumCounterexample(
            given=gate.within.assignment(error.stratum),
            value=None if error.value is None else problem.tasks[found.task].values.name(error.value),
            predicted=error.predicted,
            actual=error.actual,
            joint=None if detail.brief else joint_table(problem, error.member, credal.exact),
        )
    names = tuple(variable.name for variable in gate.within.variables)
    return WithinResult(Level(gate.expected), names, holds, reason, example)

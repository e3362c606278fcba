"""Judging every update for every task, and the gates on them."""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.commands.check.updates.result import (
    CheckedUpdates,
    PredictionTable,
    SafeCoarsening,
    UpdateCounterexample,
    UpdateGate,
    UpdateResult,
)
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import Faults, refuse
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.problem import Problem, gated_tasks
from safeprob_cli.model.verdicts import Expectation, Level, Verdict, meets, worst
from safeprob_cli.updates.mechanisms import describe_mechanism, joint_table
from safeprob_cli.updates.repair import find_repair
from safeprob_cli.updates.safety import Assessment, assess


def check_updates(solver: ProblemSolver, detail: Detail, progress: Progress, *, only_gated: bool) -> CheckedUpdates:
    """With `only_gated`, an update gets a section of the page only if a gate names it."""
    problem = solver.problem
    found = []
    for update in problem.updates:
        for task in filter(update.covers, range(len(problem.tasks))):
            progress(f"{update.name}, {problem.tasks[task].name}")
            found.append(assess(solver, update, task))
    gates = _judge_gates(problem, found)
    if detail.brief:
        featured = []
    elif detail.everything:
        featured = found
    else:
        featured = _worth_a_section(problem, found, [gate for gate, _ in gates], only_gated)
    told = {own.key for own in featured} | {culprit.key for _, culprit in gates if culprit is not None}
    results = {own.key: label_assessment(solver, own, detail, describe=own.key in told) for own in found}
    return CheckedUpdates(
        tasks=tuple(task.name for task in problem.tasks),
        verdicts={
            update.name: worst(own.verdict for own in found if own.update is update) for update in problem.updates
        },
        results=tuple(results.values()),
        featured=tuple(results[own.key] for own in featured),
        update_gates=tuple(UpdateGate(gate, culprit and results[culprit.key]) for gate, culprit in gates),
        repair=_safe_coarsening(solver, found),
        marginal_known=problem.marginal.known,
    )


def label_assessment(solver: ProblemSolver, found: Assessment, detail: Detail, *, describe: bool) -> UpdateResult:
    """`describe` asks for the counterexample's mechanism, which takes a pass over all cells."""
    return UpdateResult(
        update=found.update.name,
        task=solver.problem.tasks[found.task].name,
        verdict=found.verdict,
        gap=found.gap,
        exact=found.exact,
        reason=found.reason,
        never_asked=found.never_asked,
        levels=found.levels.holds,
        undecided_levels=found.levels.undecided,
        table=_prediction_table(solver, found),
        counterexample=_counterexample(solver, found, detail, describe),
    )


def _prediction_table(solver: ProblemSolver, found: Assessment) -> PredictionTable | None:
    forecast, rows = found.forecast, found.comparison
    if forecast is None or rows is None:
        return None
    has_prediction = forecast.predicts[rows.group]
    return PredictionTable(
        reports=solver.problem.reports.labels,
        report_group=forecast.group,
        values=solver.problem.tasks[found.task].values,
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
        mechanism = describe_mechanism(problem, example.member, given, credal.exact, credal.key(found.task))
    return UpdateCounterexample(
        report_labels=problem.reports.labels,
        reports=np.flatnonzero(given),
        value=problem.tasks[found.task].values.name(example.value),
        predicted=example.predicted,
        actual=example.actual,
        predicted_exact=found.forecast.exact,
        actual_exact=credal.exact,
        mechanism=mechanism,
        joint=None if detail.brief else joint_table(problem, example.member, credal.exact),
    )


def _safe_coarsening(solver: ProblemSolver, found: Sequence[Assessment]) -> SafeCoarsening | None:
    repair = find_repair(solver, found)
    if repair is None:
        return None
    tasks = tuple(solver.problem.tasks[task].name for task in repair.tasks)
    return SafeCoarsening(solver.problem.reports, repair.group, tasks)


def _judge_gates(problem: Problem, found: Sequence[Assessment]) -> list[tuple[Gate, Assessment | None]]:
    """Each gate, with the assessment that is most to blame if it did not pass."""
    faults, gates = Faults(), []
    for expectation in problem.expectations:
        with faults.catch():
            gates.append(_judge_gate(problem, expectation, found))
    faults.settle()
    return gates


def _judge_gate(
    problem: Problem, expectation: Expectation, found: Sequence[Assessment]
) -> tuple[Gate, Assessment | None]:
    name, task, expected, path = expectation
    covered = [own for own in found if own.update.name == name]
    tasks = gated_tasks(expectation, covered[0].update, problem.tasks)
    covered = [own for own in covered if own.task in tasks]
    if all(own.never_asked for own in covered):
        raise refuse("this gate would test nothing: the task selector never asks its task", path, on_key=True)
    verdict = worst(own.verdict for own in covered)
    if expected in (Verdict.SAFE, Verdict.UNSAFE):
        word, passed = str(verdict), meets(verdict, Verdict(expected))
        suspects = [own for own in covered if own.verdict is verdict]
    else:
        level = Level(expected)
        passed = _all_hold([own.levels.holds[level] for own in covered])
        failed = verdict if level is Level.VALID else f"not {level}"
        word = str({True: level, False: failed, None: Verdict.UNDECIDED}[passed])
        suspects = [own for own in covered if own.levels.holds[level] is passed]
    gate = Gate("update", name, str(expected), word, passed, path, {} if task is None else {"task": task})
    return gate, None if passed else max(suspects, key=lambda own: own.badness[1])


def _all_hold(answers: Sequence[bool | None]) -> bool | None:
    if False in answers:
        return False
    return None if None in answers else True


def _worth_a_section(
    problem: Problem, found: Sequence[Assessment], gates: Sequence[Gate], only_gated: bool
) -> list[Assessment]:
    """For each update that is not safe, one task: that of a failed gate, or of any gate, or else the worst."""
    chosen = []
    for update in problem.updates:
        own_gates = [gate for gate in gates if gate.name == update.name]
        urgency = {gate.scope.get("task"): 1 if gate.passed else 2 for gate in own_gates}
        faulty = [own for own in found if own.update is update and not meets(own.verdict, Verdict.SAFE)]
        if faulty and (own_gates or not only_gated):
            chosen.append(max(faulty, key=lambda own: (urgency.get(problem.tasks[own.task].name, 0), own.badness)))
    if len(problem.reports.labels) == 1 and [own.update.name for own in chosen[:2]] == ["naive", "marginal"]:
        del chosen[0 if any(gate.name == "marginal" for gate in gates) else 1]  # They are the same update.
    return chosen

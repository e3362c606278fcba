"""Judging every update for every task and the gates on them, and finding the sharpest safe predictions."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.check.updates.labelling import label_assessment, label_within, prediction_table
from safeprob_cli.commands.check.updates.result import (
    CheckedUpdates,
    SafeAnswer,
    SafeCoarsening,
    UpdateGate,
    UpdateResult,
)
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import Faults, UndecidedError, refuse
from safeprob_cli.limits.updates import MAX_ANSWERED_TASKS
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.problem import Problem
from safeprob_cli.model.verdicts import Expectation, Gate, Verdict, meets, worst
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.progress import announce
from safeprob_cli.updates.finest.offer import make_offer
from safeprob_cli.updates.gates import covered_assessments, judge_gate
from safeprob_cli.updates.repair import find_repair
from safeprob_cli.updates.safety import Assessment, assess

_ROUNDING = 1e-9
"""A gap up to this is no reason to say that a prediction is not the true chance."""


class _JudgedGate(NamedTuple):
    gate: Gate
    expectation: Expectation
    culprit: Assessment | None
    """If the gate did not pass, the worst of those that are the cause."""


def check_updates(solver: ProblemSolver, detail: Detail, *, only_gated: bool) -> CheckedUpdates:
    """With `only_gated`, an update gets a section of the page only if a gate names it."""
    problem = solver.problem
    found = []
    for update in problem.updates:
        for task in filter(update.covers, range(len(problem.tasks))):
            announce(f"{update.name}, {problem.tasks[task].name}")
            found.append(assess(solver, update, task))
    judged = []
    with Faults() as faults:
        for expectation in problem.expectations:
            with faults.catch():
                judged.append(_judge(solver, expectation))
    if detail.brief:
        featured = []
    elif detail.everything:
        featured = found
    else:
        featured = _worth_a_section(problem, found, [own.gate for own in judged], only_gated)
    told = {own.key for own in featured} | {own.culprit.key for own in judged if own.culprit is not None}
    results = {own.key: label_assessment(solver, own, detail, describe=own.key in told) for own in found}
    repair, tasks = find_repair(solver, found), tuple(task.name for task in problem.tasks)
    offers = not (detail.brief or (only_gated and not judged) or problem.sampled)  # A search would fit the sample.
    best = _safe_answers(solver, found, detail) if offers else []
    return CheckedUpdates(
        tasks=tasks,
        verdicts={
            update.name: worst(own.verdict for own in found if own.update is update) for update in problem.updates
        },
        results=tuple(results.values()),
        featured=tuple(results[own.key] for own in featured),
        best_safe=tuple(best),
        update_gates=tuple(_update_gate(solver, own, results) for own in judged),
        repair=repair and SafeCoarsening(problem.reports, repair.group, tuple(tasks[task] for task in repair.tasks)),
        marginal_known=problem.marginal.known,
    )


def _judge(solver: ProblemSolver, expectation: Expectation) -> _JudgedGate:
    covered = covered_assessments(solver, expectation)
    if all(own.never_asked for own in covered):
        message = "this gate would test nothing: its task is never asked"
        raise refuse(message, expectation.path, on_key=True)
    passed, word, suspects = judge_gate(solver, expectation, covered)
    scope = {} if expectation.aspect is None else {"task": expectation.aspect}
    if expectation.within is not None:
        scope["within"] = ", ".join(variable.name for variable in expectation.within.variables)
    gate = Gate("update", expectation.subject, str(expectation.expected), word, passed, expectation.path, scope)
    return _JudgedGate(gate, expectation, max(suspects, key=lambda own: own.badness, default=None))


def _update_gate(
    solver: ProblemSolver, judged: _JudgedGate, results: Mapping[tuple[str, int], UpdateResult]
) -> UpdateGate:
    gate, expectation, culprit = judged
    if culprit is None:
        return UpdateGate(gate, None, None)
    within = None if expectation.within is None else label_within(solver, expectation, culprit, Detail(brief=True))
    return UpdateGate(gate, results[culprit.key], within)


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


def _safe_answers(solver: ProblemSolver, found: Sequence[Assessment], detail: Detail) -> list[SafeAnswer]:
    """`found` has every update's assessment for every task.

    Only a few tasks are answered unless all are asked for, and those for which naive conditioning is unsafe come first.
    """
    naive = [own for own in found if own.update.name == "naive" and not own.never_asked]
    if not detail.everything:
        naive = sorted(naive, key=lambda own: own.verdict is not Verdict.UNSAFE)[:MAX_ANSWERED_TASKS]
    answers = []
    for own in sorted(naive, key=lambda own: own.task):
        announce(f"the best safe update for {solver.problem.tasks[own.task].name}")
        with suppress(UndecidedError):
            answers.append(_safe_answer(solver, own, [other for other in found if other.task == own.task]))
    return answers


def _safe_answer(solver: ProblemSolver, naive: Assessment, assessed: list[Assessment]) -> SafeAnswer:
    task = solver.problem.tasks[naive.task]
    if naive.verdict is Verdict.VALID:
        table = prediction_table(solver, naive.task, naive.forecast, naive.comparison)
        is_tight = naive.gap is not None and naive.gap <= _ROUNDING
        return SafeAnswer(task.name, "naive", table, by_report=True, proved=is_tight)
    best, proved, marginal_loss, bargain = make_offer(solver, naive.task, assessed)
    answer = SafeAnswer(task.name, update=None, table=None, proved=proved, marginal_loss=marginal_loss, bargain=bargain)
    if best is None:
        return answer
    group = best.forecast.group
    by_report = bool((np.bincount(group)[marks(best.comparison.group, best.forecast.groups)] == 1).all())
    by_report |= any(own.update.name == best.name and own.verdict is Verdict.VALID for own in assessed)
    table = prediction_table(solver, naive.task, best.forecast, best.comparison)
    return answer._replace(update=best.name, table=table, by_report=by_report, loss=best.loss)

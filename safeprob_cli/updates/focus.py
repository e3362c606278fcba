"""Which update and task a command looks at, where the user leaves that open."""

from collections.abc import Sequence
from typing import NamedTuple

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Problem, Update, gated_tasks
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.updates.gates import judge_gate
from safeprob_cli.updates.safety import Assessment, assess


class FocusRequest(NamedTuple):
    """The updates and tasks that the options allow."""

    updates: Sequence[Update]
    tasks: Sequence[int]


def request(problem: Problem, update: str | None, task: str | None) -> FocusRequest:
    """From the names given to `--update` and `--task`. Raises InputError for one that is unknown."""
    updates = [problem.updates[i] for i in _named([u.name for u in problem.updates], "update", update)]
    tasks = _named([t.name for t in problem.tasks], "task", task)
    if not any(map(updates[0].covers, tasks)):
        covered = next(t.name for index, t in enumerate(problem.tasks) if updates[0].covers(index))
        message = f"the update {cite(updates[0].name)} is only for the task {cite(covered)}"
        raise InputError([Fault(message, file="--task")])
    return FocusRequest(updates, tasks)


def _named(names: list[str], kind: str, name: str | None) -> Sequence[int]:
    try:
        return range(len(names)) if name is None else [Labels(names).index(name, kind, ())]
    except InputError as error:
        raise InputError(fault._replace(file=f"--{kind}") for fault in error.faults) from None


def choose(solver: ProblemSolver, wanted: FocusRequest) -> tuple[Assessment, bool]:
    """The worst task of the first gate that fails, and True; else that of the first update, by default `naive`."""
    for gate in solver.problem.expectations:
        failing = _failing(solver, gate, wanted)
        if failing:
            return max(failing, key=_badness), True
    update = wanted.updates[0]
    results = (assess(solver, update, task) for task in wanted.tasks if update.covers(task))
    return max(results, key=_badness), False


def _failing(solver: ProblemSolver, gate: Expectation, wanted: FocusRequest) -> list[Assessment]:
    """Of the wanted updates and tasks, those that fail this gate."""
    update = next((update for update in wanted.updates if update.name == gate.subject), None)
    if update is None:
        return []
    tasks = gated_tasks(gate, update, solver.problem.tasks)
    chosen = [task for task in tasks if task in wanted.tasks]
    if not chosen:
        return []
    # That an update is unsafe is a matter of all the gate's tasks together.
    needed = tasks if gate.expected == Verdict.UNSAFE else chosen
    covered = [assess(solver, update, task) for task in needed]
    outcome = judge_gate(solver, gate, covered)
    if outcome.passed is not False:
        return []
    suspects = covered if gate.expected == Verdict.UNSAFE else outcome.suspects
    return [own for own in suspects if own.task in chosen]


def _badness(result: Assessment) -> tuple[bool, int, float]:
    return not result.never_asked, *result.badness

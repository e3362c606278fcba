"""Which update and task a command looks at, where the user leaves that open."""

from collections.abc import Sequence
from typing import NamedTuple

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Problem, Update, gated_tasks
from safeprob_cli.model.verdicts import Expectation, Level, Verdict, meets
from safeprob_cli.updates.safety import Assessment, assess


class Request(NamedTuple):
    """The updates and tasks that the options allow."""

    updates: Sequence[Update]
    tasks: Sequence[int]


class Focus(NamedTuple):
    result: Assessment
    fails_gate: bool


def request(problem: Problem, update: str | None, task: str | None) -> Request:
    updates = [problem.updates[i] for i in _named([u.name for u in problem.updates], "update", update)]
    tasks = _named([t.name for t in problem.tasks], "task", task)
    if not any(map(updates[0].covers, tasks)):
        covered = next(t.name for index, t in enumerate(problem.tasks) if updates[0].covers(index))
        message = f"the table of {cite(updates[0].name)} is only for the task {cite(covered)}"
        raise InputError([Fault(message, file="--task")])
    return Request(updates, tasks)


def _named(names: list[str], kind: str, name: str | None) -> Sequence[int]:
    try:
        return range(len(names)) if name is None else [Labels(names).index(name, kind, ())]
    except InputError as error:
        raise InputError(fault._replace(file=f"--{kind}") for fault in error.faults) from None


def assessed(solver: ProblemSolver, update: Update, task: int) -> Assessment:
    return solver.remember(("result", update.name, task), lambda: assess(solver, update, task))


def choose(solver: ProblemSolver, wanted: Request) -> Focus:
    """The worst task of the first gate that fails; else that of the first update, which by default is `naive`."""
    problem, by_name = solver.problem, {update.name: update for update in wanted.updates}
    for gate in problem.expectations:
        update = by_name.get(gate.subject)
        tasks = gated_tasks(gate, update, problem.tasks) if update else []
        if update and any(task in wanted.tasks for task in tasks):
            # That an update is unsafe is a matter of all the gate's tasks together.
            needed = [task for task in tasks if gate.expected == Verdict.UNSAFE or task in wanted.tasks]
            failing = _failing(gate, [assessed(solver, update, task) for task in needed])
            if failing := [result for result in failing if result.task in wanted.tasks]:
                return Focus(max(failing, key=_badness), True)
    update = wanted.updates[0]
    results = (assessed(solver, update, task) for task in wanted.tasks if update.covers(task))
    return Focus(max(results, key=_badness), False)


def _failing(gate: Expectation, results: list[Assessment]) -> list[Assessment]:
    if gate.expected == Verdict.UNSAFE:
        return results if all(meets(result.verdict, Verdict.SAFE) for result in results) else []
    if gate.expected == Verdict.SAFE:
        return [result for result in results if result.verdict is Verdict.UNSAFE]
    return [result for result in results if result.levels.holds[Level(gate.expected)] is False]


def _badness(result: Assessment) -> tuple[bool, int, float]:
    return not result.never_asked, *result.badness

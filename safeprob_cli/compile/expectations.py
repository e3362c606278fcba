"""`expect`, and the gates that hold without it."""

from collections.abc import Sequence

from safeprob_cli.compile.gathering import need, read_entries
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.updates import BUILT_IN, update_names
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.problem import Task, Update, gated_tasks
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.sections.updates import Expected, LevelWithin, UpdateGate


def read_expectations(scope: Scope, spec: Spec) -> tuple[Expectation, ...]:
    """A declared update that `expect` does not name must be safe. So must `naive`, in a spec with nothing else."""
    updates = update_names(spec.updates)
    gates: list[Expectation] = []

    def read_update(name: str, gate: UpdateGate, path: KeyPath) -> None:
        update = updates[updates.index(name, "update", path, on_key=True)]

        def read_task(task_name: str, expected: Expected, where: KeyPath) -> None:
            tasks = need(scope.named_tasks)
            task = tasks[tasks.index(task_name, "task", where, on_key=True)]
            gates.append(_expectation(scope, update, task, expected, where))

        if isinstance(gate, dict):
            read_entries(gate, path, read_task)
        else:
            gates.append(_expectation(scope, update, None, gate, path))

    read_entries(spec.expect, ("expect",), read_update)
    named = {*BUILT_IN, *(gate.subject for gate in gates)}
    gates += [Expectation(name, None, Verdict.SAFE, ("updates", name)) for name in updates.names if name not in named]
    if not (spec.expect or spec.updates or spec.claims or spec.decisions):
        gates.append(Expectation("naive", None, Verdict.SAFE, ("messages",)))
    return tuple(gates)


def _expectation(scope: Scope, update: str, task: str | None, expected: Expected, path: KeyPath) -> Expectation:
    if isinstance(expected, LevelWithin):
        return Expectation(update, task, expected.level, path, scope.grid(expected.within, (*path, "within")))
    return Expectation(update, task, expected, path)


def check_expectations(gates: Sequence[Expectation], updates: Sequence[Update], tasks: Sequence[Task]) -> None:
    """Refuse a gate that would test nothing."""
    by_name = {update.name: update for update in updates}
    with Faults() as faults:
        for gate in gates:
            update = by_name[gate.subject]
            if not gated_tasks(gate._replace(expected=Verdict.SAFE), update, tasks):
                faults.add(refuse(f"the update {cite(gate.subject)} is for another task", gate.path, on_key=True))
            elif not gated_tasks(gate, update, tasks):
                faults.add(refuse(f"'{gate.expected}' needs a task whose values are numbers", gate.path))

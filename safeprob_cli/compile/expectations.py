"""`expect`, and the gates that hold without it."""

from collections.abc import Sequence

from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.updates import BUILT_IN
from safeprob_cli.errors import KeyPath, each, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Task, Update, gated_tasks
from safeprob_cli.model.verdicts import Expectation, Level, Verdict
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, word

_WORDS: tuple[Verdict | Level, ...] = (
    Verdict.VALID,
    Verdict.SAFE,
    Verdict.UNSAFE,
    *(level for level in Level if level is not Level.VALID),
)


def read_expectations(scope: Scope, root: dict[str, Node], updates: Labels) -> tuple[Expectation, ...]:
    def for_task(update: str, name: str, node: Node, path: KeyPath) -> Expectation:
        tasks = scope.names("task")
        task = tasks[tasks.index(name, "task", path, on_key=True)]
        return Expectation(update, task, word(node, path, "verdict", _WORDS), path)

    def read(name: str, node: Node, path: KeyPath) -> list[Expectation]:
        update = updates[updates.index(name, "update", path, on_key=True)]
        if isinstance(node, dict) and node:
            return each(lambda *entry: for_task(update, *entry), entries(node, path, "tasks"))
        return [Expectation(update, None, word(node, path, "verdict", _WORDS), path)]

    listed = each(read, entries(root.get("expect", {}), ("expect",), "a mapping of updates to verdicts"))
    gates = [gate for part in listed for gate in part]
    named = {*BUILT_IN, *(gate.subject for gate in gates)}
    gates += [Expectation(n, None, Verdict.SAFE, ("updates", n)) for n in updates.names if n not in named]
    if not any(root.get(key) for key in ("expect", "updates", "claims", "decisions")):
        gates.append(Expectation("naive", None, Verdict.SAFE, ("messages",)))
    return tuple(gates)


def check_expectations(gates: Sequence[Expectation], updates: Sequence[Update], tasks: Sequence[Task]) -> None:
    """Refuse a gate that would test nothing."""
    by_name = {update.name: update for update in updates}

    def check(gate: Expectation) -> None:
        if not gated_tasks(gate._replace(expected=Verdict.SAFE), by_name[gate.subject], tasks):
            raise refuse(f"the table of {cite(gate.subject)} is for another task", gate.path, on_key=True)
        if not gated_tasks(gate, by_name[gate.subject], tasks):
            raise refuse(f"'{gate.expected}' needs a task whose values are numbers", gate.path)

    each(check, zip(gates))

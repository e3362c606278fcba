"""`decisions`."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.indexing import distinct, find_pairs
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Actions, Decision, Loss, Scoring, Task
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.ratios import Indices, Ratios
from safeprob_cli.sources.document import Node
from safeprob_cli.spec import models, shapes
from safeprob_cli.spec.scope import Scope
from safeprob_cli.spec.shapes import Faults, each, entries, fields, text, texts, word
from safeprob_cli.spec.tables import read_table

MAX_ACTIONS = 1000

_VERDICTS = (Verdict.SAFE, Verdict.CONSERVATIVE, Verdict.UNSAFE)


def read_decisions(scope: Scope, node: Node, tasks: Sequence[Task] | None, updates: Labels) -> tuple[Decision, ...]:
    def gate(name: str, item: Node, path: KeyPath) -> Expectation:
        update = updates[updates.index(name, "update", path, on_key=True)]
        return Expectation(update, None, word(item, path, "verdict", _VERDICTS), path)

    def read(name: str, item: Node, path: KeyPath) -> Decision:
        found, faults = fields(item, path, models.Decision), Faults()
        kind = shapes.one_key(found, ("loss", "utility"), path)
        is_scoring = kind == "loss" and isinstance(found[kind], str)
        for key in ("over",) if is_scoring else ("task", "odds"):
            if key in found:
                other = "listed actions" if is_scoring else "a scoring rule"
                faults.add(refuse(f"'{key}' is for {other} only", (*path, key), on_key=True))
        with faults.catch():
            choice = _scoring(scope, found, path, tasks) if is_scoring else _actions(scope, found, kind, path)
        with faults.catch():
            optimism = shapes.probability(found.get("optimism", "1/2"), (*path, "optimism"))
        with faults.catch():
            gates = each(gate, entries(found.get("expect", {}), (*path, "expect"), "a mapping of updates to verdicts"))
        faults.settle()
        return Decision(name, choice, optimism, tuple(gates))

    return tuple(each(read, entries(node, ("decisions",), "a mapping of names to decisions")))


def _actions(scope: Scope, found: dict[str, Node], kind: str, path: KeyPath) -> Actions:
    listed = found.get("over", [variable.name for variable in scope.outcomes.variables])
    over, reports = scope.grid(listed, (*path, "over"), beside=("message",)), scope.need_reports()
    names = [name for name, _ in texts(listed, path)]
    if not names or names.count("message") > 1:
        raise refuse("list the tables' variables, each once", (*path, "over"))
    variables = list(over.variables)
    codes = [variable.of(reports.cell_outcome) for variable in variables]
    if "message" in names:
        variables.insert(names.index("message"), Variable("message", reports.messages))
        codes.insert(names.index("message"), reports.message[reports.cell_report])
    grid = Grid(tuple(variables))
    states, state = distinct(np.ravel_multi_index(codes, [len(variable.labels) for variable in variables]))
    declared = list(entries(found[kind], (*path, kind), "a mapping of actions to tables"))
    if not 0 < len(declared) <= MAX_ACTIONS:
        raise refuse(f"there must be between 1 and {MAX_ACTIONS:,} actions", (*path, kind))
    tables = each(lambda _, table, where: _full_table(grid, states, table, where), declared)
    losses = tuple(tuple((-table if kind == "utility" else table).fractions()) for table in tables)
    return Actions(Labels(name for name, _, _ in declared), losses, kind == "utility", over, "message" in names, state)


def _full_table(grid: Grid, needed: Indices, node: Node, path: KeyPath) -> Ratios:
    table = read_table(grid, node, path, signed=True)
    order = np.argsort(table.values)
    place = find_pairs(0 * order, table.values[order], 0 * needed, needed)
    if len(holes := needed[place < 0]):
        more = f" and {len(holes) - 1:,} more" if len(holes) > 1 else ""
        hint = "this table needs every entry, zeros too"
        raise refuse(f"there is no entry for {cite(grid.name(int(holes[0])))}{more}", path, hint)
    return Ratios(table.low[order][place], table.scale)


def _scoring(scope: Scope, found: dict[str, Node], path: KeyPath, tasks: Sequence[Task] | None) -> Scoring:
    loss, names = word(found["loss"], (*path, "loss"), "loss", Loss), scope.names("task")
    if tasks is None:
        raise shapes.skip()
    if "task" in found:
        task = tasks[names.index(text(found["task"], (*path, "task")), "task", (*path, "task"))]
    else:
        task = Task("outcome", scope.outcomes)
    if "odds" not in found:
        return Scoring(loss, task)
    if loss is not Loss.LOG:
        raise refuse("`odds` are for Kelly bets, which need `loss: log`", (*path, "odds"), on_key=True)
    values = distinct(task.values.of(scope.need_reports().cell_outcome))[0]
    odds = _full_table(task.values, values, found["odds"], (*path, "odds")).fractions()
    if min(odds) <= Fraction(0):
        raise refuse("odds must be above 0", (*path, "odds"), "they include the stake, so even odds are 2")
    return Scoring(loss, task, dict(zip(values.tolist(), odds, strict=True)))

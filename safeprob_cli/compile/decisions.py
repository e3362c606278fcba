"""`decisions`."""

import functools
from collections.abc import Sequence

import numpy as np

from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import Table, common_scale, read_table
from safeprob_cli.errors import Faults, KeyPath, each, refuse, skip
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Actions, Decision, Scoring, Task
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.spec import models, shapes
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields, text, texts, word

MAX_ACTIONS = 1000
MAX_STATES = 10**7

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
    names = [name for name, _ in texts(listed, (*path, "over"))]
    if not names or names.count("message") > 1:
        raise refuse("list the tables' variables, each once", (*path, "over"))
    declared = list(entries(found[kind], (*path, kind), "a mapping of actions to tables"))
    if not 0 < len(declared) <= MAX_ACTIONS:
        raise refuse(f"there must be between 1 and {MAX_ACTIONS:,} actions", (*path, kind))
    # A table's entries are numbered with `message` where it is listed, and states with it last.
    grid, needed, messages, after = over, _live_values(scope, over), 1, 1
    if "message" in names:
        place, messages = names.index("message"), len(reports.messages)
        grid = Grid((*over.variables[:place], Variable("message", reports.messages), *over.variables[place:]))
        after = Grid(over.variables[place:]).size
        if len(needed) * messages > MAX_STATES:
            raise refuse(f"each table would need more than {MAX_STATES:,} entries", (*path, "over"))
        values, sent = needed[:, None], distinct(reports.message)[0]
        needed = np.sort(((values // after * messages + sent) * after + values % after).ravel())
    tables = each(lambda _, table, where: _full_table(grid, needed, table, where), declared)
    shared = functools.reduce(lambda left, right: left[np.isin(left, right)], (table.values for table in tables))
    value = shared // (after * messages) * after + shared % after
    states = value * messages + shared // after % messages
    order = np.argsort(states)
    factors, scale = common_scale([(-1 if kind == "utility" else 1, table.scale) for table in tables], (*path, kind))
    rows = [
        table.low[np.searchsorted(table.values, shared[order])].astype(object) * factor
        for table, factor in zip(tables, factors.tolist(), strict=True)
    ]
    labels = Labels(name for name, _, _ in declared)
    return Actions(labels, np.array(rows), scale, kind == "utility", over, "message" in names, states[order])


def _live_values(scope: Scope, grid: Grid) -> Indices:
    """An update may predict any outcome that the marginal allows, even one that its report does not."""
    values = grid.of(np.flatnonzero(np.ones(scope.outcomes.size, dtype=np.bool_) if scope.live is None else scope.live))
    return distinct(values[values >= 0])[0]


def _full_table(grid: Grid, needed: Indices, node: Node, path: KeyPath) -> Table:
    """In the order of its values."""
    table = read_table(grid, node, path, signed=True)
    if len(holes := needed[~np.isin(needed, table.values)]):
        more = f" and {len(holes) - 1:,} more" if len(holes) > 1 else ""
        hint = "this table needs every entry, zeros too"
        raise refuse(f"there is no entry for {cite(grid.name(int(holes[0])))}{more}", path, hint, on_key=True)
    order = np.argsort(table.values)
    return Table(table.values[order], table.low[order], table.high[order], table.scale)


def _scoring(scope: Scope, found: dict[str, Node], path: KeyPath, tasks: Sequence[Task] | None) -> Scoring:
    loss, names = word(found["loss"], (*path, "loss"), "loss", Loss), scope.names("task")
    if tasks is None:
        raise skip()
    if "task" in found:
        task = tasks[names.index(text(found["task"], (*path, "task")), "task", (*path, "task"))]
    else:
        task = Task("outcome", scope.outcomes)
    if "odds" not in found:
        return Scoring(loss, task)
    if loss is not Loss.LOG:
        raise refuse("`odds` are for Kelly bets, which need `loss: log`", (*path, "odds"), on_key=True)
    table = _full_table(task.values, _live_values(scope, task.values), found["odds"], (*path, "odds"))
    odds = dict(zip(table.values.tolist(), Ratios(table.low, table.scale).fractions(), strict=True))
    if odds[least := min(odds, key=odds.__getitem__)] <= 0:
        where = (*path, "odds", *task.values.labels(least))
        raise refuse("odds must be above 0", where, "they include the stake, so even odds are 2")
    return Scoring(loss, task, odds)

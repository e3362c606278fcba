"""`decisions`."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from safeprob_cli.compile.gathering import need, read_entries
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import NumberTable, common_scale, read_table
from safeprob_cli.errors import Faults, KeyPath, refuse, too_large
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.spec import MAX_DECISION_ACTIONS, MAX_DECISION_STATES
from safeprob_cli.model.problem import Actions, Decision, Scoring, Task
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.decisions import DecisionEntry


def read_decisions(scope: Scope, section: Mapping[str, DecisionEntry], updates: Labels) -> tuple[Decision, ...]:
    def read_gate(name: str, verdict: Verdict, path: KeyPath) -> Expectation:
        return Expectation(updates[updates.index(name, "update", path, on_key=True)], None, verdict, path)

    def read(name: str, entry: DecisionEntry, path: KeyPath) -> Decision:
        with Faults() as faults:
            with faults.catch():
                gates = read_entries(entry.expect, (*path, "expect"), read_gate)
            asked = None if entry.task is None else need(scope.named_tasks).index(entry.task, "task", (*path, "task"))
            if isinstance(entry.loss, Loss):
                task = Task("outcome", scope.outcomes) if asked is None else need(scope.tasks)[asked]
                choice: Actions | Scoring = _scoring(scope, entry.loss, task, entry.odds, (*path, "odds"))
            else:
                choice = read_actions(scope, entry, entry.loss or entry.utility or {}, path)
        return Decision(name, choice, entry.optimism, tuple(gates), asked, entry.promise)

    return tuple(read_entries(section, ("decisions",), read))


class _Layout(NamedTuple):
    """How the entries of the actions' tables are numbered: with `message` where `over` lists it.

    States are numbered with the message last. Without `message`, it is as if there were one, and it came last.
    """

    grid: Grid
    messages: int = 1
    values_after: int = 1
    """The number of joint values of the variables that are listed after `message`."""

    def entries(self, values: Indices, messages: Indices) -> Indices:
        """Those for every pair of one of these joint values and one of these messages, in order."""
        before, after = np.divmod(values[:, None], self.values_after)
        return np.sort(((before * self.messages + messages) * self.values_after + after).ravel())

    def states(self, entries: Indices) -> Indices:
        rest, after = np.divmod(entries, self.values_after)
        before, message = np.divmod(rest, self.messages)
        return np.asarray((before * self.values_after + after) * self.messages + message)


def read_actions(scope: Scope, entry: DecisionEntry, tables: Mapping[str, Node], path: KeyPath) -> Actions:
    is_utility = entry.utility is not None
    tables_path = (*path, "utility" if is_utility else "loss")
    names = [variable.name for variable in scope.outcomes.variables] if entry.over is None else entry.over
    over = scope.grid(names, (*path, "over"), beside=("message",))
    if not names or names.count("message") > 1:
        raise refuse("list the tables' variables, each once", (*path, "over"))
    if not 0 < len(tables) <= MAX_DECISION_ACTIONS:
        raise refuse(f"there must be between 1 and {MAX_DECISION_ACTIONS:,} actions", tables_path)

    layout, needed = _Layout(over), _live_values(scope, Task("", over))
    if "message" in names:
        reports = need(scope.reports)
        if len(needed) * len(reports.messages) > MAX_DECISION_STATES:
            raise too_large(f"each table would need more than {MAX_DECISION_STATES:,} entries", (*path, "over"))
        layout = _with_message(over, names.index("message"), reports.messages)
        needed = layout.entries(needed, distinct(reports.message)[0])
    read = read_entries(tables, tables_path, lambda _, node, where: _full_table(layout.grid, needed, node, where))

    shared = read[0].values
    for table in read[1:]:
        shared = shared[np.isin(shared, table.values)]
    shared = shared[np.argsort(layout.states(shared))]
    sign = -1 if is_utility else 1
    factors, scale = common_scale([(sign, table.scale) for table in read], tables_path)
    losses = [
        table.low[np.searchsorted(table.values, shared)].astype(object) * factor
        for table, factor in zip(read, factors.tolist(), strict=True)
    ]
    return Actions(Labels(tables), np.array(losses), scale, is_utility, over, "message" in names, layout.states(shared))


def _with_message(over: Grid, place: int, messages: Labels) -> _Layout:
    before, after = over.variables[:place], over.variables[place:]
    return _Layout(Grid((*before, Variable("message", messages), *after)), len(messages), Grid(after).size)


def _live_values(scope: Scope, task: Task) -> Indices:
    """An update may predict any outcome that the marginal allows, even one that its report does not."""
    outcomes = np.arange(scope.outcomes.size) if scope.live is None else np.flatnonzero(scope.live)
    return task.values_among(outcomes)


def _full_table(grid: Grid, needed: Indices, node: Node, path: KeyPath) -> NumberTable:
    """A table with an entry for each needed value, in the order of its values."""
    table = read_table(grid, node, path, signed=True)
    holes = needed[~np.isin(needed, table.values)]
    if len(holes):
        more = f" and {len(holes) - 1:,} more" if len(holes) > 1 else ""
        hint = "this table needs every entry, zeros too"
        raise refuse(f"there is no entry for {cite(grid.name(int(holes[0])))}{more}", path, hint, on_key=True)
    order = np.argsort(table.values)
    return NumberTable(table.values[order], table.low[order], table.high[order], table.scale)


def _scoring(scope: Scope, loss: Loss, task: Task, odds_table: Node | None, odds_path: KeyPath) -> Scoring:
    if odds_table is None:
        return Scoring(loss, task)
    table = _full_table(task.values, _live_values(scope, task), odds_table, odds_path)
    odds = dict(zip(table.values.tolist(), Ratios(table.low, table.scale).fractions(), strict=True))
    for value, payout in odds.items():
        if payout <= 0:
            where = (*odds_path, *task.values.labels(value))
            raise refuse("odds must be above 0", where, "they include the stake, so even odds are 2")
    return Scoring(loss, task, odds)

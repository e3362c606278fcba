"""`decisions`."""

from collections.abc import Mapping

import numpy as np

from safeprob_cli.compile.gathering import need, read_entries
from safeprob_cli.compile.outcomes import grid_of
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import NumberTable, common_scale, read_table
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.spec import MAX_DECISION_ACTIONS, MAX_DECISION_STATES
from safeprob_cli.model.problem import Actions, Decision, Scoring, Task
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.updates import DecisionEntry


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


def read_actions(scope: Scope, entry: DecisionEntry, tables: Mapping[str, Node], path: KeyPath) -> Actions:
    is_utility = entry.utility is not None
    tables_path = (*path, "utility" if is_utility else "loss")
    names = [variable.name for variable in scope.outcomes.variables] if entry.over is None else entry.over
    over = scope.grid(names, (*path, "over"), beside=("message",))
    if not names or names.count("message") > 1:
        raise refuse("list the tables' variables, each once", (*path, "over"))
    if not 0 < len(tables) <= MAX_DECISION_ACTIONS:
        raise refuse(f"there must be between 1 and {MAX_DECISION_ACTIONS:,} actions", tables_path)

    # Tables have `message` where `over` lists it, and states have it last.
    listed, by_state, needed = over, over, _live_values(scope, Task("", over))
    if "message" in names:
        reports, place = need(scope.reports), names.index("message")
        if len(needed) * len(reports.messages) > MAX_DECISION_STATES:
            raise refuse(f"each table would need more than {MAX_DECISION_STATES:,} entries", (*path, "over"))
        message = Variable("message", reports.messages)
        listed = Grid((*over.variables[:place], message, *over.variables[place:]))
        by_state = Grid((*over.variables, message))
        states = (needed[:, None] * len(reports.messages) + distinct(reports.message)[0]).ravel()
        needed = np.sort(_renumbered(states, by_state, listed))
    read = read_entries(tables, tables_path, lambda _, node, where: _full_table(listed, needed, node, where))

    shared = read[0].values
    for table in read[1:]:
        shared = shared[np.isin(shared, table.values)]
    states = np.sort(_renumbered(shared, listed, by_state))
    shared = _renumbered(states, by_state, listed)
    sign = -1 if is_utility else 1
    factors, scale = common_scale([(sign, table.scale) for table in read], tables_path)
    losses = [
        table.low[np.searchsorted(table.values, shared)].astype(object) * factor
        for table, factor in zip(read, factors.tolist(), strict=True)
    ]
    return Actions(Labels(tables), np.array(losses), scale, is_utility, over, "message" in names, states)


def _renumbered(values: Indices, source: Grid, target: Grid) -> Indices:
    """The same joint values, on a grid that has the variables in another order."""
    laid = {variable.name: variable for variable in grid_of(source.variables).variables}
    return Grid(tuple(laid[variable.name] for variable in target.variables)).of(values)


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

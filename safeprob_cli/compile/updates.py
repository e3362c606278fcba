"""`updates`, with the two that are always checked, and the gates on them: `expect`, and those that hold without it."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from safeprob_cli.compile.gathering import need, read_entries, read_items
from safeprob_cli.compile.scope import Scope, find_report
from safeprob_cli.compile.selectors import message_rules
from safeprob_cli.compile.tables import check_sum, read_table
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.model.problem import (
    Conditioning,
    Finest,
    Lookup,
    Pretence,
    Reports,
    Robust,
    Task,
    Update,
    gated_tasks,
)
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.numerics.indexing import distinct, in_order_seen, numbered, pairs, starts_of
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, filled, sums, times
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.selectors import SelectorRule
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.sections.updates import (
    CoarsenUpdate,
    Expected,
    ForecastUpdate,
    KeepUpdate,
    LevelWithin,
    PretendedRules,
    PretendUpdate,
    RobustUpdate,
    TableUpdate,
    UpdateEntry,
    UpdateGate,
)

BUILT_IN = ("naive", "marginal")


def update_names(section: Mapping[str, UpdateEntry]) -> Labels:
    return Labels(dict.fromkeys([*BUILT_IN, *section]))


def check_update_name(name: str, path: KeyPath) -> None:
    if fold(name) in BUILT_IN:
        raise refuse(f"{cite(name)} is always checked", path, "give this update another name", on_key=True)


def built_in_updates(reports: Reports) -> list[Update]:
    alone = np.arange(len(reports.labels))
    together = np.zeros_like(alone)
    return [Update("naive", Conditioning(alone)), Update("marginal", Conditioning(together, on_nothing=True))]


def read_updates(scope: Scope, section: Mapping[str, UpdateEntry]) -> list[Update]:
    def read(name: str, entry: UpdateEntry, path: KeyPath) -> Update:
        check_update_name(name, path)
        assert not isinstance(entry, ForecastUpdate)
        match entry:
            case CoarsenUpdate(coarsen=dict(groups)):
                return Update(name, _coarsen(scope, groups, (*path, "coarsen")))
            case CoarsenUpdate():
                return Update(name, Finest(_only_task(scope, entry.task, path)))
            case KeepUpdate():
                return Update(name, _keep(scope, entry.keep, (*path, "keep")))
            case PretendUpdate():
                return Update(name, _pretend(scope, entry, (*path, "pretend")))
            case TableUpdate():
                return Update(name, _lookup(scope, entry, path))
            case RobustUpdate():
                return Update(name, Robust(entry.robust))

    return read_entries(section, ("updates",), read)


def _only_task(scope: Scope, name: str | None, path: KeyPath) -> int | None:
    return None if name is None else need(scope.named_tasks).index(name, "task", (*path, "task"))


def _coarsen(scope: Scope, groups: Mapping[str, list[str]], path: KeyPath) -> Conditioning:
    """The reports that no group lists stay alone."""
    reports = need(scope.reports)
    count = len(reports.labels)
    starts = starts_of(reports.message, len(reports.messages))
    group_names = list(groups)
    group_of = np.full(count, -1)

    def reports_named(name: str, where: KeyPath) -> Indices:
        message = reports.messages.find(name)
        if message is not None:
            return np.arange(starts[message], starts[message + 1])
        report = find_report(scope, name, where)
        return np.array([] if report is None else [report], dtype=np.int64)

    with Faults() as faults:
        for group, (group_name, names) in enumerate(groups.items()):
            with faults.catch():
                for index, members in enumerate(read_items(names, (*path, group_name), reports_named)):
                    others = set(group_of[members].tolist()) - {-1, group}
                    if others:
                        message = f"{cite(names[index])} is already in the group {cite(group_names[min(others)])}"
                        faults.add(refuse(message, (*path, group_name, index)))
                    group_of[members] = group
    return Conditioning(in_order_seen(np.where(group_of < 0, np.arange(count), count + group_of)))


def _keep(scope: Scope, names: Sequence[str], path: KeyPath) -> Conditioning:
    """Reports are grouped by the values of these variables that they leave possible."""
    grid = scope.grid(names, path)
    reports = need(scope.reports)
    report, outcome = reports.at_their_word()
    report, value, _ = pairs(report, grid.of(outcome))
    possible = np.split(value, np.searchsorted(report, np.arange(1, len(reports.labels))))
    return Conditioning(numbered(values.tobytes() for values in possible))


def _pretend(scope: Scope, entry: PretendUpdate, path: KeyPath) -> Pretence:
    """At each outcome, the chance that the rules leave is split evenly among the other true messages."""
    rules: list[SelectorRule] = []
    if isinstance(entry.pretend, PretendedRules):
        rules, path = entry.pretend.rules, (*path, "rules")
    elif isinstance(entry.pretend, list):
        rules = entry.pretend
    _check_no_ranges(rules, path)
    selector = message_rules(scope, rules, path, pretended=True)
    outcome = need(scope.reports).cell_outcome
    size = scope.outcomes.size
    is_free = selector.low != selector.high
    left_over = (filled(size, selector.scale) - sums(selector.low, outcome, size))[outcome]
    sharers = np.maximum(sums(is_free, outcome, size), 1)[outcome]
    unit = math.lcm(*distinct(sharers)[0].tolist())
    even_share = times(left_over, filled(len(sharers), unit) // sharers)
    return Pretence(np.where(is_free, even_share, times(selector.low, unit)), selector.scale * unit)


def _check_no_ranges(rules: Sequence[SelectorRule], path: KeyPath) -> None:
    with Faults() as faults:
        for index, rule in enumerate(rules):
            for name, (low, high) in rule.choose.items():
                if low != high:
                    where = (*path, index, "choose", name)
                    faults.add(refuse("a pretended selector needs a number here, not a range", where))


def _lookup(scope: Scope, entry: TableUpdate, path: KeyPath) -> Lookup:
    task = _only_task(scope, entry.task, path)
    grid = scope.outcomes if task is None else need(scope.tasks)[task].values
    predictable = _labelled_by_every_task(scope) if task is None else np.ones(0, dtype=np.bool_)
    rows: dict[int, tuple[Indices, Ratios]] = {}

    def read_row(name: str, node: Node, where: KeyPath) -> None:
        table = read_table(grid, node, where)
        report = find_report(scope, name, where, on_key=True)
        if report in rows:
            raise refuse(f"{cite(name)} is listed twice", where, on_key=True)
        positive = table.low > 0
        if task is None and not predictable[table.values[positive]].all():
            hint = "give every outcome a label under `derived`"
            raise refuse("this predicts an outcome for which a task's variable has no label", where, hint)
        probabilities = Ratios(table.low[positive], check_sum(table, where))
        if report is not None:
            rows[report] = table.values[positive], probabilities

    read_entries(entry.table, (*path, "table"), read_row)
    if not rows:
        raise refuse("this table has no report that can occur", (*path, "table"))
    values, probabilities = zip(*rows.values(), strict=True)
    report = np.repeat(list(rows), list(map(len, values)))
    return Lookup(grid, report, np.concatenate(values), Ratios.joined(probabilities), task)


def _labelled_by_every_task(scope: Scope) -> Mask:
    """A derived variable may give no label to an outcome that the marginal rules out."""
    outcomes = np.arange(scope.outcomes.size)
    labelled = np.ones(len(outcomes), dtype=np.bool_)
    if scope.live is not None:
        for task in scope.tasks or ():
            labelled &= task.values.of(outcomes) >= 0
    return labelled


def read_expectations(scope: Scope, spec: Spec) -> tuple[Expectation, ...]:
    """A declared update that `expect` does not name must be safe. So must `naive`, in a spec with nothing else."""
    updates = update_names(spec.updates)

    def read(name: str, gate: UpdateGate, path: KeyPath) -> list[Expectation]:
        update = updates[updates.index(name, "update", path, on_key=True)]
        if isinstance(gate, dict):
            return read_entries(gate, path, partial(_expectation, scope, update))
        return [_expectation(scope, update, None, gate, path)]

    gates = [gate for own in read_entries(spec.expect, ("expect",), read) for gate in own]
    named = {*BUILT_IN, *(gate.subject for gate in gates)}
    gates += [Expectation(name, None, Verdict.SAFE, ("updates", name)) for name in updates.names if name not in named]
    if not (spec.expect or spec.updates or spec.claims or spec.decisions):
        gates.append(Expectation("naive", None, Verdict.SAFE, ("messages",)))
    return tuple(gates)


def _expectation(scope: Scope, update: str, task: str | None, expected: Expected, path: KeyPath) -> Expectation:
    if task is not None:
        tasks = need(scope.named_tasks)
        task = tasks[tasks.index(task, "task", path, on_key=True)]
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

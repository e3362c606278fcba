"""`updates`, with the two that are always checked."""

import math
from collections.abc import Sequence

import numpy as np

from safeprob_cli.compile.report_names import find_report
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.selectors import message_rules
from safeprob_cli.compile.tables import check_sum, read_table
from safeprob_cli.errors import KeyPath, each, refuse, skip
from safeprob_cli.labels import cite, fold
from safeprob_cli.model.problem import Conditioning, Lookup, Pretence, Reports, Robust, Task, Update
from safeprob_cli.numerics.indexing import distinct, in_order_seen, numbered, pairs, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Ratios, filled, sums, times
from safeprob_cli.spec import models
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields, mapping, one_key, text, texts, word

BUILT_IN = ("naive", "marginal")

_MODELS = {
    "coarsen": models.Coarsen,
    "keep": models.Keep,
    "pretend": models.Pretend,
    "table": models.Lookup,
    "robust": models.Robust,
}


def built_in_updates(reports: Reports) -> list[Update]:
    alone = np.arange(len(reports.labels))
    return [Update("naive", Conditioning(alone)), Update("marginal", Conditioning(0 * alone, on_nothing=True))]


def read_updates(scope: Scope, node: Node, tasks: Sequence[Task] | None) -> list[Update]:
    def read(name: str, item: Node, path: KeyPath) -> Update:
        if fold(name) in BUILT_IN:
            raise refuse(f"{cite(name)} is always checked", path, "give this update another name", on_key=True)
        kind = one_key(mapping(item, path, f"a mapping with one of {', '.join(_MODELS)}"), list(_MODELS), path)
        found = fields(item, path, _MODELS[kind])
        if kind == "table":
            return Update(name, _lookup(scope, found, path, tasks))
        if kind == "robust":
            return Update(name, Robust(word(found[kind], (*path, kind), "loss", Loss)))
        if kind == "pretend":
            return Update(name, _pretend(scope, found[kind], (*path, kind)))
        return Update(name, (_coarsen if kind == "coarsen" else _keep)(scope, found[kind], (*path, kind)))

    return each(read, entries(node, ("updates",), "a mapping of names to updates"))


def _coarsen(scope: Scope, node: Node, path: KeyPath) -> Conditioning:
    reports = scope.need_reports()
    count = len(reports.labels)
    group, starts = np.arange(count), starts_of(reports.message, len(reports.messages))
    declared = list(entries(node, path, "a mapping of groups to their messages or reports"))

    def join(index: int, name: str, where: KeyPath) -> None:
        if (message := reports.messages.find(name)) is not None:
            members = np.arange(starts[message], starts[message + 1])
        else:
            report = find_report(scope, name, where)
            members = np.array([] if report is None else [report], dtype=np.int64)
        for other in set(group[members].tolist()) - {count + index}:
            if other >= count:
                raise refuse(f"{cite(name)} is already in the group {cite(declared[other - count][0])}", where)
        group[members] = count + index

    def fill(index: int, names: Node, where: KeyPath) -> None:
        each(join, ((index, *name) for name in texts(names, where, "a message or a report")))

    each(fill, ((index, names, where) for index, (_, names, where) in enumerate(declared)))
    return Conditioning(in_order_seen(group))


def _keep(scope: Scope, node: Node, path: KeyPath) -> Conditioning:
    grid, reports = scope.grid(node, path), scope.need_reports()
    report, value, _ = pairs(reports.cell_report, grid.of(reports.cell_outcome))
    possible = np.split(value, np.searchsorted(report, np.arange(1, len(reports.labels))))
    return Conditioning(numbered(values.tobytes() for values in possible))


def _pretend(scope: Scope, node: Node, path: KeyPath) -> Pretence:
    if isinstance(node, str):
        word(node, path, "selector", ("uniform",))
        node = []
    elif isinstance(node, dict):
        node, path = fields(node, path, models.PretendRules)["rules"], (*path, "rules")
    selector = message_rules(scope, node, path, ranges=False)
    outcome, size = scope.need_reports().cell_outcome, scope.outcomes.size
    free = selector.low != selector.high
    rest = (filled(size, selector.scale) - sums(selector.low, outcome, size))[outcome]
    ways = np.maximum(sums(free, outcome, size), 1)[outcome]
    unit = math.lcm(*distinct(ways)[0].tolist())
    chance = np.where(free, times(rest, filled(len(ways), unit) // ways), times(selector.low, unit))
    return Pretence(chance, selector.scale * unit)


def _lookup(scope: Scope, found: dict[str, Node], path: KeyPath, tasks: Sequence[Task] | None) -> Lookup:
    task, grid = None, scope.outcomes
    if "task" in found:
        task = scope.names("task").index(text(found["task"], (*path, "task")), "task", (*path, "task"))
        if tasks is None:
            raise skip()
        grid = tasks[task].values
    covered = np.ones(grid.size if task is None else 0, dtype=np.bool_)
    for other in tasks or ():
        covered &= other.values.of(np.arange(len(covered))) >= 0
    rows: dict[int, tuple[np.ndarray, Ratios]] = {}

    def read(name: str, item: Node, where: KeyPath) -> None:
        table, report = read_table(grid, item, where), find_report(scope, name, where, on_key=True)
        used = table.low > 0
        if report in rows:
            raise refuse(f"{cite(name)} is listed twice", where, on_key=True)
        if task is None and not covered[table.values[used]].all():
            hint = "give every outcome a label under `derived`"
            raise refuse("this predicts an outcome for which a task's variable has no label", where, hint)
        probabilities = Ratios(table.low[used], check_sum(table, where))
        if report is not None:
            rows[report] = table.values[used], probabilities

    each(read, entries(found["table"], (*path, "table"), "a mapping of reports to tables"))
    if not rows:
        raise refuse("this table has no report that can occur", (*path, "table"))
    values, probabilities = zip(*rows.values(), strict=True)
    report = np.repeat(list(rows), list(map(len, values)))
    return Lookup(grid, report, np.concatenate(values), Ratios.joined(probabilities), task)

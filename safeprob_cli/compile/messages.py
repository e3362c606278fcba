"""`messages`, compiled to reports and cells."""

import numpy as np

from safeprob_cli.compile.events import outcomes_in
from safeprob_cli.compile.outcomes import name_outcomes
from safeprob_cli.compile.report_names import revealing_name
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import InputError, KeyPath, each, refuse, skip
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Reports
from safeprob_cli.numerics.indexing import distinct, marks, pairs, starts_of
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.spec import models
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields

MAX_CELLS = 2**24
PATH = ("messages",)


def too_many_cells(path: KeyPath) -> InputError:
    message = f"the reports leave more than {MAX_CELLS:,} outcomes possible in all, which is the limit"
    return refuse(message, path, "merge labels, or leave out variables that are not needed", on_key=True)


def read_messages(scope: Scope, node: Node) -> Reports:
    declared = list(entries(node, PATH, "a mapping of names to events"))
    if not declared:
        raise refuse("there must be at least one message", PATH)
    scope.messages = Labels(name for name, _, _ in declared)
    cell_count = 0

    def possible(outcomes: Indices) -> Indices:
        return outcomes if scope.live is None else outcomes[scope.live[outcomes]]

    everything = possible(np.arange(scope.outcomes.size))

    def members(index: int, event: Node, path: KeyPath) -> Indices:
        nonlocal cell_count
        if cell_count > MAX_CELLS:
            raise skip()
        if isinstance(event, dict) and ("when" in event or "reveal" in event):
            found = fields(event, path, models.Message)
            if (revealed := scope.grid(found.get("reveal", []), (*path, "reveal"))).variables:
                scope.revealed[index] = revealed
            event, path = found.get("when", {}), (*path, "when")
        outcomes = everything if event == {} else possible(outcomes_in(scope, event, path))
        cell_count += len(outcomes)
        if cell_count > MAX_CELLS:
            raise too_many_cells(path)
        return outcomes

    parts = each(members, ((index, event, path) for index, (_, event, path) in enumerate(declared)))
    message = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    message, outcome, _ = pairs(message, np.concatenate(parts))
    if scope.live is not None and len(left := np.flatnonzero(scope.live & ~marks(outcome, len(scope.live)))):
        hint = "add it to a message, or add a message that is always true, such as `nothing: {}`"
        raise refuse(f"no message is true of {name_outcomes(scope, left)}", PATH, hint, on_key=True)
    return _split_by_what_is_revealed(scope, scope.messages, message, outcome)


def _split_by_what_is_revealed(scope: Scope, messages: Labels, message: Indices, outcome: Indices) -> Reports:
    shown = np.zeros(len(outcome), dtype=np.int64)
    starts = starts_of(message, len(messages))
    for index, revealed in scope.revealed.items():
        own = slice(starts[index], starts[index + 1])
        shown[own] = revealed.of(outcome[own])
    report_message, report_value, report = pairs(message, shown)
    labels = Labels(
        revealing_name(messages[index], scope.revealed[index], value) if index in scope.revealed else messages[index]
        for index, value in zip(report_message.tolist(), report_value.tolist(), strict=True)
    )
    if scope.revealed and len(labels.exact) < len(labels):
        name = next(name for index, name in enumerate(labels.names) if labels.exact[name] != index)
        raise refuse(f"two reports are both named {cite(name)}", (*PATH, name), "rename a message", on_key=True)
    keys = distinct(report * scope.outcomes.size + outcome)[0]
    return Reports(labels, messages, report_message, keys // scope.outcomes.size, keys % scope.outcomes.size)

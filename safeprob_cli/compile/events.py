"""Events as trees: a mapping is an *and*, a list an *or*, and `{not: EVENT}` the complement."""

from dataclasses import dataclass

import numpy as np

from safeprob_cli.compile.conditions import all_of, any_of, read_condition
from safeprob_cli.compile.gathering import need, read_items, read_keyed
from safeprob_cli.compile.label_sets import label_codes
from safeprob_cli.compile.report_names import find_report
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels
from safeprob_cli.model.events import AllOf, AnyVariable, Asked, Event, Missing, Not, Numeric, Reported
from safeprob_cli.spec.nodes import Node, not_text, unexpected
from safeprob_cli.spec.sections.statements import RELATIONS

ABOUT_REPORTS = frozenset({"message", "report", "missing"})
ABOUT_REPORTS_AND_TASKS = ABOUT_REPORTS | {"task"}


@dataclass(frozen=True)
class EventReader:
    """Reads the events of one part of a spec."""

    variables: VariableTable
    decided: frozenset[str] = frozenset()
    """Those of `message`, `report`, `missing` and `task` that this part may speak of."""
    scope: Scope | None = None
    """Has the names of messages, reports and tasks."""

    def read(self, node: Node, path: KeyPath) -> Event:
        if isinstance(node, dict):
            parts = read_keyed(node, path, self._key, self._entry).values()
            return all_of([inner for part in parts for inner in (part.parts if isinstance(part, AllOf) else [part])])
        if isinstance(node, list) and (not node or set(map(type, node)) != {str}):
            return any_of(read_items(node, path, self.read))
        declared = self.variables.declared
        if len(declared) > 1:
            example = "{above: 0}" if isinstance(declared[0], Numeric) else declared[0].labels[0]
            hint = f"write it like {{{declared[0].name}: {example}}}"
            raise unexpected(node, "an event that names its variables", path, hint)
        return read_condition(self.variables, declared[0], node, path)

    def _entry(self, key: AnyVariable | str, node: Node, path: KeyPath) -> Event:
        if not isinstance(key, str):
            return read_condition(self.variables, key, node, path)
        if key == "not":
            return Not(self.read(node, path))
        if key not in self.decided:
            raise refuse(f"'{key}' is not yet decided here", path, on_key=True)
        if key == "missing":
            return Missing(tuple(self.variables.find_all(_names(node, path, "a variable"), path)))
        scope = need(self.scope)
        if key == "task":
            return _tasks(scope, node, path)
        if key == "message" and not scope.from_file:
            return _messages(scope, node, path)
        return _reports(scope, key, node, path)

    def _key(self, key: str, path: KeyPath, *, on_key: bool) -> AnyVariable | str:
        """A word of the language, or the variable that the key names."""
        if key == "not" or key in ABOUT_REPORTS_AND_TASKS:
            return key
        if key in (*RELATIONS, "same_as") and not Labels(self.variables.by_name).matches(key):
            hint = f"write it like {{{self.variables.declared[0].name}: {{{key}: ...}}}}"
            raise refuse(f"`{key}` belongs below the name of a variable", path, hint, on_key=True)
        return self.variables.find(key, path, on_key=on_key)


def _names(node: Node, path: KeyPath, wanted: str) -> list[str]:
    """One name alone is a list of one."""

    def name(item: Node, where: KeyPath) -> str:
        if not isinstance(item, str) or not item:
            raise not_text(item, wanted, where)
        return item

    return read_items(node if isinstance(node, list) else [node], path, name)


def _tasks(scope: Scope, node: Node, path: KeyPath) -> Event:
    """A task with `when` stands for that event."""
    tasks = need(scope.tasks)
    codes = label_codes(need(scope.named_tasks), node, path, "task")
    outside = {index: task.when for index, task in enumerate(tasks) if task.when is not None}
    parts = [outside[code] for code in codes if code in outside]
    chosen = [code for code in codes if code not in outside]
    if chosen:
        parts.append(Asked(tuple(tasks[code].name for code in chosen), tuple(chosen), tuple(outside)))
    return any_of(parts)


def _messages(scope: Scope, node: Node, path: KeyPath) -> Reported:
    reports = need(scope.reports)
    codes = label_codes(reports.messages, node, path, "message")
    names = tuple(reports.messages[code] for code in codes)
    return Reported("message", names, tuple(np.flatnonzero(np.isin(reports.message, codes)).tolist()))


def _reports(scope: Scope, key: str, node: Node, path: KeyPath) -> Reported:
    """Each row of a data file is its own message."""
    names = _names(node, path, "a report")
    found = read_items(names, path, lambda name, where: find_report(scope, name, where))
    reports = [report for report in found if report is not None]
    return Reported("message" if key == "message" else "report", tuple(names), tuple(reports))

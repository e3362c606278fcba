"""Events as trees: a mapping is an *and*, a list an *or*, and `{not: EVENT}` the complement.

A leaf speaks of one variable: labels or numbers, comparisons such as `{above: 3}`, or `{same_as: other}`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import numpy as np

from safeprob_cli.compile.gathering import need, read_entries, read_items, read_keyed
from safeprob_cli.compile.label_sets import label_codes
from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.compile.scope import Scope, find_report
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite, suggest
from safeprob_cli.model.evaluation import RELATIONS, matching_labels
from safeprob_cli.model.events import (
    AllOf,
    AnyOf,
    AnyVariable,
    Asked,
    Comparison,
    Event,
    HasLabel,
    Missing,
    Not,
    Numeric,
    Relation,
    Reported,
    SameAs,
)
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import Number, parse
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node, not_text, unexpected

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
        if key in _KEYS and not Labels(self.variables.by_name).matches(key):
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


_KEYS = (*RELATIONS, "same_as", "not")


def read_condition(variables: VariableTable, variable: AnyVariable, node: Node, path: KeyPath) -> Event:
    """Keys are the words of the language, and plain text is always a label, so a label may be `above`."""
    if isinstance(node, dict) and node:
        return _keyed(variables, variable, node, path)
    if isinstance(node, list) and (isinstance(variable, Numeric) or set(map(type, node)) - {str}):
        return any_of(read_items(node, path, lambda item, where: read_condition(variables, variable, item, where)))
    if isinstance(variable, Numeric):
        return _number_or_span(variable, node, path)
    return HasLabel(variable, tuple(label_codes(variable.labels, node, path, variable.name)))


def all_of(parts: Sequence[Event]) -> Event:
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def any_of(parts: Sequence[Event]) -> Event:
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def numbers_of(variable: AnyVariable, path: KeyPath, use: str) -> list[Number]:
    """The ends of a numeric variable, or else its labels as numbers. `use` says in the error what needs them."""
    if isinstance(variable, Numeric):
        return [variable.low, variable.high]
    values: list[Number] = []
    for label in variable.labels.names:
        value = parse(label)
        if value is None:
            hint = "declare a variable with numeric labels under `derived`"
            raise refuse(f"{use} needs numeric labels, and {cite(label)} is not a number", path, hint)
        values.append(value)
    return values


def _keyed(variables: VariableTable, variable: AnyVariable, node: dict[str, Node], path: KeyPath) -> Event:
    def read(key: str, value: Node, where: KeyPath) -> Event:
        if key == "not":
            return Not(read_condition(variables, variable, value, where))
        if key == "same_as":
            return _same_as(variables, variable, value, where)
        if key in RELATIONS:
            return _comparison(variables, variable, cast(Relation, key), value, where)
        raise refuse(f"unknown key {cite(key)}", where, suggest(key, _KEYS), on_key=True)

    parts = read_entries(node, path, read)
    _check_can_be_met(variable, [part for part in parts if isinstance(part, Comparison)], path)
    return all_of(parts)


def _comparison(
    variables: VariableTable, variable: AnyVariable, relation: Relation, node: Node, path: KeyPath
) -> Comparison:
    if not isinstance(variable, Numeric):
        word = next((label for label in variable.labels.names if parse(label) is None), None)
        if word is not None:
            hint = f"list the labels, or write a range such as {variable.labels[0]}..{variable.labels[-1]}"
            raise refuse(f"`{relation}` needs numeric labels, and {cite(word)} is not one", path, hint, on_key=True)
    if isinstance(node, str) and node in variables.by_name and parse(node) is None:
        hint = "`same_as` says that two variables agree, and `minus` compares their means"
        raise refuse(f"`{relation}` compares with a number, and {cite(node)} is a variable", path, hint)
    return Comparison(variable, relation, numbers.number(node, path))


def _number_or_span(variable: Numeric, node: Node, path: KeyPath) -> Event:
    """`3` is that very number, and `3..6` holds both its ends."""
    if isinstance(node, str) and ".." in node:
        low, _, high = node.partition("..")
        parts = [
            Comparison(variable, "at_least", numbers.number(low, path)),
            Comparison(variable, "at_most", numbers.number(high, path)),
        ]
    else:
        parts = [Comparison(variable, "equals", numbers.number(node, path))]
    _check_can_be_met(variable, parts, path)
    return all_of(parts)


def _check_can_be_met(variable: AnyVariable, comparisons: Sequence[Comparison], path: KeyPath) -> None:
    """`above: 50` of a score from 0 to 1 never happens, so a claim that it is rare would pass whatever the data."""
    if not comparisons:
        return
    candidates = values = numbers_of(variable, path, "a comparison")
    if isinstance(variable, Numeric):
        typical = variable.typical_numbers(comparison.number for comparison in comparisons)
        candidates = [number for number in typical if variable.low <= number <= variable.high]
    for candidate in candidates:
        if all(RELATIONS[comparison.relation](candidate, comparison.number) for comparison in comparisons):
            return
    least, most = (number_in_words(end) if isinstance(end, Fraction) else end for end in (min(values), max(values)))
    hint = f"its values run from {least} to {most}"
    raise refuse(f"no value of {cite(variable.name)} meets this", path, hint)


def _same_as(variables: VariableTable, variable: AnyVariable, node: Node, path: KeyPath) -> SameAs:
    if not isinstance(node, str) or not node:
        raise not_text(node, "one variable", path)
    other = variables.find(node, path)
    if other is variable:
        raise refuse(f"{cite(variable.name)} is always the same as itself", path, "name the other variable")
    if isinstance(variable, Numeric) or isinstance(other, Numeric):
        for side in (variable, other):
            numbers_of(side, path, "`same_as` with a number")
    elif max(matching_labels(variable.labels, other.labels)) < 0:
        hint = "declare the same labels for both, with `codes` for a column that spells them differently"
        raise refuse(f"{cite(variable.name)} and {cite(other.name)} have no label in common", path, hint)
    return SameAs(variable, other)

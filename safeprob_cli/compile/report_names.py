"""The names of reports, and finding a report by its name however that is spaced or ordered."""

import json
import re

from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import Labels, quote
from safeprob_cli.model.space import Grid, row_part

_LABEL = r'\s*(?:"(?:[^"\\]|\\.)*"\s*|[^,=|()"]+)'
"""A JSON string, or text without the signs that part a name."""
_ASSIGNMENT = re.compile(rf"({_LABEL})=({_LABEL}(?:\|{_LABEL})*)(?:,|$)")
_MESSAGE_WITH_VALUES = re.compile(rf"({_LABEL})\((.*)\)\s*", re.DOTALL)


def revealing_name(message: str, revealed: Grid, value: int) -> str:
    """Such as `answered(sex=f, ill=no)`."""
    return f"{quote(message)}({revealed.assignment(value)})"


def find_report(scope: Scope, name: str, path: KeyPath, *, on_key: bool = False) -> int | None:
    """The report of this name; None if the name is well formed but no such report can occur."""
    labels = scope.need_reports().labels
    if not labels.matches(name):
        standard = _standard_row(scope.outcomes, name) if scope.from_file else _standard_message(scope, name)
        if standard is not None:
            return labels.exact.get(standard)
    return labels.index(name, "report", path, on_key=on_key)


def _standard_row(outcomes: Grid, name: str) -> str | None:
    """The name of a file's row as reports spell it; None if it is not well formed."""
    codes = _assigned(outcomes, name)
    if codes is None:
        return None
    return ", ".join(map(row_part, outcomes.variables, codes))


def _standard_message(scope: Scope, name: str) -> str | None:
    """The name of a message with what it reveals, as reports spell it; None if it is not well formed."""
    messages = scope.message_names()
    message = messages.find(name)
    if message is not None:
        return None if message in scope.revealed else messages[message]
    match = _MESSAGE_WITH_VALUES.fullmatch(name)
    if match is None:
        return None
    message = _find_label(messages, match[1])
    if message is None or message not in scope.revealed:
        return None
    revealed = scope.revealed[message]
    codes = _assigned(revealed, match[2])
    if codes is None or any(len(choice) > 1 for choice in codes):
        return None
    value = 0
    for variable, (code,) in zip(revealed.variables, codes, strict=True):
        value = value * len(variable.labels) + code
    return revealing_name(messages[message], revealed, value)


def _assigned(grid: Grid, text: str) -> list[list[int]] | None:
    """The labels that `x=1, y=a|b, z=?` gives each variable; None unless it names each of them once."""
    names = Labels(variable.name for variable in grid.variables)
    found: dict[int, list[int]] = {}
    position = 0
    while position < len(text):
        match = _ASSIGNMENT.match(text, position)
        if match is None:
            return None
        index = _find_label(names, match[1])
        if index is None or index in found:
            return None
        codes = _alternatives(grid.variables[index].labels, match[2])
        if codes is None:
            return None
        found[index] = codes
        position = match.end()
    if len(found) < len(names):
        return None
    return [found[index] for index in range(len(names))]


def _alternatives(labels: Labels, text: str) -> list[int] | None:
    """The labels of `a|b`, or all of them for `?`."""
    if text.strip() == "?":
        return list(range(len(labels)))
    codes = set()
    for written in re.findall(_LABEL, text):
        code = _find_label(labels, written)
        if code is None:
            return None
        codes.add(code)
    return sorted(codes)


def _find_label(labels: Labels, written: str) -> int | None:
    written = written.strip()
    try:
        return labels.find(json.loads(written) if written.startswith('"') else written)
    except ValueError:
        return None

"""The names of reports, and finding a report by its name however that is spaced or ordered."""

import json
import re

from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import Labels, quote
from safeprob_cli.model.space import Grid, row_part

_LABEL = r'\s*(?:"(?:[^"\\]|\\.)*"\s*|[^,=|()"]+)'
_ASSIGNMENT = re.compile(rf"({_LABEL})=({_LABEL}(?:\|{_LABEL})*)(?:,|$)")
_CALL = re.compile(rf"({_LABEL})\((.*)\)\s*", re.DOTALL)


def revealing_name(message: str, revealed: Grid, value: int) -> str:
    return f"{quote(message)}({revealed.assignment(value)})"


def find_report(scope: Scope, name: str, path: KeyPath, *, on_key: bool = False) -> int | None:
    """The report of this name; None if the name is well formed but no such report can occur."""
    labels = scope.need_reports().labels
    if not labels.matches(name) and (standard := _standard_name(scope, name)) is not None:
        return labels.exact.get(standard)
    return labels.index(name, "report", path, on_key=on_key)


def _standard_name(scope: Scope, name: str) -> str | None:
    if scope.from_file:
        codes = _assigned(scope.outcomes, name)
        return (codes and ", ".join(map(row_part, scope.outcomes.variables, codes))) or None
    messages = scope.names("message")
    if (message := messages.find(name)) is not None:
        return None if message in scope.revealed else messages[message]
    call = _CALL.fullmatch(name)
    if call is None or (message := _find(messages, call[1])) is None or message not in scope.revealed:
        return None
    revealed = scope.revealed[message]
    codes = _assigned(revealed, call[2])
    if codes is None or any(len(choice) > 1 for choice in codes):
        return None
    value = 0
    for variable, (code,) in zip(revealed.variables, codes, strict=True):
        value = value * len(variable.labels) + code
    return revealing_name(messages[message], revealed, value)


def _assigned(grid: Grid, text: str) -> list[list[int]] | None:
    """The labels that `var=value, var=a|b, var=?` gives each variable."""
    names = Labels(variable.name for variable in grid.variables)
    found: dict[int, list[int]] = {}
    position = 0
    while position < len(text):
        match = _ASSIGNMENT.match(text, position)
        if match is None or (index := _find(names, match[1])) is None or index in found:
            return None
        labels = grid.variables[index].labels
        codes = [_find(labels, label) for label in re.findall(_LABEL, match[2])]
        if match[2].strip() == "?":
            codes = list(range(len(labels)))
        if None in codes:
            return None
        found[index] = sorted({code for code in codes if code is not None})
        position = match.end()
    return [found[index] for index in range(len(names))] if len(found) == len(names) else None


def _find(labels: Labels, written: str) -> int | None:
    written = written.strip()
    try:
        return labels.find(json.loads(written) if written.startswith('"') else written)
    except ValueError:
        return None

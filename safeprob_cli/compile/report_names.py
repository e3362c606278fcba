"""Finding a report by its name, however that is spaced or ordered."""

import json
import re

from safeprob_cli.compile.gathering import need
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import Labels, quote
from safeprob_cli.model.space import Grid, row_part

_LABEL = r'\s*(?:"(?:[^"\\]|\\.)*"\s*|[^,=|()"]+)'
"""A JSON string, or text without the signs that part a name."""
_ASSIGNMENT = re.compile(rf"({_LABEL})=({_LABEL}(?:\|{_LABEL})*)(?:,|$)")
_ASSIGNMENTS = re.compile(rf"(?:{_ASSIGNMENT.pattern})++")
_MESSAGE_WITH_VALUES = re.compile(rf"({_LABEL})\((.*)\)\s*", re.DOTALL)


def find_report(scope: Scope, name: str, path: KeyPath, *, on_key: bool = False) -> int | None:
    """The report of this name; None if the name is well formed but no such report can occur."""
    labels = need(scope.reports).labels
    if not labels.matches(name):
        standard = _standard_values(scope.outcomes, name) if scope.from_file else _standard_message(scope, name)
        if standard is not None:
            return labels.exact.get(standard)
    return labels.index(name, "report", path, on_key=on_key)


def _standard_message(scope: Scope, name: str) -> str | None:
    """The name of a message with what it reveals, as reports spell it; None if it is not well formed."""
    messages = need(scope.messages)
    message = messages.find(name)
    if message is not None:
        return None if message in scope.revealed else messages[message]
    match = _MESSAGE_WITH_VALUES.fullmatch(name)
    if match is None:
        return None
    message = _find_label(messages, match[1])
    if message is None or message not in scope.revealed:
        return None
    values = _standard_values(scope.revealed[message], match[2], exact=True)
    return values and f"{quote(messages[message])}({values})"


def _standard_values(grid: Grid, text: str, *, exact: bool = False) -> str | None:
    """A text such as `x=1, y=a|b, z=?` as reports spell it.

    None unless it names each variable once, and if `exact` with one label.
    """
    names = Labels(variable.name for variable in grid.variables)
    assignments = _ASSIGNMENT.findall(text) if _ASSIGNMENTS.fullmatch(text) else []
    written = {_find_label(names, name): labels for name, labels in assignments}
    if len(assignments) != len(names) or written.keys() != set(range(len(names))):
        return None
    codes = [_alternatives(variable.labels, written[index]) for index, variable in enumerate(grid.variables)]
    if not all(codes) or (exact and max(map(len, codes)) > 1):
        return None
    return ", ".join(map(row_part, grid.variables, codes))


def _alternatives(labels: Labels, text: str) -> list[int]:
    """The labels of `a|b`, or all of them for `?`. Empty if one is unknown."""
    if text.strip() == "?":
        return list(range(len(labels)))
    codes = {_find_label(labels, written) for written in re.findall(_LABEL, text)}
    return [] if None in codes else sorted(code for code in codes if code is not None)


def _find_label(labels: Labels, written: str) -> int | None:
    written = written.strip()
    try:
        return labels.find(json.loads(written) if written.startswith('"') else written)
    except ValueError:
        return None

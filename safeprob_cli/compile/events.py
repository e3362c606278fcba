"""Events: a mapping is an *and*, a list an *or*, and `{not: EVENT}` the complement."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.compile.report_names import find_report
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import KeyPath, each, refuse
from safeprob_cli.labels import Labels, cite, quote
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import distinct, marks
from safeprob_cli.numerics.ratios import Indices, Mask
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, items, text, texts, unexpected

_WORDS_SHOWN = 6


class Points(NamedTuple):
    """Where an event is evaluated: at outcomes, with their reports and the task if those are decided."""

    outcome: Indices
    report: Indices | None = None
    task: int = ANY_TASK


def cells(scope: Scope, task: int = ANY_TASK) -> Points:
    reports = scope.need_reports()
    return Points(reports.cell_outcome, reports.cell_report, task)


def holds(scope: Scope, node: Node, path: KeyPath, points: Points) -> Mask:
    """Whether the event holds at each point."""
    if _is_plain(scope, node):
        return marks(outcomes_in(scope, node, path), scope.outcomes.size)[points.outcome]
    result = np.full(len(points.outcome), isinstance(node, dict))
    if isinstance(node, dict):
        conditions = list(entries(node, path, "an event"))
        _check_distinct(scope, node, path)
        each(lambda *entry: np.logical_and(result, _condition(scope, points, *entry), out=result), conditions)
    else:
        parts = items(node, path, "an event")
        each(lambda part, where: np.logical_or(result, holds(scope, part, where, points), out=result), parts)
    return result


def _check_distinct(scope: Scope, event: dict[str, Node], path: KeyPath) -> None:
    """Two spellings of one variable would quietly make an event that never holds."""
    names, seen = Labels(scope.variables), set()
    for key in event:
        if (variable := names.find(key)) is not None and variable in seen:
            raise refuse(f"{cite(names[variable])} is listed twice", (*path, key), on_key=True)
        seen.add(variable)


def outcomes_in(scope: Scope, node: Node, path: KeyPath) -> Indices:
    """The outcomes of an event, in any order and perhaps repeated. A small event takes little time."""
    variables = scope.outcomes.variables
    if isinstance(node, str) or (isinstance(node, list) and all(type(item) is str for item in node)):
        if len(variables) == 1 or node == []:
            return _array(label_codes(variables[0].labels, node, path, "outcome"))
        hint = f"write it like {{{variables[0].name}: {variables[0].labels[0]}}}"
        raise unexpected(node, "an event that names its variables", path, hint)
    if not _is_plain(scope, node):
        return np.flatnonzero(holds(scope, node, path, Points(np.arange(scope.outcomes.size))))
    if isinstance(node, list):
        found: list[Indices] = []

        def gather(part: Node, where: KeyPath) -> None:
            found.append(outcomes_in(scope, part, where))
            if len(found) % 16 == 0 and sum(map(len, found)) > scope.outcomes.size:
                found[:] = [distinct(np.concatenate(found))[0]]

        each(gather, items(node, path, "an event"))
        return np.concatenate(found)

    def offsets(name: str, labels: Labels, stride: int, _: None) -> Indices:
        codes = label_codes(labels, node[name], (*path, name), name) if name in node else range(len(labels))
        return (_array(codes) if isinstance(codes, range) else distinct(_array(codes))[0]) * stride

    members = np.zeros(1, dtype=np.int64)
    for part in each(offsets, variables):
        members = (members[:, None] + part).ravel()
    return members


def _array(codes: Sequence[int]) -> Indices:
    return np.arange(codes.start, codes.stop) if isinstance(codes, range) else np.array(codes, dtype=np.int64)


def _is_plain(scope: Scope, node: Node) -> bool:
    """Whether an event names declared variables only, so that its outcomes can be listed directly."""
    if isinstance(node, dict):
        return all(any(key == variable.name for variable in scope.outcomes.variables) for key in node)
    return isinstance(node, str) or all(_is_plain(scope, item) for item in node)


def label_codes(labels: Labels, node: Node, path: KeyPath, kind: str) -> Sequence[int]:
    """The labels that a label, a range, a list of those or `{not: ...}` stands for."""
    if isinstance(node, dict) and list(node) == ["not"]:
        excluded = _array(label_codes(labels, node["not"], (*path, "not"), kind))
        return np.flatnonzero(~marks(excluded, len(labels))).tolist()
    if isinstance(node, list):
        try:
            return list(map(labels.exact.__getitem__, node))
        except (KeyError, TypeError):
            found: set[int] = set()
            each(lambda item, at: found.update(label_codes(labels, item, at, kind)), items(node, path, "labels"))
            return sorted(found)
    label = text(node, path, "a label")
    span = None if labels.matches(label) else labels.span(label)
    if span is not None and not span:
        raise refuse(f"the range {cite(label)} runs against the declared order", path, "swap its ends")
    if span is None and "," in label and not labels.matches(label):
        raise refuse(f"unknown {kind} {cite(label)}", path, "put a list of labels in [brackets]")
    return span or [labels.index(label, kind, path)]


def _condition(scope: Scope, points: Points, key: str, node: Node, path: KeyPath) -> Mask:
    if key == "not":
        return ~holds(scope, node, path, points)
    if key == "task" and points.task != ANY_TASK:
        return np.full(len(points.outcome), points.task in label_codes(scope.names(key), node, path, key))
    if key in ("message", "report", "missing") and points.report is not None:
        return _reports_where(scope, key, node, path)[points.report]
    if key in ("message", "report", "missing", "task"):
        raise refuse(f"'{key}' is not yet decided here", path, on_key=True)
    variable = scope.variable(key, path, on_key=True)
    chosen = marks(_array(label_codes(variable.labels, node, path, variable.name)), len(variable.labels) + 1)
    return chosen[variable.of(points.outcome)]


def _reports_where(scope: Scope, key: str, node: Node, path: KeyPath) -> Mask:
    reports = scope.need_reports()
    count = len(reports.labels)
    if key == "message" and not scope.from_file:
        return marks(_array(label_codes(reports.messages, node, path, key)), len(reports.messages))[reports.message]
    if key != "missing":
        found = each(lambda name, where: find_report(scope, name, where), texts(node, path, "a report"))
        return marks(_array([report for report in found if report is not None]), count)
    left_open = np.zeros(count, dtype=np.bool_)
    same_report = reports.cell_report[1:] == reports.cell_report[:-1]
    for variable in scope.grid(node, path).variables:
        codes = variable.of(reports.cell_outcome)
        left_open[reports.cell_report[1:][same_report & (codes[1:] != codes[:-1])]] = True
    return left_open


def keys_of(node: Node) -> list[str]:
    """The variables and reserved words that an event uses as keys."""
    if isinstance(node, dict):
        return [*node, *keys_of(node.get("not", ""))]
    return [key for item in node for key in keys_of(item)] if isinstance(node, list) else []


def in_words(node: Node, joint: str = " or ") -> str:
    """A valid event, briefly."""
    if isinstance(node, str):
        return quote(node)
    if isinstance(node, list):
        parts = [_bracketed(item) for item in node[:_WORDS_SHOWN]] + ["..."] * (len(node) > _WORDS_SHOWN)
        return joint.join(parts) or "nothing"
    return " and ".join(map(_condition_in_words, node, node.values())) or "anything"


def _bracketed(node: Node) -> str:
    return in_words(node) if isinstance(node, str) or len(node) < 2 else f"({in_words(node)})"


def _condition_in_words(key: str, node: Node) -> str:
    if key == "not":
        return f"not {_bracketed(node)}"
    return f"{_bracketed(node)} missing" if key == "missing" else f"{key}={in_words(node, '|')}"

"""`outcomes` and `derived`."""

import math
import re
from collections.abc import Sequence

import numpy as np

from safeprob_cli.compile.events import outcomes_in
from safeprob_cli.compile.scope import RESERVED, Scope
from safeprob_cli.errors import KeyPath, each, refuse
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, texts, unexpected

MAX_OUTCOMES = 2**22
MAX_VARIABLES = 1000

INTEGER_RANGE = re.compile(r"\s*(-?[0-9]{1,100})\s*\.\.\s*(-?[0-9]{1,100})\s*")

_Run = tuple[str | range, int, KeyPath]
"""A label, or integers and the width to which zeros pad them; and its place."""


def read_outcomes(node: Node) -> Grid:
    path = ("outcomes",)
    declared = list(entries(node, path, "labels")) if isinstance(node, dict) else [("outcome", node, path)]
    if not declared:
        raise refuse("there must be at least one variable", path)
    runs = each(_runs, declared)
    sizes = [sum(1 if isinstance(run, str) else run.stop - run.start for run, _, _ in part) for part in runs]
    check_size(sizes)
    return grid_of([name for name, _, _ in declared], each(_labels, [(part,) for part in runs]))


def check_size(sizes: Sequence[int]) -> None:
    if len(sizes) > MAX_VARIABLES:
        raise refuse(f"there may be at most {MAX_VARIABLES:,} variables", ("outcomes",))
    if (size := math.prod(sizes)) > MAX_OUTCOMES:
        count = f"{size:,}" if size < 10**15 else f"about 10^{math.log10(size):.0f}"
        hint = "merge labels, or leave out variables that no message or task uses"
        raise refuse(f"this makes {count} outcomes, and the limit is {MAX_OUTCOMES:,}", ("outcomes",), hint)


def grid_of(names: Sequence[str], labels: Sequence[Labels]) -> Grid:
    strides = [math.prod(map(len, labels[index + 1 :])) for index in range(len(labels))]
    return Grid(tuple(map(Variable, names, labels, strides)))


def check_name(name: str, path: KeyPath) -> None:
    if fold(name) in RESERVED:
        raise refuse(f"{cite(name)} is reserved", path, "give the variable another name", on_key=True)


def _runs(name: str, node: Node, path: KeyPath) -> list[_Run]:
    check_name(name, path)
    if isinstance(node, str) and not INTEGER_RANGE.fullmatch(node):
        raise unexpected(node, "a list of labels or a range such as 1..6", path, "write it like [a, b, c]")
    if not node:
        raise refuse("there must be at least one label", path)
    runs: list[_Run] = []
    for label, where in texts(node, path, "a label"):
        if ".." not in label or not (match := INTEGER_RANGE.fullmatch(label)):
            runs.append((label, 0, where))
        elif int(match[1]) > int(match[2]):
            raise refuse(f"the range {cite(label)} is empty", where, f"write {match[2]}..{match[1]}")
        else:
            width = len(match[1]) if match[1].startswith("0") else 0
            runs.append((range(int(match[1]), int(match[2]) + 1), width, where))
    return runs


def _labels(runs: list[_Run]) -> Labels:
    if len(runs) == 1 and isinstance(run := runs[0][0], range) and not runs[0][1]:
        return Labels(run)
    seen: dict[str, None] = {}
    for run, width, path in runs:
        for label in [run] if isinstance(run, str) else (str(value).zfill(width) for value in run):
            if label in seen:
                raise refuse(f"the label {cite(label)} is declared twice", path)
            seen[label] = None
    return Labels(seen)


def read_derived(scope: Scope, node: Node) -> None:
    """Add each derived variable to the scope, where later ones can use it."""

    def declare(name: str, definition: Node, path: KeyPath) -> None:
        check_name(name, path)
        if name in scope.variables:
            raise refuse(f"there already is a variable {cite(name)}", path, on_key=True)
        variable = None
        try:
            variable = _partition(scope, name, definition, path)
        finally:
            scope.variables[name] = variable

    each(declare, entries(node, ("derived",), "a mapping of variables to their labels' events"))


def _partition(scope: Scope, name: str, node: Node, path: KeyPath) -> Variable:
    parts = list(entries(node, path, "a mapping of labels to events"))
    if not parts:
        raise refuse("there must be at least one label", path)
    labels = Labels(label for label, _, _ in parts)
    codes = np.full(scope.outcomes.size, -1)

    def assign(code: int, event: Node, where: KeyPath) -> None:
        members = outcomes_in(scope, event, where)
        if scope.live is not None:
            taken = members[(codes[members] >= 0) & scope.live[members]]
            if len(taken):
                both = f"{cite(labels[codes[taken[0]]])} and {cite(labels[code])}"
                raise refuse(f"{name_outcomes(scope, taken[:1])} is both {both}", where)
        codes[members] = code

    each(assign, [(code, event, where) for code, (_, event, where) in enumerate(parts)])
    if scope.live is None:
        codes[codes < 0] = 0
    elif len(left := np.flatnonzero((codes < 0) & scope.live)):
        hint = "a derived variable gives every outcome one label"
        raise refuse(f"{cite(name)} has no label for {name_outcomes(scope, left)}", path, hint, on_key=True)
    return Variable(name, labels, derived=codes)


def name_outcomes(scope: Scope, outcomes: Indices) -> str:
    """The first of some outcomes, and how many more there are."""
    more = f" and {len(outcomes) - 1:,} more" if len(outcomes) > 1 else ""
    return f"the outcome {cite(scope.outcomes.name(int(outcomes[0])))}{more}"

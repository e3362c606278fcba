"""Sets of labels: one label, `low..high`, a list of those, or `{not: ...}`."""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.compile.gathering import read_items
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.spec.nodes import Node, not_text


def label_codes(labels: Labels, node: Node, path: KeyPath, kind: str) -> Sequence[int]:
    """The indices of the labels that a node stands for, perhaps repeated. `kind` names them in errors."""
    if isinstance(node, list):
        return _listed(labels, node, path, kind)
    if isinstance(node, dict) and list(node) == ["not"]:
        excluded = label_codes(labels, node["not"], (*path, "not"), kind)
        return list(other_codes(labels, excluded).tolist())
    if not isinstance(node, str) or not node:
        raise not_text(node, "a label", path)
    if not labels.matches(node):
        span = labels.span(node)
        if span:
            return span
        if span is not None:
            raise refuse(f"the range {cite(node)} runs against the declared order", path, "swap its ends")
        if "," in node:
            raise refuse(f"unknown {kind} {cite(node)}", path, "put a list of labels in [brackets]")
    return [labels.index(node, kind, path)]


def _listed(labels: Labels, items: list[Node], path: KeyPath, kind: str) -> list[int]:
    exact = labels.exact
    try:
        return [exact[item] for item in items]  # type: ignore[index]
    except (KeyError, TypeError):  # Not all are labels typed exactly, as those of a huge spec are.
        found: set[int] = set()
        read_items(items, path, lambda item, where: found.update(label_codes(labels, item, where, kind)))
        return sorted(found)


def other_codes(labels: Labels, codes: Sequence[int]) -> Indices:
    return np.flatnonzero(~marks(np.array(codes, dtype=np.int64), len(labels)))

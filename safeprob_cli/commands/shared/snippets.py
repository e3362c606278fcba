"""YAML for users to paste."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from safeprob_cli.model.problem import Reports
from safeprob_cli.numerics.ratios import Indices

Tree = str | Collection[Any]
"""Text, or a list or a mapping of trees."""

_WIDTH = 80
_PLAIN = re.compile(r"[^\W_](?:[\w ./+-]*[\w./+-])?")


def scalar(text: str) -> str:
    """A label as YAML reads it back unchanged, in block or flow style."""
    if _PLAIN.fullmatch(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)


def flow(tree: Tree) -> str:
    """On one line."""
    if isinstance(tree, Mapping):
        return f"{{{', '.join(f'{scalar(key)}: {flow(item)}' for key, item in tree.items())}}}"
    return scalar(tree) if isinstance(tree, str) else f"[{', '.join(map(flow, tree))}]"


def coarsening(reports: Reports, group: Indices, updates: Sequence[str]) -> str:
    """An update, to stand beside those declared, that joins the reports of each group.

    A message stands for its reports where all of them are in one group.
    """
    message = reports.message
    split = np.zeros(len(reports.messages), dtype=np.bool_)
    split[message[1:][(message[1:] == message[:-1]) & (group[1:] != group[:-1])]] = True
    members: dict[int, dict[str, None]] = {}
    for report in np.flatnonzero(np.bincount(group)[group] > 1).tolist():
        name = reports.labels[report] if split[message[report]] else reports.messages[message[report]]
        members.setdefault(group.item(report), {})[name] = None
    titles = ("repaired", *(f"repaired {number}" for number in range(2, len(updates) + 2)))
    title = next(title for title in titles if title not in updates)
    lines = [] if updates else ["updates:"]
    lines += [f"  {title}:", "    coarsen:"]
    for number, names in enumerate(members.values(), 1):
        short = f"      group {number}: {flow(list(names))}"
        long = [f"      group {number}:", *(f"        - {scalar(name)}" for name in names)]
        lines += [short] if len(short) <= _WIDTH else long
    return "\n".join(lines)

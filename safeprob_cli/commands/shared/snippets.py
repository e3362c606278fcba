"""YAML for users to paste."""

import itertools
import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from safeprob_cli.labels import fold

Tree = str | Collection[Any]
"""Text, or a list or a mapping of trees."""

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


def finest_updates(tasks: Sequence[str] | None, declared: Sequence[str]) -> str:
    """Entries of `coarsen: finest` to stand beside the declared updates: one for each task, or else one for all."""
    taken = set(map(fold, declared))
    titles = (f"finest {number}" if number > 1 else "finest" for number in itertools.count(1))
    unused = (title for title in titles if title not in taken)
    entries = [{}] if tasks is None else [{"task": task} for task in tasks]
    lines = [f"  {next(unused)}: {flow({'coarsen': 'finest'} | entry)}" for entry in entries]
    return "\n".join(lines if declared else ["updates:", *lines])

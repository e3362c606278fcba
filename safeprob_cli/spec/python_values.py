"""A spec that is given as a Python mapping, as the tree of text that its author would have typed."""

import datetime
import enum
import numbers
import os
from collections.abc import Iterable, Mapping

import numpy as np

from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.spec import MAX_NESTING_DEPTH, MAX_NUMBER_CHARACTERS
from safeprob_cli.spec.nodes import Node


def node_of(value: object, path: KeyPath = ()) -> Node:
    """A copy in which every scalar is text. Raises InputError for a value that a spec cannot hold."""
    if len(path) > MAX_NESTING_DEPTH:
        raise refuse(f"a spec may nest at most {MAX_NESTING_DEPTH} levels deep", path[:1])
    if isinstance(value, Mapping):
        return _mapping(value, path)
    if isinstance(value, range) and value.step == 1 and value:
        return f"{value[0]}..{value[-1]}"
    if isinstance(value, set | frozenset):
        raise refuse("a set has no order, and the order of a spec's items can matter", path, "use a list")
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return _text(value[()], path)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [node_of(item, (*path, index)) for index, item in enumerate(value)]
    return _text(value, path)


def _mapping(mapping: Mapping[object, object], path: KeyPath) -> dict[str, Node]:
    entries: dict[str, Node] = {}
    for key, value in mapping.items():
        text = _text(key, path)
        if text in entries:
            raise refuse(f"duplicate key {cite(text)}", (*path, text), "remove or rename one of the two", on_key=True)
        entries[text] = node_of(value, (*path, text))
    return entries


def _text(value: object, path: KeyPath) -> str:
    """True is `true`, as in a table's column of booleans, and never the label `yes`. A float is what it prints as."""
    if isinstance(value, enum.Enum):
        return _text(value.value, path)
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if not isinstance(value, str | numbers.Number | datetime.date | datetime.time):
        raise refuse(f"a spec cannot hold a value of type {type(value).__name__}", path, "use text or a number")
    try:
        return str(value)
    except ValueError:  # Python prints no integer of thousands of digits.
        raise refuse(f"a number may have at most {MAX_NUMBER_CHARACTERS:,} characters", path) from None

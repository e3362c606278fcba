"""Lines and columns for key paths. They are found by a second parse, which only errors and annotations need."""

import itertools
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import yaml

from safeprob_cli.errors import Fault, KeyPath
from safeprob_cli.spec.document import event_parser

Position = tuple[int, int]
"""A line and a column, each from 1."""


def place_faults(faults: Iterable[Fault], file: str, data: bytes) -> list[Fault]:
    """Give each fault that lies in the spec its file, line, column and excerpt."""
    faults = list(faults)
    places = _Places(data, [fault.path for fault in faults if fault.file is None and fault.line is None])
    text = data.decode(json.detect_encoding(data), "replace")  # As YAML does: UTF-8, or UTF-16 after a byte order mark.
    lines = re.split(r"\r\n?|\n", text)

    def place(fault: Fault) -> Fault:
        if fault.file is not None:
            return fault
        line, column = places.of(fault.path, fault.on_key) if fault.line is None else (fault.line, fault.column or 1)
        excerpt = lines[line - 1] if line <= len(lines) else None
        return fault._replace(file=file, line=line, column=column, excerpt=excerpt)

    return [place(fault) for fault in faults]


def place_in_mapping(fault: Fault, name: str, spec: Mapping[Any, Any]) -> Fault:
    """A spec that was given in Python has no lines, so a fault's file is like `spec['claims']['helps']`."""
    subscripts = "".join(f"[{step!r}]" for step in _written_steps(spec, fault.path))
    return fault._replace(file=fault.file or name + subscripts)


def _written_steps(value: Any, path: KeyPath) -> KeyPath:
    """The path, without the index that a name gets when it stands alone for a list of one."""
    for step in path[:-1]:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return path
    return path[:-1] if isinstance(value, str) else path


class _Places:
    """Where the keys and values on the way to some paths start."""

    def __init__(self, data: bytes, paths: Collection[KeyPath]) -> None:
        self.wanted = {path[:length] for path in paths for length in range(len(path) + 1)}
        self.keys: dict[KeyPath, Position] = {}
        self.values: dict[KeyPath, Position] = {}
        if not paths:
            return
        self.events = iter(event_parser(data).get_event, None)
        for event in self.events:
            if isinstance(event, yaml.CollectionStartEvent):
                self._visit(event, ())
                break

    def of(self, path: KeyPath, on_key: bool) -> Position:
        """The place of a path's key or value; of its nearest ancestor's key if it is not written out."""
        if on_key and path in self.keys:
            return self.keys[path]
        if path in self.values:
            return self.values[path]
        if not path:
            return 1, 1
        stands_alone_for_a_list = path[-1] == 0 and path[:-1] in self.values
        return self.of(path[:-1], on_key=not stands_alone_for_a_list)

    def _visit(self, event: Any, path: KeyPath) -> None:
        if path in self.wanted:
            starts_on_next_line = isinstance(event, yaml.CollectionStartEvent) and not event.flow_style
            self.values[path] = self.keys[path] if starts_on_next_line and path in self.keys else _position(event)
        if isinstance(event, yaml.SequenceStartEvent):
            for index, item in enumerate(self._items()):
                self._visit(item, (*path, index))
        elif isinstance(event, yaml.MappingStartEvent):
            for key in self._items():
                child = (*path, getattr(key, "value", ""))
                if child in self.wanted:
                    self.keys[child] = _position(key)
                self._visit(next(self.events), child)

    def _items(self) -> Iterator[Any]:
        """The first event of each item, or key, that is left in the current collection."""
        return itertools.takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), self.events)


def _position(event: Any) -> Position:
    return event.start_mark.line + 1, event.start_mark.column + 1

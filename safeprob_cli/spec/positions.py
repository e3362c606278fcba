"""Lines and columns for key paths. They are found by a second parse, which only errors and annotations need."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

import yaml
from yaml._yaml import CParser

from safeprob_cli.errors import Fault, KeyPath

Position = tuple[int, int]


def locate(data: bytes, wanted: Collection[tuple[KeyPath, bool]]) -> list[Position]:
    """For each path, the place of its key or its value; of its nearest ancestor if it is not written out."""
    prefixes = {path[:length] for path, _ in wanted for length in range(len(path) + 1)}
    keys, values = _walk(data, prefixes) if wanted else ({}, {})

    def place(path: KeyPath, on_key: bool) -> Position:
        if path in values:
            return keys.get(path, values[path]) if on_key else values[path]
        return place(path[:-1], True) if path else (1, 1)

    return [place(path, on_key) for path, on_key in wanted]


def _walk(data: bytes, wanted: set[KeyPath]) -> tuple[dict[KeyPath, Position], dict[KeyPath, Position]]:
    keys: dict[KeyPath, Position] = {}
    values: dict[KeyPath, Position] = {}
    parser: Any = CParser(data)

    def position(event: Any) -> Position:
        return event.start_mark.line + 1, event.start_mark.column + 1

    def visit(event: Any, path: KeyPath) -> None:
        if path not in wanted:
            depth = int(isinstance(event, yaml.CollectionStartEvent))
            while depth:
                event = parser.get_event()
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            return
        is_block = isinstance(event, yaml.CollectionStartEvent) and not event.flow_style
        values[path] = keys[path] if is_block and path in keys else position(event)
        if isinstance(event, yaml.SequenceStartEvent):
            for index, item in enumerate(iter(next_item, None)):
                visit(item, (*path, index))
        elif isinstance(event, yaml.MappingStartEvent):
            for key in iter(next_item, None):
                child = (*path, getattr(key, "value", ""))
                if child in wanted:
                    keys[child] = position(key)
                visit(parser.get_event(), child)

    def next_item() -> Any:
        event = parser.get_event()
        return None if isinstance(event, yaml.CollectionEndEvent) else event

    while (event := parser.get_event()) is not None:
        if isinstance(event, yaml.CollectionStartEvent):
            visit(event, ())
            break
    return keys, values


def place_faults(faults: Iterable[Fault], file: str, data: bytes) -> list[Fault]:
    """Give each fault that lies in the spec its file, line, column and excerpt."""
    faults = list(faults)
    found = iter(locate(data, [(f.path, f.on_key) for f in faults if f.file is None and f.line is None]))
    lines = re.split(r"\r\n?|\n", data.decode(json.detect_encoding(data), "replace"))

    def place(fault: Fault) -> Fault:
        line, column = next(found) if fault.line is None else (fault.line, fault.column or 1)
        excerpt = lines[line - 1] if line <= len(lines) else None
        return fault._replace(file=file, line=line, column=column, excerpt=excerpt)

    return [place(fault) if fault.file is None else fault for fault in faults]

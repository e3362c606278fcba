"""YAML as a tree of text.

PyYAML's loaders turn `yes` and `on` into one key, `1:2` into 62 and `0.1` into a float, and keep the last of two
equal keys. Building the tree from the C parser's events avoids all that, and is several times faster.
"""

import json
import re
from typing import Any, NamedTuple

import yaml

from safeprob_cli.errors import Fault, InputError, KeyPath
from safeprob_cli.labels import cite
from safeprob_cli.limits.spec import MAX_ALIASED_NODES, MAX_NESTING_DEPTH, MAX_SPEC_BYTES
from safeprob_cli.spec.nodes import Node

_DECIMAL_TAIL = re.compile(r"[0-9]+%?")
_TEXT_TAGS = (None, "tag:yaml.org,2002:str")


class Document(NamedTuple):
    root: Node
    faults: list[Fault]
    """Those that leave the rest readable."""


def parse_document(data: bytes) -> Document:
    if len(data) > MAX_SPEC_BYTES:
        raise InputError([Fault(f"a spec may have at most {MAX_SPEC_BYTES // 2**20} MiB", line=1, column=1)])
    try:
        return _Builder().build(event_parser(data))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, data) from None
    except yaml.reader.ReaderError as error:
        before = data[: error.position]
        line, column = before.count(b"\n") + 1, len(before) - before.rfind(b"\n")
        fault = Fault(f"this is not YAML text: {error.reason}", hint="save the file as UTF-8")
        raise InputError([fault._replace(line=line, column=column)]) from None


def event_parser(data: bytes) -> Any:
    """libyaml's parser. PyYAML's own is many times slower, and differs in what it accepts."""
    if not yaml.__with_libyaml__:
        hint = "install a wheel that has it: pip install --force-reinstall --only-binary pyyaml pyyaml"
        raise InputError(
            [Fault("this PyYAML was built without libyaml, which safeprob needs", hint=hint, file="PyYAML")]
        )
    return yaml.CBaseLoader(data)


def text_of(data: bytes) -> str:
    """A spec as YAML decodes it: UTF-8, or UTF-16 after a byte order mark."""
    return data.decode(json.detect_encoding(data), "replace")


def _at(mark: Any, message: str, hint: str | None = None) -> InputError:
    return InputError([Fault(message, hint=hint, line=mark.line + 1, column=mark.column + 1)])


def _syntax_error(error: yaml.MarkedYAMLError, data: bytes) -> InputError:
    mark, context = error.problem_mark, error.context or ""
    assert mark is not None
    line = b"".join(data.splitlines()[mark.line : mark.line + 1])
    hint = "check the indentation, and put quotes around text that holds ': ' or starts with a symbol"
    if line.lstrip(b" ").startswith(b"\t"):
        hint = "indent with spaces, not tabs"
    elif any(
        "\N{NO-BREAK SPACE}".encode() in near for near in data.splitlines()[max(mark.line - 1, 0) : mark.line + 1]
    ):
        hint = "replace the no-break spaces here with plain ones"
    elif error.context_mark is not None and ("flow" in context or "quoted" in context):
        hint = f"check the bracket or quote opened on line {error.context_mark.line + 1}, and what it holds"
    return _at(mark, f"invalid YAML: {error.problem} {context}".strip(), hint)


class _Builder:
    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.anchors: dict[str, Node] = {}
        self.extents: dict[int, tuple[int, int]] = {}
        self.aliased = 0
        self.open: list[tuple[list[Any], Any]] = []
        """For each unfinished collection, its parent's items so far and its own start event."""

    def build(self, parser: Any) -> Document:
        items: list[Any] = []
        next_event, scalar = parser.get_event, yaml.ScalarEvent
        while (event := next_event()) is not None:
            kind = type(event)
            if kind is scalar:
                items.append(event.value)
                if event.anchor or event.tag:
                    self._decorate(event, event.value)
            elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
                self._check_place(items, event, 1)
                self.open.append((items, event))
                items = []
            elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
                node = items if kind is yaml.SequenceEndEvent else self._mapping(items)
                items, start = self.open.pop()
                items.append(node)
                if start.anchor or start.tag:
                    self._decorate(start, node)
            elif kind is yaml.AliasEvent:
                items.append(self._alias(items, event))
            elif kind is yaml.DocumentStartEvent:
                document = event
            elif kind is yaml.DocumentEndEvent:
                items = [item for item in items if item != ""]
                if len(items) > 1:
                    raise _at(document.start_mark, "a second YAML document", "keep one spec in a file")
        return Document(items[0] if items else "", self.faults)

    def _decorate(self, event: Any, node: Node) -> None:
        if event.tag not in _TEXT_TAGS:
            hint = "put quotes around a label that starts with '!'; the complement of an event is {not: EVENT}"
            raise _at(event.start_mark, f"YAML tags such as {cite(event.tag)} are not used here", hint)
        if event.anchor:
            self.anchors[event.anchor] = node

    def _check_place(self, items: list[Any], event: Any, depth: int) -> None:
        if len(self.open) + depth > MAX_NESTING_DEPTH:
            raise _at(event.start_mark, f"a spec may nest at most {MAX_NESTING_DEPTH} levels deep")
        if depth and self.open and type(self.open[-1][1]) is yaml.MappingStartEvent and len(items) % 2 == 0:
            raise _at(event.start_mark, "a key must be text", "put quotes around it")

    def _alias(self, items: list[Any], event: Any) -> Node:
        if event.anchor not in self.anchors:
            raise _at(event.start_mark, f"no finished anchor {cite(event.anchor)} stands before this alias")
        node = self.anchors[event.anchor]
        size, depth = self._extent(node)
        self._check_place(items, event, depth)
        self.aliased += size
        if self.aliased > MAX_ALIASED_NODES:
            raise _at(event.start_mark, f"aliases may repeat at most {MAX_ALIASED_NODES:,} items in all")
        return node

    def _extent(self, node: Node) -> tuple[int, int]:
        """The number of nodes and the depth, were every alias written out."""
        if isinstance(node, str):
            return 1, 0
        if id(node) not in self.extents:
            parts = [self._extent(child) for child in (node.values() if isinstance(node, dict) else node)]
            depth = max((depth for _, depth in parts), default=0)
            self.extents[id(node)] = 1 + sum(size for size, _ in parts), 1 + depth
            self.anchors[f"kept alive {id(node)}"] = node  # an id must not be used twice; no anchor has a space
        return self.extents[id(node)]

    def _mapping(self, items: list[Any]) -> dict[str, Any]:
        keys, values = items[::2], items[1::2]
        if "" in values and self.open[-1][1].flow_style:
            keys, values = self._rejoin_decimal_commas(keys, values)
        mapping = dict(zip(keys, values, strict=True))
        if len(mapping) < len(keys):
            seen: set[str] = set()
            for key in keys:
                if key in seen:
                    hint = "remove or rename one of the two"
                    self.faults.append(Fault(f"duplicate key {cite(key)}", (*self._path(), key), hint, True))
                seen.add(key)
        merged = mapping.get("<<", "")
        sources = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(source, dict) for source in sources):
            return mapping
        del mapping["<<"]
        inherited: dict[str, Any] = {}
        for source in sources:
            inherited |= {key: value for key, value in source.items() if key not in inherited}
        return inherited | mapping

    @staticmethod
    def _rejoin_decimal_commas(keys: list[str], values: list[Any]) -> tuple[list[str], list[Any]]:
        """YAML reads `{a: 0,5}` as two entries. Put `0,5` back together, so that its error names the cause."""
        kept_keys: list[str] = []
        kept: list[Any] = []
        for key, value in zip(keys, values, strict=True):
            after_digit = kept and isinstance(kept[-1], str) and kept[-1][-1:].isdigit()
            if value == "" and after_digit and _DECIMAL_TAIL.fullmatch(key):
                kept[-1] += f",{key}"
            else:
                kept_keys.append(key)
                kept.append(value)
        return kept_keys, kept

    def _path(self) -> KeyPath:
        """Of the innermost unfinished collection."""
        return tuple(
            items[-1] if type(parent) is yaml.MappingStartEvent else len(items)
            for (_, parent), (items, _) in zip(self.open, self.open[1:], strict=False)
        )

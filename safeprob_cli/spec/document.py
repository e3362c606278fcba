"""YAML as a tree of text.

PyYAML's loaders turn `yes` and `on` into one key, `1:2` into 62 and `0.1` into a float, and keep the last of two
equal keys. Building the tree from the C parser's events avoids all that, and is several times faster.
"""

import itertools
import re
from collections import ChainMap, Counter
from typing import Any, NamedTuple

import yaml

from safeprob_cli.errors import Fault, InputError, KeyPath
from safeprob_cli.labels import cite
from safeprob_cli.limits.spec import MAX_ALIASED_NODES, MAX_NESTING_DEPTH, MAX_SPEC_BYTES
from safeprob_cli.spec.nodes import Node

_DECIMAL_TAIL = re.compile(r"[0-9]+%?")
_TEXT_TAGS = (None, "tag:yaml.org,2002:str")
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()


class Document(NamedTuple):
    root: Node
    faults: list[Fault]
    """Those that leave the rest readable."""


def parse_document(data: bytes) -> Document:
    """The one YAML document in `data`. Raises InputError, with a line and a column, if there is no tree to be had."""
    if len(data) > MAX_SPEC_BYTES:
        message = f"a spec may have at most {MAX_SPEC_BYTES // 2**20} MiB"
        raise InputError([Fault(message, line=1, column=1)])
    try:
        return _TreeBuilder().build(event_parser(data))
    except yaml.MarkedYAMLError as error:
        message = f"invalid YAML: {error.problem} {error.context or ''}".strip()
        raise _error_at(error.problem_mark, message, _syntax_hint(error, data)) from None
    except yaml.reader.ReaderError as error:
        before = data[: error.position]
        line = before.count(b"\n") + 1
        column = len(before) - before.rfind(b"\n")
        message = f"this is not YAML text: {error.reason}"
        raise InputError([Fault(message, hint="save the file as UTF-8", line=line, column=column)]) from None


def event_parser(data: bytes) -> Any:
    """libyaml's parser. PyYAML's own is many times slower, and differs in what it accepts."""
    if not yaml.__with_libyaml__:
        message = "this PyYAML was built without libyaml, which safeprob needs"
        hint = "install a wheel that has it: pip install --force-reinstall --only-binary pyyaml pyyaml"
        raise InputError([Fault(message, hint=hint, file="PyYAML")])
    return yaml.CBaseLoader(data)


def _error_at(mark: Any, message: str, hint: str | None = None) -> InputError:
    return InputError([Fault(message, hint=hint, line=mark.line + 1, column=mark.column + 1)])


def _syntax_hint(error: yaml.MarkedYAMLError, data: bytes) -> str:
    assert error.problem_mark is not None
    number = error.problem_mark.line
    lines = data.splitlines()
    line = lines[number] if number < len(lines) else b""
    line_above = lines[number - 1] if 0 < number <= len(lines) else b""
    context = error.context or ""
    if line.lstrip(b" ").startswith(b"\t"):
        return "indent with spaces, not tabs"
    if line.lstrip().startswith(b"```"):
        return "remove the ``` lines, which mark code in Markdown"
    if _NO_BREAK_SPACE in line_above + line:
        return "replace the no-break spaces here with plain ones"
    if error.context_mark is not None and ("flow" in context or "quoted" in context):
        return f"check the bracket or quote opened on line {error.context_mark.line + 1}, and what it holds"
    return "check the indentation, and put quotes around text that holds ': ' or starts with a symbol"


class _Extent(NamedTuple):
    """Of a node, were every alias in it written out."""

    nodes: int
    depth: int


class _TreeBuilder:
    """Keeps the items of the innermost collection in a list, where a mapping's keys and values alternate."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.unfinished: list[tuple[list[Any], Any]] = []
        """For each unfinished collection, its parent's items so far and its own start event."""
        self.anchors: dict[str, Node] = {}
        self.extents: dict[int, tuple[Node, _Extent]] = {}
        """By the id of a node. The node is kept too, or its id could pass to another."""
        self.aliased_nodes = 0

    def build(self, parser: Any) -> Document:
        items: list[Any] = []
        for event in iter(parser.get_event, None):
            kind = type(event)
            if kind is yaml.ScalarEvent:
                items.append(event.value)
                if event.anchor or event.tag:
                    self._note_anchor(event, event.value)
            elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
                self._check_place(items, event, depth=1)
                self.unfinished.append((items, event))
                items = []
            elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
                node = items if kind is yaml.SequenceEndEvent else self._mapping(items)
                items, start = self.unfinished.pop()
                items.append(node)
                if start.anchor or start.tag:
                    self._note_anchor(start, node)
            elif kind is yaml.AliasEvent:
                items.append(self._alias(items, event))
            elif kind is yaml.DocumentStartEvent:
                document_start = event.start_mark
            elif kind is yaml.DocumentEndEvent:
                items = [root for root in items if root != ""]
                if len(items) > 1:
                    raise _error_at(document_start, "a second YAML document", "keep one spec in a file")
        return Document(items[0] if items else "", self.faults)

    def _note_anchor(self, event: Any, node: Node) -> None:
        if event.tag not in _TEXT_TAGS:
            hint = "put quotes around a label that starts with '!'; the complement of an event is {not: EVENT}"
            raise _error_at(event.start_mark, f"YAML tags such as {cite(event.tag)} are not used here", hint)
        if event.anchor:
            self.anchors[event.anchor] = node

    def _check_place(self, items: list[Any], event: Any, depth: int) -> None:
        """Refuse a node of this depth as the next of the items, if it would nest too deeply or be a key."""
        if len(self.unfinished) + depth > MAX_NESTING_DEPTH:
            raise _error_at(event.start_mark, f"a spec may nest at most {MAX_NESTING_DEPTH} levels deep")
        in_mapping = bool(self.unfinished) and type(self.unfinished[-1][1]) is yaml.MappingStartEvent
        is_key = in_mapping and len(items) % 2 == 0
        if is_key and depth > 0:
            raise _error_at(event.start_mark, "a key must be text", "put quotes around it")

    def _alias(self, items: list[Any], event: Any) -> Node:
        if event.anchor not in self.anchors:
            raise _error_at(event.start_mark, f"no finished anchor {cite(event.anchor)} stands before this alias")
        node = self.anchors[event.anchor]
        extent = self._extent(node)
        self._check_place(items, event, extent.depth)
        self.aliased_nodes += extent.nodes
        if self.aliased_nodes > MAX_ALIASED_NODES:
            raise _error_at(event.start_mark, f"aliases may repeat at most {MAX_ALIASED_NODES:,} items in all")
        return node

    def _extent(self, node: Node) -> _Extent:
        if isinstance(node, str):
            return _Extent(nodes=1, depth=0)
        if id(node) not in self.extents:
            children = node.values() if isinstance(node, dict) else node
            parts = [self._extent(child) for child in children]
            nodes = 1 + sum(part.nodes for part in parts)
            depth = 1 + max((part.depth for part in parts), default=0)
            self.extents[id(node)] = node, _Extent(nodes, depth)
        return self.extents[id(node)][1]

    def _mapping(self, items: list[Any]) -> dict[str, Any]:
        keys, values = items[::2], items[1::2]
        is_in_braces = self.unfinished[-1][1].flow_style
        if is_in_braces and "" in values:
            keys, values = _rejoin_decimal_commas(keys, values)
        mapping = dict(zip(keys, values, strict=True))
        if len(mapping) < len(keys):
            self._note_duplicates(keys)
        return _merged(mapping) if "<<" in mapping else mapping

    def _note_duplicates(self, keys: list[str]) -> None:
        for key in (key for key, count in Counter(keys).items() if count > 1):
            message, hint = f"duplicate key {cite(key)}", "remove or rename one of the two"
            self.faults.append(Fault(message, (*self._path(), key), hint, on_key=True))

    def _path(self) -> KeyPath:
        """Of the innermost unfinished collection."""
        steps = []
        for (_, parent), (siblings, _) in itertools.pairwise(self.unfinished):
            steps.append(siblings[-1] if type(parent) is yaml.MappingStartEvent else len(siblings))
        return tuple(steps)


def _merged(mapping: dict[str, Any]) -> dict[str, Any]:
    """With the entries that `<<` brings in. The mapping's own win, and then the earlier ones."""
    merge = mapping["<<"]
    sources = merge if isinstance(merge, list) else [merge]
    if not all(isinstance(source, dict) for source in sources):
        return mapping
    del mapping["<<"]
    inherited = ChainMap(*sources)
    return {key: inherited[key] for source in sources for key in source} | mapping


def _rejoin_decimal_commas(keys: list[str], values: list[Any]) -> tuple[list[str], list[Any]]:
    """YAML reads `{a: 0,5}` as two entries. Put `0,5` back together, so that its error names the cause."""
    kept_keys: list[str] = []
    kept_values: list[Any] = []
    for key, value in zip(keys, values, strict=True):
        previous = kept_values[-1] if kept_values else ""
        follows_digit = isinstance(previous, str) and previous[-1:].isdigit()
        if value == "" and follows_digit and _DECIMAL_TAIL.fullmatch(key):
            kept_values[-1] = f"{previous},{key}"
        else:
            kept_keys.append(key)
            kept_values.append(value)
    return kept_keys, kept_values

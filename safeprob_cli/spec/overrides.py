"""`--set KEY=VALUE`: change one key of a document."""

import re
from typing import NamedTuple

from safeprob_cli.errors import Fault, InputError, KeyPath
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.spec import MAX_NESTING_DEPTH
from safeprob_cli.spec.document import parse_document
from safeprob_cli.spec.nodes import Node

_ASSIGNMENT = re.compile(r'((?:"[^"]*"|\([^)]*\)|[^="(])+)=(.*)', re.DOTALL)
"""Splits at the first `=` outside quotes and brackets, as the name of a report may hold one."""
_STEP = re.compile(r'"([^"]*)"|((?:\([^)]*\)|[^.])+)')


class Override(NamedTuple):
    text: str
    """As typed."""
    steps: tuple[str, ...]
    """The keys and list indices that lead to the value."""
    value: Node

    def blame(self, fault: Fault) -> Fault:
        """The fault, placed in this option and not in the spec's file."""
        return fault._replace(file=f"--set {self.text}", line=None, column=None)

    def apply(self, root: Node) -> tuple[Node, KeyPath]:
        """A changed copy, as aliases share their nodes, and the path from which it differs."""
        return self._change(root, self.steps)

    def _change(self, node: Node | None, steps: tuple[str, ...]) -> tuple[Node, KeyPath]:
        if not steps:
            return self.value, ()
        step, rest = steps[0], steps[1:]
        if isinstance(node, list):
            if step not in map(str, range(len(node))):
                message = f"{cite(step)} is not a place in this list of {len(node)}"
                raise InputError([self.blame(Fault(message, hint="count from 0"))])
            index = int(step)
            child, path = self._change(node[index], rest)
            return [*node[:index], child, *node[index + 1 :]], (index, *path)
        if not isinstance(node, dict):  # A word such as `unknown`, or nothing, gives way to a new mapping.
            child, _ = self._change(None, rest)
            return {step: child}, ()
        keys = Labels(node)
        existing = keys.find(step)
        key = step if existing is None else keys[existing]
        child, path = self._change(node.get(key), rest)
        return node | {key: child}, (key, *path)


def parse_override(text: str) -> Override:
    """Dots part the keys; a key that holds a dot or `=` goes in double quotes. The value is YAML."""
    match = _ASSIGNMENT.fullmatch(text)
    keys = "" if match is None else match[1]
    steps = tuple(quoted or plain.strip() for quoted, plain in _STEP.findall(keys))
    if match is None or not 0 < len(steps) <= MAX_NESTING_DEPTH:
        raise InputError([Fault(f"{cite(text)} is not KEY=VALUE, such as message_selector.bias=3")])
    document = parse_document(match[2].encode(errors="surrogateescape"))
    if document.faults:
        raise InputError(document.faults)
    return Override(text, steps, document.root)

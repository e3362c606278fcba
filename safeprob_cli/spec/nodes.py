"""The tree of text that a spec is parsed to, and the faults that say a node is of the wrong kind."""

from typing import Any

from safeprob_cli.errors import InputError, KeyPath, refuse
from safeprob_cli.labels import cite

Node = str | list[Any] | dict[str, Any]
"""Every scalar is text as typed, and one that is left out is the empty text."""


def unexpected(node: Node, wanted: str, path: KeyPath = (), hint: str | None = None) -> InputError:
    """The error that says what was `wanted` at `path`, and what stands there instead."""
    if isinstance(node, list):
        found = "a list"
    elif isinstance(node, dict):
        found = "a mapping"
    else:
        found = cite(node) if node else "nothing"
    return refuse(f"expected {wanted}, found {found}", path, hint)


def not_text(node: Node, wanted: str, path: KeyPath = ()) -> InputError:
    """YAML reads `a: b` as a mapping, even where its writer meant one piece of text."""
    hint = "put quotes around text that holds ': '" if isinstance(node, dict) else None
    return unexpected(node, wanted, path, hint)


def not_a_mapping(node: Node, wanted: str, path: KeyPath = ()) -> InputError:
    """YAML reads `a:b` as text, even where its writer meant a mapping."""
    hint = "put a space after each colon" if isinstance(node, str) and ":" in node else None
    return unexpected(node, wanted, path, hint)

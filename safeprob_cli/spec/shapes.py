"""Checks on the shape of a node."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from safeprob_cli import numerals
from safeprob_cli.errors import MAX_FAULTS, Fault, Faults, InputError, KeyPath, each, refuse
from safeprob_cli.labels import Labels, cite, fold, suggest
from safeprob_cli.model.space import Interval
from safeprob_cli.spec.document import Node

Word = TypeVar("Word", bound=str)

_INFINITIES = {"inf": 1, "+inf": 1, ".inf": 1, "infinity": 1, "-inf": -1, "-.inf": -1, "-infinity": -1}


def unexpected(node: Node, wanted: str, path: KeyPath, hint: str | None = None) -> InputError:
    if isinstance(node, str):
        found = cite(node) if node else "nothing"
    else:
        found = "a list" if isinstance(node, list) else "a mapping"
    return refuse(f"expected {wanted}, found {found}", path, hint)


def text(node: Node, path: KeyPath, wanted: str = "a name") -> str:
    if isinstance(node, str) and node:
        return node
    hint = "put quotes around text that holds ': '" if isinstance(node, dict) else None
    raise unexpected(node, wanted, path, hint)


def mapping(node: Node, path: KeyPath, wanted: str) -> dict[str, Node]:
    if not isinstance(node, dict):
        hint = "put a space after each colon" if isinstance(node, str) and ":" in node else None
        raise unexpected(node, wanted, path, hint)
    if "" in node:
        raise refuse("a key is empty", (*path, ""), on_key=True)
    return node


def entries(node: Node, path: KeyPath, wanted: str) -> Iterator[tuple[str, Node, KeyPath]]:
    """The name, value and path of each entry of a mapping."""
    return ((name, value, (*path, name)) for name, value in mapping(node, path, wanted).items())


def items(node: Node, path: KeyPath, wanted: str) -> list[tuple[Node, KeyPath]]:
    if not isinstance(node, list):
        raise unexpected(node, wanted, path, "start each item with '- ', or put the items in [brackets]")
    return [(item, (*path, index)) for index, item in enumerate(node)]


def texts(node: Node, path: KeyPath, wanted: str = "a name") -> list[tuple[str, KeyPath]]:
    """A list of names, where one name alone is a list of one."""
    listed = items(node, path, wanted) if isinstance(node, list) else [(node, path)]
    return each(lambda item, where: (text(item, where, wanted), where), listed)


def fields(node: Node, path: KeyPath, model: Any, faults: Faults | None = None) -> dict[str, Node]:
    """A mapping with the model's keys. Given `faults`, wrong keys go there, and the rest can still be read."""
    keys = list(model.__annotations__)
    found = mapping(node, path, f"a mapping with keys such as {', '.join(keys[:3])}")
    unknown = [key for key in found if key not in keys][:MAX_FAULTS]
    wrong = [Fault(f"unknown key {cite(key)}", (*path, key), _key_hint(key, keys), True) for key in unknown]
    for key in keys:
        misspelt = any(fault.hint == f"did you mean '{key}'?" for fault in wrong)
        if key in model.__required_keys__ and key not in found and not misspelt:
            wrong.append(Fault(f"the key '{key}' is missing", path, on_key=True))
    if wrong and faults is None:
        raise InputError(wrong)
    if wrong and faults is not None:
        faults.add(InputError(wrong))
    return found


def _key_hint(key: str, keys: Sequence[str]) -> str | None:
    return "put a space after the colon" if key.partition(":")[0] in keys else suggest(key, keys)


def one_key(found: dict[str, Node], keys: Sequence[str], path: KeyPath) -> str:
    """The one of `keys` that a mapping has."""
    present = [key for key in found if key in keys]
    if len(present) > 1:
        raise refuse(f"'{present[1]}' cannot stand beside '{present[0]}'", (*path, present[1]), on_key=True)
    if not present:
        hint = suggest(next(iter(found)), keys) if found else None
        raise refuse(f"one of these keys is needed: {', '.join(keys)}", path, hint)
    return present[0]


def word(node: Node, path: KeyPath, kind: str, words: Iterable[Word]) -> Word:
    words = list(words)
    return words[Labels(words).index(text(node, path, f"one of {', '.join(words)}"), kind, path)]


def number(node: Node, path: KeyPath, least: int | None = None) -> Fraction:
    if not isinstance(node, str):
        raise unexpected(node, "a number", path)
    value = numerals.number(node, path)
    if least is not None and value < least:
        raise refuse(f"expected at least {least}, found {cite(node)}", path)
    return value


def number_or_infinity(node: Node, path: KeyPath, least: int | None = None) -> numerals.Number:
    sign = _INFINITIES.get(fold(node)) if isinstance(node, str) else None
    return sign * float("inf") if sign and (sign > 0 or least is None) else number(node, path, least)


def probability(node: Node, path: KeyPath) -> Fraction:
    value = number(node, path, least=0)
    if value > 1:
        hint = f"for a percentage, write {node}%" if value <= 100 else None
        raise refuse(f"a probability cannot be {numerals.short(value)}", path, hint)
    return value


def level(node: Node, path: KeyPath) -> Fraction:
    value = probability(node, path)
    if value in (0, 1):
        raise refuse("a level must lie strictly between 0 and 1", path, "0.95 is usual")
    return value


def ends(node: Node, path: KeyPath, read: Callable[[Node, KeyPath], Any]) -> tuple[Any, Any]:
    """A range, `[low, high]`."""
    if not isinstance(node, list) or len(node) != 2:
        hint = "use decimal points, not decimal commas" if isinstance(node, list) and len(node) > 2 else None
        raise refuse("expected a range of two numbers, [low, high]", path, hint)
    low, high = each(read, items(node, path, "a range"))
    if low > high:
        raise refuse("this range's low end is above its high end", path, f"write [{node[1]}, {node[0]}]")
    return low, high


def chance(node: Node, path: KeyPath) -> Interval:
    """A probability, or a range of them."""
    if isinstance(node, list):
        return ends(node, path, probability)
    value = probability(node, path)
    return value, value

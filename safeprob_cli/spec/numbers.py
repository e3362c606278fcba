"""Readers of a spec's numbers. Each takes a node and its place, and gives an exact value or raises InputError."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from safeprob_cli import numerals
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import cite, fold
from safeprob_cli.spec.nodes import Node, unexpected

End = TypeVar("End", Fraction, numerals.Number)

_INFINITIES = {
    **dict.fromkeys(("inf", "+inf", ".inf", "+.inf", "infinity"), math.inf),
    **dict.fromkeys(("-inf", "-.inf", "-infinity"), -math.inf),
}


def number(node: Node, path: KeyPath = (), least: int | None = None) -> Fraction:
    if not isinstance(node, str):
        raise unexpected(node, "a number", path)
    value = numerals.number(node, path)
    if least is not None and value < least:
        raise refuse(f"expected at least {least}, found {cite(node)}", path)
    return value


def non_negative(node: Node, path: KeyPath = ()) -> Fraction:
    return number(node, path, least=0)


def number_or_infinity(node: Node, path: KeyPath = (), least: int | None = None) -> numerals.Number:
    """An infinity is a float."""
    spelling = fold(node).replace("\N{MINUS SIGN}", "-") if isinstance(node, str) else ""
    infinity = _INFINITIES.get(spelling)
    if infinity is not None and (least is None or infinity > least):
        return infinity
    return number(node, path, least)


def probability(node: Node, path: KeyPath = ()) -> Fraction:
    value = non_negative(node, path)
    if value > 1:
        hint = f"for a percentage, write {node}%" if value <= 100 else None
        raise refuse(f"a probability cannot be {numerals.short(value)}", path, hint)
    return value


def level(node: Node, path: KeyPath = ()) -> Fraction:
    """Of confidence or belief."""
    value = probability(node, path)
    if value in (0, 1):
        raise refuse("a level must lie strictly between 0 and 1", path, "0.95 is usual")
    return value


def ends(node: Node, path: KeyPath, read_end: Callable[[Node, KeyPath], End]) -> tuple[End, End]:
    """The two ends of `[low, high]`."""
    if not isinstance(node, list) or len(node) != 2:
        too_long = isinstance(node, list) and len(node) > 2
        hint = "use decimal points, not decimal commas" if too_long else None
        raise refuse("expected a range of two numbers, [low, high]", path, hint)
    with Faults() as faults:
        with faults.catch():
            low = read_end(node[0], (*path, 0))
        with faults.catch():
            high = read_end(node[1], (*path, 1))
    if low > high:
        raise refuse("this range's low end is above its high end", path, f"write [{node[1]}, {node[0]}]")
    return low, high


def stretch(node: Node, path: KeyPath = ()) -> tuple[numerals.Number, numerals.Number]:
    """A range whose ends may be infinite."""
    low, high = ends(node, path, number_or_infinity)
    if low == math.inf or high == -math.inf:
        raise refuse("this range holds no number", path)
    return low, high


def chance(node: Node, path: KeyPath = ()) -> tuple[Fraction, Fraction]:
    """The ends of a range of probabilities. One probability is both of them."""
    if isinstance(node, list):
        return ends(node, path, probability)
    value = probability(node, path)
    return value, value

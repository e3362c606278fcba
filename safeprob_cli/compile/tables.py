"""Tables: labels to numbers, nested in the order of the variables."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import Faults, InputError, KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.spec import MAX_DENOMINATOR_DIGITS
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerals import parse_ratio, short
from safeprob_cli.numerics.ratios import Exact, Indices, integers, total
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node, not_a_mapping

ROUNDING = Fraction(1, 10**9)
"""How far from 1 probabilities may sum and still be rescaled."""

_TOO_LONG = 10**MAX_DENOMINATOR_DIGITS

IntegerRatio = tuple[int, int]


class NumberTable(NamedTuple):
    """The listed values of a grid, and the two ends of each one's entry over `scale`."""

    values: Indices
    low: Exact
    high: Exact
    scale: int


def read_table(grid: Grid, node: Node, path: KeyPath, *, ranges: bool = False, signed: bool = False) -> NumberTable:
    """With `ranges` an entry may be a range of probabilities, and if `signed` it may be negative.

    Entries are collected as pairs of integers, as a million Fractions would take seconds.
    """
    values: list[int] = []
    lows: list[IntegerRatio] = []
    highs: dict[int, IntegerRatio] = {}  # Of the entries that are ranges, by their place in `values`.

    def add(value: int, entry: Node, where: KeyPath) -> None:
        ratio = parse_ratio(entry) if isinstance(entry, str) else None
        if ranges and isinstance(entry, list):
            ratio, highs[len(values)] = (end.as_integer_ratio() for end in numbers.chance(entry, where))
        elif ratio is None or ratio[0] < 0:
            ratio = numbers.number(entry, where, least=None if signed else 0).as_integer_ratio()
        values.append(value)
        lows.append(ratio)

    _visit_entries(grid.variables, node, path, 0, add)
    numerators, scale = common_scale([*lows, *highs.values()], path)
    low = numerators[: len(values)]
    high = low.copy()
    high[list(highs)] = numerators[len(values) :]
    return NumberTable(np.array(values, dtype=np.int64), low, high, scale)


def _visit_entries(
    variables: Sequence[Variable], node: Node, path: KeyPath, outer: int, visit: Callable[[int, Node, KeyPath], None]
) -> None:
    """Visits each entry, with its joint value, of a table below the joint value `outer` of earlier variables."""
    name, labels, inner = variables[0].name, variables[0].labels, variables[1:]
    if not isinstance(node, dict):
        raise not_a_mapping(node, f"a table of {name} labels", path)
    exact, first_value = labels.exact, outer * len(labels)
    seen: set[int] = set()
    with Faults() as faults:
        for label, entry in node.items():
            try:
                code = exact[label] if label in exact else labels.index(label, name, (*path, label), on_key=True)
                if code in seen:
                    raise refuse(f"{cite(labels[code])} is listed twice", (*path, label), on_key=True)
                seen.add(code)
                if inner:
                    _visit_entries(inner, entry, (*path, label), first_value + code, visit)
                else:
                    visit(first_value + code, entry, (*path, label))
            except InputError as error:
                faults.add(error)


def common_scale(ratios: Sequence[IntegerRatio], path: KeyPath) -> tuple[Exact, int]:
    """Numerators over one denominator, which is refused if it grows too long."""
    denominators = {denominator for _, denominator in ratios}
    scale = 1
    for denominator in denominators:
        scale = math.lcm(scale, denominator)
        if scale >= _TOO_LONG:
            message = f"these numbers' common denominator has more than {MAX_DENOMINATOR_DIGITS:,} digits"
            raise refuse(message, path, "write them as decimals", on_key=True)
    factor = {denominator: scale // denominator for denominator in denominators}
    return integers([numerator * factor[denominator] for numerator, denominator in ratios]), scale


def check_sum(table: NumberTable, path: KeyPath, hint: str | None = None) -> int:
    """The sum of a table of probabilities, over its scale."""
    weight = total(table.low)
    if abs(Fraction(weight, table.scale) - 1) > ROUNDING:
        raise refuse(f"the probabilities sum to {short(Fraction(weight, table.scale), 12)}, not 1", path, hint)
    return weight

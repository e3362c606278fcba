"""Tables: labels to numbers, nested in the order of the variables."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import KeyPath, each, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.space import Grid
from safeprob_cli.numerals import MAX_DENOMINATOR_DIGITS, parse_ratio, short
from safeprob_cli.numerics.ratios import Exact, Indices, integers, total
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import ends, mapping, number, probability

ROUNDING = Fraction(1, 10**9)
"""How far from 1 probabilities may sum and still be rescaled."""

_TOO_LONG = 10**MAX_DENOMINATOR_DIGITS


class Table(NamedTuple):
    """The listed values of a grid, and the two ends of each one's entry over `scale`."""

    values: Indices
    low: Exact
    high: Exact
    scale: int


def read_table(grid: Grid, node: Node, path: KeyPath, *, ranges: bool = False, signed: bool = False) -> Table:
    values: list[int] = []
    lows: list[tuple[int, int]] = []
    highs: dict[int, tuple[int, int]] = {}

    def visit(depth: int, start: int, node: Node, path: KeyPath) -> None:
        variable = grid.variables[depth]
        table = mapping(node, path, f"a table of {variable.name} labels")
        exact, is_last, seen = variable.labels.exact, depth + 1 == len(grid.variables), set[int]()

        def entry(label: str, item: Node) -> None:
            if (code := exact.get(label)) is None:
                code = variable.labels.index(label, variable.name, (*path, label), on_key=True)
            if code in seen:
                raise refuse(f"{cite(variable.labels[code])} is listed twice", (*path, label), on_key=True)
            seen.add(code)
            value = start * len(variable.labels) + code
            if not is_last:
                return visit(depth + 1, value, item, (*path, label))
            if ranges and isinstance(item, list):
                low, high = ends(item, (*path, label), probability)
                ratio, highs[len(values)] = low.as_integer_ratio(), high.as_integer_ratio()
            elif not isinstance(item, str) or (ratio := parse_ratio(item)) is None or ratio[0] < 0:
                ratio = number(item, (*path, label), None if signed else 0).as_integer_ratio()
            values.append(value)
            return lows.append(ratio)

        each(entry, table.items())

    visit(0, 0, node, path)
    numerators, scale = common_scale([*lows, *highs.values()], path)
    low = numerators[: len(lows)]
    high = low.copy()
    high[list(highs)] = numerators[len(lows) :]
    return Table(np.array(values, dtype=np.int64), low, high, scale)


def common_scale(ratios: Sequence[tuple[int, int]], path: KeyPath) -> tuple[Exact, int]:
    """Numerators over one denominator, which is refused if it grows too long."""
    denominators, scale = {den for _, den in ratios}, 1
    for den in denominators:
        scale = math.lcm(scale, den)
        if scale >= _TOO_LONG:
            message = f"these numbers' common denominator has more than {MAX_DENOMINATOR_DIGITS:,} digits"
            raise refuse(message, path, "write them as decimals", on_key=True)
    factor = {den: scale // den for den in denominators}
    return integers([num * factor[den] for num, den in ratios]), scale


def check_sum(table: Table, path: KeyPath, hint: str | None = None) -> int:
    """The sum of a table of probabilities, over its scale."""
    weight = total(table.low)
    if abs(Fraction(weight, table.scale) - 1) > ROUNDING:
        raise refuse(f"the probabilities sum to {short(Fraction(weight, table.scale), 12)}, not 1", path, hint)
    return weight

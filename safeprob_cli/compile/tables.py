"""Tables: labels to numbers, nested in the order of the variables."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import Faults, InputError, KeyPath, refuse, too_large
from safeprob_cli.labels import cite
from safeprob_cli.limits.spec import MAX_DENOMINATOR_DIGITS
from safeprob_cli.model.space import Grid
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
    """With `ranges` an entry may be a range of probabilities, and if `signed` it may be negative."""
    reader = _TableReader(grid, ranges, signed)
    reader.read(node, path)
    count = len(reader.values)
    numerators, scale = common_scale([*reader.lows, *reader.highs.values()], path)
    low = numerators[:count]
    high = low.copy()
    high[list(reader.highs)] = numerators[count:]
    return NumberTable(np.array(reader.values, dtype=np.int64), low, high, scale)


class _TableReader:
    """Collects entries as pairs of integers, as a million Fractions would take seconds."""

    def __init__(self, grid: Grid, ranges: bool, signed: bool) -> None:
        self.variables = grid.variables
        self.ranges = ranges
        self.signed = signed
        self.values: list[int] = []
        self.lows: list[IntegerRatio] = []
        self.highs: dict[int, IntegerRatio] = {}
        """Of the entries that are ranges, by their place in `values`."""

    def read(self, node: Node, path: KeyPath, depth: int = 0, outer_value: int = 0) -> None:
        """The table of the variable at `depth`, below one joint value of those before it."""
        variable = self.variables[depth]
        if not isinstance(node, dict):
            raise not_a_mapping(node, f"a table of {variable.name} labels", path)
        exact = variable.labels.exact
        first_value = outer_value * len(variable.labels)
        is_innermost = depth + 1 == len(self.variables)
        seen: set[int] = set()
        with Faults() as faults:
            for label, entry in node.items():
                try:
                    code = exact.get(label)
                    if code is None:
                        code = variable.labels.index(label, variable.name, (*path, label), on_key=True)
                    if code in seen:
                        raise refuse(f"{cite(variable.labels[code])} is listed twice", (*path, label), on_key=True)
                    seen.add(code)
                    if is_innermost:
                        self._add(first_value + code, entry, (*path, label))
                    else:
                        self.read(entry, (*path, label), depth + 1, first_value + code)
                except InputError as error:
                    faults.add(error)

    def _add(self, value: int, entry: Node, path: KeyPath) -> None:
        ratio = parse_ratio(entry) if isinstance(entry, str) else None
        if self.ranges and isinstance(entry, list):
            low, high = numbers.chance(entry, path)
            ratio = low.as_integer_ratio()
            self.highs[len(self.values)] = high.as_integer_ratio()
        elif ratio is None or ratio[0] < 0:
            ratio = numbers.number(entry, path, least=None if self.signed else 0).as_integer_ratio()
        self.values.append(value)
        self.lows.append(ratio)


def common_scale(ratios: Sequence[IntegerRatio], path: KeyPath) -> tuple[Exact, int]:
    """Numerators over one denominator, which is refused if it grows too long."""
    denominators = {denominator for _, denominator in ratios}
    scale = 1
    for denominator in denominators:
        scale = math.lcm(scale, denominator)
        if scale >= _TOO_LONG:
            message = f"these numbers' common denominator has more than {MAX_DENOMINATOR_DIGITS:,} digits"
            raise too_large(message, path, "write them as decimals", on_key=True)
    factor = {denominator: scale // denominator for denominator in denominators}
    return integers([numerator * factor[denominator] for numerator, denominator in ratios]), scale


def check_sum(table: NumberTable, path: KeyPath, hint: str | None = None) -> int:
    """The sum of a table of probabilities, over its scale."""
    weight = total(table.low)
    if abs(Fraction(weight, table.scale) - 1) > ROUNDING:
        raise refuse(f"the probabilities sum to {short(Fraction(weight, table.scale), 12)}, not 1", path, hint)
    return weight

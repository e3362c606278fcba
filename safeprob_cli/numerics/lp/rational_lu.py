"""Sparse vectors and Gaussian elimination over the rationals.

Numbers are bare pairs of integers, as `Fraction` would spend most of the time building objects.
"""

from collections import defaultdict
from heapq import heapify, heappop, heappush
from math import gcd
from typing import NamedTuple

from safeprob_cli.errors import UndecidedError

MAX_OPERATIONS = 50_000_000
"""For one optimum. An operation on long numbers counts as several."""

Pair = tuple[int, int]
"""A numerator and a positive denominator, in lowest terms."""
Vector = dict[int, Pair]
"""The entries that are not zero."""

ZERO: Pair = (0, 1)


class Budget:
    """Counts arithmetic, so that a program is given up at the same step on every machine."""

    def __init__(self, operations: int | None = None) -> None:
        self._left = self._limit = min(operations or MAX_OPERATIONS, MAX_OPERATIONS)

    def spend(self, operations: int, bits: int) -> None:
        self._left -= operations * (1 + bits // 256 + (bits // 1024) ** 2)
        if self._left < 0:
            raise UndecidedError(f"a linear program needs more than {self._limit:,} exact operations")


def quotient(a: Pair, b: Pair) -> Pair:
    top, bottom = a[0] * b[1], a[1] * b[0]
    common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
    return top // common, bottom // common


def difference(a: Pair, b: Pair) -> Pair:
    return quotient((a[0] * b[1] - b[0] * a[1], a[1] * b[1]), (1, 1))


def less(a: Pair, b: Pair) -> bool:
    return a[0] * b[1] < b[0] * a[1]


def subtract(target: Vector, factor: Pair, source: Vector) -> None:
    """target -= factor * source, for a factor that is not zero."""
    p, q = factor
    for index, (top, bottom) in source.items():
        top *= -p
        bottom *= q
        if index in target:
            old_top, old_bottom = target[index]
            if old_bottom == bottom:
                top += old_top
            else:
                top = top * old_bottom + old_top * bottom
                bottom *= old_bottom
            if not top:
                del target[index]
                continue
        common = gcd(top, bottom)
        target[index] = (top, bottom) if common == 1 else (top // common, bottom // common)


def dot(a: Vector, b: Vector) -> Pair:
    total, scale = 0, 1
    for index, (top, bottom) in a.items():
        if index in b:
            p, q = b[index]
            bottom *= q
            if bottom == scale:
                total += top * p
            else:
                common = gcd(scale, bottom)
                total = total * (bottom // common) + top * p * (scale // common)
                scale *= bottom // common
    common = gcd(total, scale)
    return total // common, scale // common


class Pivot(NamedTuple):
    """One step of elimination: `multipliers` of the row were taken from later rows."""

    row: int
    column: int
    value: Pair
    rest: Vector
    multipliers: Vector


def factor(rows: dict[int, Vector], budget: Budget) -> list[Pivot]:
    """The LU factors of a largest regular submatrix. Uses up `rows`.

    To keep the factors sparse it takes the shortest column or row next, and there the shortest line that
    crosses it (after Markowitz, "The elimination form of the inverse", 1957).
    """
    columns: dict[int, set[int]] = defaultdict(set)
    for i, row in rows.items():
        for j in row:
            columns[j].add(i)
    queue = [(len(members), False, j) for j, members in columns.items()]
    queue += [(len(row), True, i) for i, row in rows.items()]
    heapify(queue)
    pivots: list[Pivot] = []
    while queue and rows:
        length, is_row, index = heappop(queue)
        line = rows.get(index) if is_row else columns.get(index)
        if not line or len(line) != length:
            continue
        if is_row:
            i, j = index, min(line, key=lambda j: len(columns[j]))
        else:
            i, j = min(line, key=lambda i: len(rows[i])), index
        rest, others = rows.pop(i), columns.pop(j)
        value = rest.pop(j)
        others.remove(i)
        if others:
            budget.spend(len(others) * (len(rest) + 1), value[0].bit_length() + value[1].bit_length())
        multipliers = {}
        for other in others:
            row = rows[other]
            multipliers[other] = multiplier = quotient(row.pop(j), value)
            subtract(row, multiplier, rest)
            for k in rest:
                if k in row:
                    columns[k].add(other)
                else:
                    columns[k].discard(other)
            heappush(queue, (len(row), True, other))
        for k in rest:
            columns[k].remove(i)
            heappush(queue, (len(columns[k]), False, k))
        pivots.append(Pivot(i, j, value, rest, multipliers))
    return pivots


def solve(pivots: list[Pivot], right: Vector) -> Vector:
    """The x with A x = right. Uses up `right`."""
    for row, _, _, _, multipliers in pivots:
        if multipliers and row in right:
            subtract(right, right[row], multipliers)
    x: Vector = {}
    for row, column, value, rest, _ in reversed(pivots):
        top, bottom = right.get(row, ZERO)
        p, q = dot(rest, x) if rest else ZERO
        if top := top * q - p * bottom:
            x[column] = quotient((top, bottom * q), value)
    return x


def solve_transposed(pivots: list[Pivot], right: Vector) -> Vector:
    """The y with y A = right. Uses up `right`."""
    y: Vector = {}
    for row, column, value, rest, _ in pivots:
        if column in right:
            y[row] = quotient(right[column], value)
            subtract(right, y[row], rest)
    for row, _, _, _, multipliers in reversed(pivots):
        if multipliers and (taken := dot(multipliers, y))[0]:
            subtract(y, taken, {row: (1, 1)})
    return y

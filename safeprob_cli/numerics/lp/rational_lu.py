"""Sparse vectors and Gaussian elimination over the rationals, in GMP's `mpq`."""

from collections import defaultdict
from fractions import Fraction
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from gmpy2 import mpq

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_EXACT_OPERATIONS, operations_for_one

Vector = dict[int, mpq]
"""The entries that are not zero, by index."""

ZERO, ONE = mpq(0), mpq(1)


class OperationBudget:
    """Counts arithmetic, so that a program is given up at the same step on every machine."""

    def __init__(self, operations: int | None = None) -> None:
        self._limit = min(operations or MAX_EXACT_OPERATIONS, MAX_EXACT_OPERATIONS)
        self._spent = 0

    def spend(self, operations: int, bits: int) -> None:
        """Pay for so many operations on numbers of this length. Raises UndecidedError past the limit."""
        self._spent += operations * operations_for_one(bits)
        if self._spent > self._limit:
            raise UndecidedError(f"a linear program needs more than {self._limit:,} exact operations")


def as_fraction(value: mpq) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def bit_length(value: mpq) -> int:
    """Of the numerator and the denominator together."""
    length: int = value.numerator.bit_length() + value.denominator.bit_length()
    return length


def subtract(target: Vector, factor: mpq, source: Vector) -> None:
    """target -= factor * source."""
    for index, entry in source.items():
        left = target.get(index, ZERO) - factor * entry
        if left:
            target[index] = left
        else:
            target.pop(index, None)


def dot(short: Vector, long: Vector) -> mpq:
    """The inner product, in time that grows with the length of the first vector."""
    total = ZERO
    for index, entry in short.items():
        if index in long:
            total += entry * long[index]
    return total


class Pivot(NamedTuple):
    """One step of elimination."""

    row: int
    column: int
    value: mpq
    rest: Vector
    """The row's other entries: a row of U."""
    multipliers: Vector
    """How much of this row was taken from each later one: a column of L."""


def factor(rows: dict[int, Vector], budget: OperationBudget) -> list[Pivot]:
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
            continue  # The line has changed since it was queued.
        if is_row:
            i, j = index, min(line, key=lambda j: len(columns[j]))
        else:
            i, j = min(line, key=lambda i: len(rows[i])), index
        pivot = _eliminate(rows, columns, i, j, budget)
        for changed in pivot.multipliers:
            heappush(queue, (len(rows[changed]), True, changed))
        for changed in pivot.rest:
            heappush(queue, (len(columns[changed]), False, changed))
        pivots.append(pivot)
    return pivots


def _eliminate(rows: dict[int, Vector], columns: dict[int, set[int]], i: int, j: int, budget: OperationBudget) -> Pivot:
    """Clear column j with row i, and take both out of the matrix. `columns` lists the rows that use each column."""
    rest, others = rows.pop(i), columns.pop(j)
    value = rest.pop(j)
    others.remove(i)
    if others:
        budget.spend(len(others) * (len(rest) + 1), bit_length(value))
    multipliers = {}
    for other in others:
        row = rows[other]
        multipliers[other] = row.pop(j) / value
        subtract(row, multipliers[other], rest)
        for k in rest:
            if k in row:
                columns[k].add(other)
            else:
                columns[k].discard(other)
    for k in rest:
        columns[k].remove(i)
    return Pivot(i, j, value, rest, multipliers)


def solve(pivots: list[Pivot], right: Vector) -> Vector:
    """The x with A x = right, by forward and back substitution. Uses up `right`."""
    for row, _, _, _, multipliers in pivots:
        if multipliers and row in right:
            subtract(right, right[row], multipliers)
    x: Vector = {}
    for row, column, value, rest, _ in reversed(pivots):
        left = right.get(row, ZERO) - dot(rest, x)
        if left:
            x[column] = left / value
    return x


def solve_transposed(pivots: list[Pivot], right: Vector) -> Vector:
    """The y with y A = right. Uses up `right`."""
    y: Vector = {}
    for row, column, value, rest, _ in pivots:
        if column in right:
            y[row] = right[column] / value
            subtract(right, y[row], rest)
    for row, _, _, _, multipliers in reversed(pivots):
        if multipliers:
            subtract(y, dot(multipliers, y), {row: ONE})
    return y

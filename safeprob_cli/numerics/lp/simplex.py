"""The bounded-variable simplex method in exact arithmetic (Chvátal, *Linear Programming*, 1983, chapter 8).

Variable j >= 0 is column j, and variable ~i is the sum of row i. Only the square part of a basis that
links its columns to its tight rows is factored.
"""

from typing import NamedTuple

from safeprob_cli.numerics.lp import rational_lu as lu
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.lp.rational_lu import ZERO, Budget, Pair, Vector, less


class Program(NamedTuple):
    """A polytope's matrix by row and by column, and the bounds that each variable has."""

    rows: list[Vector]
    columns: list[Vector]
    low: dict[int, Pair]
    high: dict[int, Pair]
    size: int


class Basis(NamedTuple):
    """The columns that may leave zero, and the rows that are held at a bound."""

    columns: set[int]
    tight: dict[int, Pair]


class Vertex(NamedTuple):
    """The solution of a basis. `violated` has 1 for a variable below its bounds, and -1 for one above."""

    basis: Basis
    pivots: list[lu.Pivot]
    values: Vector
    violated: Vector


def program_of(polytope: Polytope) -> Program:
    rows = [{j: a.as_integer_ratio() for j, a in row.terms.items() if a} for row in polytope.rows]
    columns: list[Vector] = [{} for _ in range(polytope.columns)]
    for i, terms in enumerate(rows):
        for j, a in terms.items():
            columns[j][i] = a
    low = dict.fromkeys(range(polytope.columns), ZERO)
    low |= {~i: row.low.as_integer_ratio() for i, row in enumerate(polytope.rows) if row.low is not None}
    high = {~i: row.high.as_integer_ratio() for i, row in enumerate(polytope.rows) if row.high is not None}
    return Program(rows, columns, low, high, sum(map(len, rows)) + len(rows) + len(columns))


def vertex_of(program: Program, basis: Basis, budget: Budget) -> Vertex:
    """Solve a basis, after cutting a singular one down to a regular part."""
    square: dict[int, Vector] = {i: {} for i in basis.tight}
    for j in basis.columns:
        for i, a in program.columns[j].items():
            if i in square:
                square[i][j] = a
    pivots = lu.factor(square, budget)
    if not len(pivots) == len(basis.columns) == len(basis.tight):
        regular = Basis({p.column for p in pivots}, {p.row: basis.tight[p.row] for p in pivots})
        return vertex_of(program, regular, budget)
    values = _with_sums(program, lu.solve(pivots, {i: b for i, b in basis.tight.items() if b[0]}))
    _charge(program, values, budget)
    violated = {j: (1, 1) for j in basis.columns if values.get(j, ZERO)[0] < 0}
    for v in range(-len(program.rows), 0):
        value, low, high = values.get(v, ZERO), program.low.get(v), program.high.get(v)
        if low and less(value, low):
            violated[v] = (1, 1)
        elif high and less(high, value):
            violated[v] = (-1, 1)
    return Vertex(basis, pivots, values, violated)


def reduced_costs(program: Program, vertex: Vertex, cost: Vector, budget: Budget) -> Vector:
    """What a unit of each variable outside the basis adds to `cost`. A tight row's is its multiplier."""
    reduced = {j: c for j, c in cost.items() if j >= 0}
    for v, (top, bottom) in cost.items():
        if v < 0:
            lu.subtract(reduced, (-top, bottom), program.rows[~v])
    basic = {j: c for j, c in reduced.items() if j in vertex.basis.columns}
    multipliers = lu.solve_transposed(vertex.pivots, basic)
    _charge(program, multipliers, budget)
    for i, y in multipliers.items():
        lu.subtract(reduced, y, program.rows[i])
        reduced[~i] = y
    return reduced


def improving(program: Program, vertex: Vertex, reduced: Vector) -> list[int]:
    """The variables that are free to move the way that pays. A feasible vertex with none is optimal."""
    values, low, high = vertex.values, program.low, program.high
    return [v for v, (top, _) in reduced.items() if values.get(v, ZERO) != (high if top > 0 else low).get(v)]


def pivot(program: Program, vertex: Vertex, entering: int, rising: bool) -> Basis | None:
    """The basis at which moving `entering` first meets a bound, or None if it never does.

    A violated variable stops the move when it reaches its bounds. Ties go to the least variable.
    """
    sign, (columns, tight) = 1 if rising else -1, vertex.basis
    if entering < 0:
        direction = lu.solve(vertex.pivots, {~entering: (sign, 1)})
    else:
        right = {i: (-sign * p, q) for i, (p, q) in program.columns[entering].items() if i in tight}
        direction = lu.solve(vertex.pivots, right) | {entering: (sign, 1)}
    first: tuple[Pair, int, Pair] | None = None
    for v, rate in sorted(_with_sums(program, direction).items()):
        ahead, behind = (program.high, program.low) if rate[0] > 0 else (program.low, program.high)
        towards = vertex.violated.get(v, ZERO)[0] * rate[0]
        bound = (behind if towards else ahead).get(v)
        if bound and towards >= 0:
            step = lu.quotient(lu.difference(bound, vertex.values.get(v, ZERO)), rate)
            if first is None or less(step, first[0]):
                first = step, v, bound
    if first is None:
        return None
    _, leaving, bound = first
    tight = {i: b for i, b in tight.items() if i != ~entering} | ({~leaving: bound} if leaving < 0 else {})
    return Basis({j for j in (*columns, entering) if j >= 0 and j != leaving}, tight)


def _with_sums(program: Program, x: Vector) -> Vector:
    return x | {~i: total for i, row in enumerate(program.rows) if (total := lu.dot(row, x))[0]}


def _charge(program: Program, vector: Vector, budget: Budget) -> None:
    """Pay for a pass over the matrix with numbers as long as those of `vector`."""
    bits = sum(top.bit_length() + bottom.bit_length() for top, bottom in vector.values())
    budget.spend(2 * program.size + 50, bits // max(len(vector), 1))

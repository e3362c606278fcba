"""The bounded-variable simplex method in exact arithmetic (Chvátal, *Linear Programming*, 1983, chapter 8).

A *variable* is a column or the sum of a row. Column j is variable j, and the sum of row i is variable ~i, which is
-1 - i. Only the square part of a basis that links its columns to its tight rows is factored.
"""

from typing import NamedTuple

from gmpy2 import mpq

from safeprob_cli.numerics.lp import rational_lu as lu
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.lp.rational_lu import ONE, ZERO, OperationBudget, Vector


class SparseProgram(NamedTuple):
    """A polytope's matrix by row and by column, and the bounds of the variables that have them."""

    rows: list[Vector]
    columns: list[Vector]
    low: dict[int, mpq]
    high: dict[int, mpq]
    size: int
    """Entries, rows and columns together: the work of one pass over the matrix."""


class Basis(NamedTuple):
    """The columns that may leave zero, and the rows that are held at a bound, with that bound."""

    columns: set[int]
    tight: dict[int, mpq]


class BasicSolution(NamedTuple):
    """The point that a basis fixes. It is a vertex if it violates no bound."""

    basis: Basis
    pivots: list[lu.Pivot]
    values: Vector
    """Of the variables."""
    violated: Vector
    """1 for a variable below its bounds, and -1 for one above."""


def program_of(polytope: Polytope) -> SparseProgram:
    rows = [{j: mpq(entry) for j, entry in row.terms.items() if entry} for row in polytope.rows]
    columns: list[Vector] = [{} for _ in range(polytope.columns)]
    for i, terms in enumerate(rows):
        for j, entry in terms.items():
            columns[j][i] = entry
    low = dict.fromkeys(range(polytope.columns), ZERO)
    low |= {~i: mpq(row.low) for i, row in enumerate(polytope.rows) if row.low is not None}
    high = {~i: mpq(row.high) for i, row in enumerate(polytope.rows) if row.high is not None}
    return SparseProgram(rows, columns, low, high, sum(map(len, rows)) + len(rows) + len(columns))


def solution_of(program: SparseProgram, basis: Basis, budget: OperationBudget) -> BasicSolution:
    """Solve a basis. A singular one is first cut down to a regular part."""
    square: dict[int, Vector] = {i: {} for i in basis.tight}
    for j in basis.columns:
        for i, entry in program.columns[j].items():
            if i in square:
                square[i][j] = entry
    pivots = lu.factor(square, budget)
    if not len(pivots) == len(basis.columns) == len(basis.tight):
        regular = Basis({p.column for p in pivots}, {p.row: basis.tight[p.row] for p in pivots})
        return solution_of(program, regular, budget)

    point = lu.solve(pivots, {i: bound for i, bound in basis.tight.items() if bound})
    values = _with_row_sums(program, point)
    _pay_for_a_pass(program, values, budget)
    violated = {j: ONE for j, value in point.items() if value < 0}
    for variable in range(-len(program.rows), 0):
        value = values.get(variable, ZERO)
        if value < program.low.get(variable, value):
            violated[variable] = ONE
        elif value > program.high.get(variable, value):
            violated[variable] = -ONE
    return BasicSolution(basis, pivots, values, violated)


def reduced_costs(program: SparseProgram, solution: BasicSolution, cost: Vector, budget: OperationBudget) -> Vector:
    """What a unit of each variable outside the basis adds to `cost`. A tight row's is its multiplier."""
    reduced = {j: gain for j, gain in cost.items() if j >= 0}
    for variable, gain in cost.items():
        if variable < 0:
            lu.subtract(reduced, -gain, program.rows[~variable])
    basic = {j: gain for j, gain in reduced.items() if j in solution.basis.columns}
    multipliers = lu.solve_transposed(solution.pivots, basic)
    _pay_for_a_pass(program, multipliers, budget)
    for i, multiplier in multipliers.items():
        lu.subtract(reduced, multiplier, program.rows[i])
        reduced[~i] = multiplier
    return reduced


def improving(program: SparseProgram, solution: BasicSolution, reduced: Vector) -> list[int]:
    """The variables that are free to move the way that pays. A vertex with none is optimal."""
    found = []
    for variable, gain in reduced.items():
        ahead = program.high if gain > 0 else program.low
        if variable not in ahead or solution.values.get(variable, ZERO) != ahead[variable]:
            found.append(variable)
    return found


def pivot(program: SparseProgram, solution: BasicSolution, entering: int, rising: bool) -> Basis | None:
    """The basis at which moving `entering` first meets a bound, or None if it never does.

    This is the ratio test, and ties go to the least variable. A violated variable stops the move at its bounds.
    """
    stops: list[tuple[mpq, int, mpq]] = []
    for variable, rate in _rates(program, solution, entering, ONE if rising else -ONE).items():
        ahead, behind = (program.high, program.low) if rate > 0 else (program.low, program.high)
        mending = solution.violated.get(variable, ZERO) * rate
        bound = behind[variable] if mending > 0 else ahead.get(variable)
        if bound is not None and mending >= 0:
            step = (bound - solution.values.get(variable, ZERO)) / rate
            stops.append((step, variable, bound))
    if not stops:
        return None

    _, leaving, bound = min(stops)
    columns, tight = set(solution.basis.columns), dict(solution.basis.tight)
    if entering >= 0:
        columns.add(entering)
    else:
        del tight[~entering]
    if leaving >= 0:
        columns.remove(leaving)
    else:
        tight[~leaving] = bound
    return Basis(columns, tight)


def _rates(program: SparseProgram, solution: BasicSolution, entering: int, sign: mpq) -> Vector:
    """How each variable changes when `entering` changes by `sign` and the other tight rows stay at their bounds."""
    if entering < 0:
        return _with_row_sums(program, lu.solve(solution.pivots, {~entering: sign}))
    right = {i: -sign * entry for i, entry in program.columns[entering].items() if i in solution.basis.tight}
    return _with_row_sums(program, lu.solve(solution.pivots, right) | {entering: sign})


def _with_row_sums(program: SparseProgram, point: Vector) -> Vector:
    """All the variables, from the columns."""
    sums = [ZERO] * len(program.rows)
    for j, value in point.items():
        for i, entry in program.columns[j].items():
            sums[i] += entry * value
    return point | {~i: total for i, total in enumerate(sums) if total}


def _pay_for_a_pass(program: SparseProgram, vector: Vector, budget: OperationBudget) -> None:
    """A product and a sum for each entry of the matrix, on numbers as long as those of `vector`, and the calls."""
    mean_bits = sum(map(lu.bit_length, vector.values())) // max(len(vector), 1)
    budget.spend(2 * program.size + 50, mean_bits)

"""Exact linear programs: floats guess a basis, and rationals check and repair it.

After Applegate, Cook, Dash and Espinoza, "Exact solutions to linear programming problems", 2007.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from safeprob_cli.limits.numerics import MAX_BASIS_REFINEMENTS
from safeprob_cli.numerics.lp import simplex
from safeprob_cli.numerics.lp.basis_guess import BasisGuesser
from safeprob_cli.numerics.lp.highs import require_few_pivots
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row
from safeprob_cli.numerics.lp.rational_lu import OperationBudget, Vector, as_fraction, dot
from safeprob_cli.numerics.lp.simplex import BasicSolution, Basis


class InfeasibleError(Exception):
    """No point meets `rows`, which are those that a Farkas certificate uses."""

    def __init__(self, rows: tuple[int, ...]) -> None:
        super().__init__(rows)
        self.rows = rows


class UnboundedError(Exception):
    """The objective has no greatest value."""


class Optimum(NamedTuple):
    """The greatest value, with a vertex that attains it and the multipliers that prove it."""

    value: Fraction
    point: dict[int, Fraction]
    """The columns that are not zero."""
    duals: dict[int, Fraction]
    """The rows' multipliers that are not zero: positive where `high` binds, negative where `low` does."""


class LinearProgram:
    """A polytope to maximize over. Each objective starts from the last one's basis."""

    def __init__(self, polytope: Polytope) -> None:
        """Raises UndecidedError at once if even a first vertex is out of reach."""
        # The start is the origin, and each row that excludes it takes about one pivot.
        unmet = sum(row.low is not None and row.low > 0 for row in polytope.rows)
        require_few_pivots(min(unmet, polytope.columns), len(polytope.rows) + polytope.columns)
        self._program = simplex.program_of(polytope)
        low, high = self._program.low, self._program.high
        self._rows_with_crossed_bounds = [~v for v in high if v in low and high[v] < low[v]]
        self._guesser = BasisGuesser(self._program)
        self._latest: BasicSolution | None = None

    def maximize(self, objective: Mapping[int, Rational], operations: int | None = None) -> Optimum:
        """The optimum of a linear function, given by its coefficient at each column.

        Raises InfeasibleError or UnboundedError, or UndecidedError past `operations` exact operations or past the
        limits on every program.
        """
        if self._rows_with_crossed_bounds:
            raise InfeasibleError((self._rows_with_crossed_bounds[0],))
        cost = {j: mpq(gain) for j, gain in objective.items() if gain}
        vertex, reduced = self._optimize(self._guesser.guess(cost), cost, OperationBudget(operations))
        return Optimum(
            as_fraction(dot(cost, vertex.values)),
            {j: as_fraction(vertex.values[j]) for j in sorted(vertex.values) if j >= 0},
            {~variable: as_fraction(multiplier) for variable, multiplier in reduced.items() if variable < 0},
        )

    def _optimize(self, basis: Basis, cost: Vector, budget: OperationBudget) -> tuple[BasicSolution, Vector]:
        """An optimal vertex and its reduced costs. Floats refine the basis while they can, and exact pivots finish."""
        solution = self._solution(basis, budget)
        for _ in range(MAX_BASIS_REFINEMENTS):
            if solution.violated:
                self._mending_costs(solution, self._guesser.hopeless(solution.violated), budget)
            reduced = simplex.reduced_costs(self._program, solution, cost, budget)
            improving = simplex.improving(self._program, solution, reduced)
            if not improving and not solution.violated:
                return solution, reduced
            basis = self._guesser.refine(solution, reduced, improving)
            if basis == solution.basis:
                break
            solution = self._solution(basis, budget)
        return self._pivot_to_optimum(solution, cost, budget)

    def _pivot_to_optimum(
        self, solution: BasicSolution, cost: Vector, budget: OperationBudget
    ) -> tuple[BasicSolution, Vector]:
        """Shrink the sum of violations, then raise `cost`. Bland's rule (1977) breaks any cycle."""
        bases_seen: set[int] = set()
        cycling = False
        while True:
            if solution.violated:
                reduced = self._mending_costs(solution, solution.violated, budget)
            else:
                reduced = simplex.reduced_costs(self._program, solution, cost, budget)
            improving = simplex.improving(self._program, solution, reduced)
            if not improving:
                return solution, reduced
            entering = min(improving) if cycling else max(improving, key=lambda variable: abs(reduced[variable]))
            basis = simplex.pivot(self._program, solution, entering, rising=reduced[entering] > 0)
            if basis is None:
                raise UnboundedError
            before, solution = solution, self._solution(basis, budget)
            key = hash((frozenset(basis.columns), frozenset(basis.tight)))
            cycling = solution.values == before.values and (cycling or key in bases_seen)
            bases_seen.add(key)

    def _mending_costs(self, solution: BasicSolution, violated: Vector, budget: OperationBudget) -> Vector:
        """How each variable would lessen these violations.

        If none can, the multipliers are a Farkas certificate, and this raises InfeasibleError.
        """
        reduced = simplex.reduced_costs(self._program, solution, violated, budget)
        if not simplex.improving(self._program, solution, reduced):
            raise InfeasibleError(tuple(sorted(~variable for variable in reduced | violated if variable < 0)))
        return reduced

    def _solution(self, basis: Basis, budget: OperationBudget) -> BasicSolution:
        if self._latest is None or self._latest.basis != basis:
            self._latest = simplex.solution_of(self._program, basis, budget)
        return self._latest


def fullest_point(
    polytope: Polytope, caps: Mapping[int, Rational], gains: Mapping[int, Rational]
) -> dict[int, Fraction]:
    """The point with the greatest total of these columns, each counted up to its cap, plus `gains` for others.

    Each capped column is split into a part up to its cap, which gains 1, and the rest.
    """
    part = {column: polytope.columns + index for index, column in enumerate(caps)}
    rows = []
    for terms, low, high in polytope.rows:
        of_parts = {part[column]: factor for column, factor in terms.items() if column in part}
        rows.append(Row({**terms, **of_parts}, low, high))
    rows += [Row({part[column]: 1}, None, cap) for column, cap in caps.items()]
    program = LinearProgram(Polytope(polytope.columns + len(part), rows))
    point = program.maximize({**dict.fromkeys(part.values(), 1), **gains}).point
    for column in caps:
        if part[column] in point:
            point[column] = point.get(column, 0) + point.pop(part[column])
    return point

"""Exact linear programs: floats guess a basis, and rationals check and repair it.

After Applegate, Cook, Dash and Espinoza, "Exact solutions to linear programming problems", 2007.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.numerics.lp import simplex
from safeprob_cli.numerics.lp.basis_guess import Guesser, exponent
from safeprob_cli.numerics.lp.polytope import Polytope, Rational
from safeprob_cli.numerics.lp.rational_lu import Budget, Vector, dot, less
from safeprob_cli.numerics.lp.simplex import Basis, Vertex

_REFINEMENTS = 20


class InfeasibleError(Exception):
    """No point meets `rows`, which are those that a Farkas certificate uses."""

    def __init__(self, rows: tuple[int, ...]) -> None:
        super().__init__(rows)
        self.rows = rows


class UnboundedError(Exception):
    """The objective has no greatest value."""


class Optimum(NamedTuple):
    """The non-zeros of a vertex and of the multipliers: > 0 where `high` binds, < 0 where `low` does."""

    value: Fraction
    point: dict[int, Fraction]
    duals: dict[int, Fraction]


class LinearProgram:
    """A polytope to maximize over. Each objective starts from the last one's basis."""

    def __init__(self, polytope: Polytope) -> None:
        self._program = simplex.program_of(polytope)
        low = self._program.low
        self._crossed = [~v for v, high in self._program.high.items() if v in low and less(high, low[v])]
        self._guesser = Guesser(self._program)
        self._last: Vertex | None = None

    def maximize(self, objective: Mapping[int, Rational], operations: int | None = None) -> Optimum:
        """Raises InfeasibleError, UnboundedError, or UndecidedError past `operations` or `MAX_OPERATIONS`."""
        if self._crossed:
            raise InfeasibleError((self._crossed[0],))
        cost = {j: c.as_integer_ratio() for j, c in objective.items() if c}
        vertex, reduced = self._optimize(self._guesser.guess(cost), cost, Budget(operations))
        return Optimum(
            Fraction(*dot(cost, vertex.values)),
            {j: Fraction(*x) for j, x in sorted(vertex.values.items()) if j >= 0},
            {~v: Fraction(*y) for v, y in reduced.items() if v < 0},
        )

    def _optimize(self, basis: Basis, cost: Vector, budget: Budget) -> tuple[Vertex, Vector]:
        """An optimal vertex and its reduced costs."""
        vertex = self._vertex(basis, budget)
        for _ in range(_REFINEMENTS):
            if vertex.violated:
                self._mending(vertex, self._guesser.hopeless(vertex.violated), budget)
            reduced = simplex.reduced_costs(self._program, vertex, cost, budget)
            improving = simplex.improving(self._program, vertex, reduced)
            if not improving and not vertex.violated:
                return vertex, reduced
            basis = self._guesser.refine(vertex, reduced, improving)
            if basis == vertex.basis:
                break
            vertex = self._vertex(basis, budget)
        return self._pivot_to_optimum(vertex, cost, budget)

    def _pivot_to_optimum(self, vertex: Vertex, cost: Vector, budget: Budget) -> tuple[Vertex, Vector]:
        """Shrink the sum of violations, then raise `cost`. Bland's rule (1977) breaks any cycle."""
        seen: set[int] = set()
        cycling = False
        while True:
            if vertex.violated:
                reduced = self._mending(vertex, vertex.violated, budget)
            else:
                reduced = simplex.reduced_costs(self._program, vertex, cost, budget)
            improving = simplex.improving(self._program, vertex, reduced)
            if not improving:
                return vertex, reduced
            entering = min(improving) if cycling else max(improving, key=lambda v: exponent(reduced[v]))
            basis = simplex.pivot(self._program, vertex, entering, reduced[entering][0] > 0)
            if basis is None:
                raise UnboundedError
            before, vertex = vertex, self._vertex(basis, budget)
            key = hash((frozenset(basis.columns), frozenset(basis.tight)))
            cycling = vertex.values == before.values and (cycling or key in seen)
            seen.add(key)

    def _mending(self, vertex: Vertex, violated: Vector, budget: Budget) -> Vector:
        """How each variable would lessen these violations. If none can, that is a Farkas certificate."""
        reduced = simplex.reduced_costs(self._program, vertex, violated, budget)
        if not simplex.improving(self._program, vertex, reduced):
            raise InfeasibleError(tuple(sorted(~v for v in reduced | violated if v < 0)))
        return reduced

    def _vertex(self, basis: Basis, budget: Budget) -> Vertex:
        if self._last is None or self._last.basis != basis:
            self._last = simplex.vertex_of(self._program, basis, budget)
        return self._last

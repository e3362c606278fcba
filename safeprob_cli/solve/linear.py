"""The general engine: one exact linear program for each question."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.indexing import marks
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.ratios import Exact, Indices, Mask, Ratios, over_common
from safeprob_cli.solve.constraints import Constraints, Lines
from safeprob_cli.solve.joint import EmptyError, Member
from safeprob_cli.solve.lp.polytope import Polytope, Row, cone_of
from safeprob_cli.solve.lp.program import InfeasibleError, LinearProgram


class Linear:
    exact = True

    def __init__(self, constraints: Constraints, lines: Lines) -> None:
        self.constraints, self.polytope = constraints, constraints.polytope(lines)
        self.block = np.zeros(constraints.cells, dtype=np.int64)
        rows = len(self.polytope.rows)
        self.cost = 30_000 + 500 * (self.polytope.columns + rows) + rows**2 // 4  # Pivots grow with the rows.
        self._program = LinearProgram(self.polytope)
        try:
            self._program.maximize({})
        except InfeasibleError:
            raise EmptyError from None

    def maximize(self, gains: Exact) -> Ratios:
        return self.member({ANY_TASK: gains}).mass

    def member(self, gains: Gains) -> Member:
        """Gains may name tasks only if the constraints have columns for them."""
        point = self._program.maximize(self.constraints.terms(gains)).point

        def asked(task: int) -> Ratios:
            return masses(point, self.constraints.offset(task), self.constraints.cells)

        return Member(asked(ANY_TASK), asked)

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> None:
        return None

    @cached_property
    def possible(self) -> Mask:
        """In the polytope's cone, some point is at least 1 in every column that can be positive."""
        cells, columns = self.constraints.cells, self.polytope.columns
        scale = columns + cells
        doubled = [
            row._replace(terms={**row.terms, **{columns + j: c for j, c in row.terms.items() if j < cells}})
            for row in self.polytope.rows
        ]
        rows = [Row({columns + cell: 1}, None, 1) for cell in range(cells)] + cone_of(Polytope(scale, doubled))
        point = LinearProgram(Polytope(scale + 1, rows)).maximize(dict.fromkeys(range(columns, scale), 1)).point
        return marks(np.array([j - columns for j in point if columns <= j < scale], dtype=np.int64), cells)


def masses(point: Mapping[int, Fraction], start: int, count: int) -> Ratios:
    """`count` columns of a sparse point."""
    used = [column for column in point if start <= column < start + count]
    place = np.full(count, -1)
    place[np.array(used, dtype=np.int64) - start] = np.arange(len(used))
    return Ratios(*over_common(point[column] for column in used)).lookup(place)

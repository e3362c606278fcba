"""The general engine: one exact linear program for each question."""

from functools import cached_property

import numpy as np

from safeprob_cli.credal.constraints import CountConstraints, RowsByKey
from safeprob_cli.credal.engines.protocol import EmptyError, Member
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.lp.polytope import Polytope, Row, cone_of, masses
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios


class LinearProgramEngine:
    exact = True
    closed_form = chooses_by_outcome = spreads_counts = False

    def __init__(self, constraints: CountConstraints, lines: RowsByKey) -> None:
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

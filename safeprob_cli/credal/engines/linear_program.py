"""The general engine: one exact linear program for each question."""

from functools import cached_property

import numpy as np

from safeprob_cli.credal.constraints import CountConstraints, RowsByKey
from safeprob_cli.credal.engines.protocol import EmptyError, Engine, Member
from safeprob_cli.limits.credal import linear_program_cost
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.numerics.lp.polytope import Polytope, cone_of, masses
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram, fullest_point
from safeprob_cli.numerics.ratios import Exact, Mask, Ratios, indicator


class LinearProgramEngine(Engine):
    def __init__(self, constraints: CountConstraints, lines: RowsByKey) -> None:
        """Raises EmptyError."""
        self.constraints, self.polytope = constraints, constraints.polytope(lines)
        self.block = np.zeros(constraints.cells, dtype=np.int64)
        self.cost = linear_program_cost(self.polytope.columns, len(self.polytope.rows))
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

    @cached_property
    def possible(self) -> Mask:
        """Members that favour the cells not yet seen find most of them. A larger program settles the rest."""
        seen = np.zeros(self.constraints.cells, dtype=np.bool_)
        while not seen.all():
            found = ~seen & (self.maximize(indicator(~seen)).num > 0)
            if not found.any():
                break
            seen |= found
            if 3 * found.sum() < (~seen).sum():
                seen[self._possible_among(np.flatnonzero(~seen).tolist())] = True
                break
        return seen

    def _possible_among(self, cells: list[int]) -> list[int]:
        """Some multiple of a member is at least 1 in each cell that can have mass (Freund, Roundy and Todd, 1985)."""
        cone = Polytope(self.polytope.columns + 1, cone_of(self.polytope))
        point = fullest_point(cone, dict.fromkeys(cells, 1), {})
        return [cell for cell in cells if cell in point]

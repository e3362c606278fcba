"""The linear systems behind the Newton steps on one game: symmetric, indefinite, and all with the same pattern."""

from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.robust import GAME_FACTOR_ENTRY_WORK, MAX_GAME_WORK
from safeprob_cli.numerics.optimise.normal_equations import Solver
from safeprob_cli.numerics.ratios import Floats, Indices

_PIVOTING = ((0.0, 1e-8), (1e-13, 1e-2))
"""What is added to the diagonal, and how small a diagonal pivot may be: for sparse factors, then stable ones."""
_REFINEMENTS = 2
_ACCURATE = 1e-6
"""A solution is taken if its residual is this share of the right-hand side."""
_SUPERLU = {"panel_size": 4, "relax": 4, "options": {"SymmetricMode": True}}
"""Most columns are short, and narrow panels halve the time on them."""


class NewtonSystems:
    """Finds the order of elimination once, as that costs several times the elimination itself. Counts the work."""

    def __init__(self) -> None:
        self._place: Indices | None = None
        self._step_work = 0
        self.steps = 0

    def solver(self, matrix: Any, scale: Floats) -> Solver:
        """Solves with a COO matrix whose entries span many magnitudes, from a guess at each unknown's `scale`.

        Raises UndecidedError past the work limit. The solver raises LinAlgError if the matrix is singular.
        """
        if self._place is None:
            self._place, self._step_work = _elimination_order(matrix)
        self.steps += 1
        if self.steps * self._step_work > MAX_GAME_WORK:
            allowed = MAX_GAME_WORK // self._step_work
            raise UndecidedError(f"the optimiser needs more than the {allowed:,} steps allowed at this size")
        place, order = self._place, np.argsort(self._place)
        scale = _balanced(matrix, scale)
        entries = matrix.data * scale[matrix.row] * scale[matrix.col]
        solve = _refining_solver(sparse.csc_array((entries, (place[matrix.row], place[matrix.col])), matrix.shape))
        return lambda right: scale * solve((scale * right)[order])[place]


def _elimination_order(matrix: Any) -> tuple[Indices, int]:
    """Each unknown's place by minimum degree, and the work of one step.

    Both come from a matrix of the same pattern with a dominant diagonal, which needs no pivoting.
    """
    pattern = sparse.csc_array((np.ones(matrix.nnz), (matrix.row, matrix.col)), matrix.shape)
    dominant = pattern + sparse.diags_array(pattern.sum(axis=0) + 1, format="csc")
    factors = splu(dominant, "MMD_AT_PLUS_A", 0, **_SUPERLU)
    lengths = np.diff(factors.L.indptr).astype(np.int64)
    return factors.perm_c, int(lengths @ lengths) + GAME_FACTOR_ENTRY_WORK * factors.nnz


def _refining_solver(matrix: Any) -> Solver:
    """Eliminates in the matrix's own order, with pivots that keep it sparse unless those prove inaccurate."""

    @cache
    def factors(stiffness: float, threshold: float) -> Any:
        stiff = matrix + sparse.diags_array(stiffness * np.sign(matrix.diagonal()), format="csc")
        try:
            return splu(stiff, "NATURAL", threshold, **_SUPERLU)
        except RuntimeError:  # It is singular.
            return None

    def solve(right: Floats) -> Floats:
        best: Floats | None = None
        least_residual = np.inf
        for stiffness, threshold in _PIVOTING:
            lu = factors(stiffness, threshold)
            if lu is None:
                continue
            solution = lu.solve(right)
            for _ in range(_REFINEMENTS):
                solution += lu.solve(right - matrix @ solution)
            residual = np.nan_to_num(np.abs(right - matrix @ solution).max(), nan=np.inf)
            if best is None or residual < least_residual:
                best, least_residual = solution, residual
            if residual <= _ACCURATE * np.abs(right).max():
                break
        if best is None:
            raise np.linalg.LinAlgError
        return best

    return solve


def _balanced(matrix: Any, scale: Floats) -> Floats:
    """From `scale`, one under which every row of a symmetric COO matrix has a largest entry near 1 (Ruiz, 2001)."""
    for _ in range(2):
        largest = np.zeros(len(scale))
        np.maximum.at(largest, matrix.row, np.abs(matrix.data) * scale[matrix.row] * scale[matrix.col])
        scale = scale / np.sqrt(largest)
    return scale

"""The linear systems (A' D A + E) x = b behind every Newton step, for positive diagonal D and E.

A small A is a NumPy array, so that small problems never import SciPy. A large one is sparse: it is
factorised where its columns can be ordered into a narrow band, and left to conjugate gradients where not.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from safeprob_cli.limits.numerics import (
    CHEAP_FLOPS_A_CELL,
    MAX_CONJUGATE_GRADIENT_STEPS,
    MAX_DENSE_ENTRIES,
    MAX_FACTOR_ENTRIES,
)
from safeprob_cli.numerics.ratios import Floats, Indices

Matrix = Any
"""A NumPy array or a SciPy sparse array."""
Solver = Callable[[Floats], Floats]
"""From the right-hand side of a linear system to its solution."""

_RIDGE = 1e-14
"""The diagonal is raised by this part of itself, so that rounding cannot make the matrix indefinite."""


def matrix_of(rows: Indices, columns: Indices, entries: Floats | None = None, width: int = 0) -> Matrix:
    """The matrix with these entries, or with ones, at distinct places. It has at least `width` columns."""
    shape = (int(rows.max()) + 1, max(int(columns.max()) + 1, width))
    entries = np.ones(len(rows)) if entries is None else entries
    if max(shape) * shape[1] <= MAX_DENSE_ENTRIES:
        matrix = np.zeros(shape)
        matrix[rows, columns] = entries
        return matrix
    from scipy.sparse import csr_array

    return csr_array((entries, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def entries_of(matrix: Matrix) -> tuple[Indices, Indices, Floats]:
    """The rows, columns and values of the entries, in no particular order."""
    if isinstance(matrix, np.ndarray):
        rows, columns = matrix.nonzero()
        return rows, columns, matrix[rows, columns]
    listed = matrix.tocoo(copy=False)
    return listed.row, listed.col, listed.data


class Band:
    """An order of a sparse matrix A's columns that puts A' A into a narrow band (reverse Cuthill-McKee)."""

    def __init__(self, matrix: Matrix) -> None:
        from scipy.sparse import block_array
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        matrix = matrix.tocsr()
        self.size = matrix.shape[1]
        graph = block_array([[None, matrix.T], [matrix, None]], format="csr")
        visited = reverse_cuthill_mckee(graph, symmetric_mode=True)
        orders = [np.arange(self.size), visited[visited < self.size]]
        widths = [self._width(matrix, np.argsort(order)) for order in orders]
        self.width, self.order = min(widths), orders[int(np.argmin(widths))]
        self.place = np.argsort(self.order)
        row_lengths = np.diff(matrix.indptr).astype(np.int64)
        self.flops = self.size * self.width**2 + int((row_lengths**2).sum())
        """To factorise the band, and to form A' D A: each row adds a product for each pair of its entries."""
        self.fits = self.size * self.width <= MAX_FACTOR_ENTRIES

    @staticmethod
    def _width(matrix: Matrix, place: Indices) -> int:
        """The longest span of a row's entries, with the columns at these places."""
        starts, places = matrix.indptr[:-1][np.diff(matrix.indptr) > 0], place[matrix.indices]
        spans = np.maximum.reduceat(places, starts) - np.minimum.reduceat(places, starts)
        return int(spans.max(initial=0)) + 1

    def cholesky(self, gram: Matrix, diagonal: Floats) -> Solver:
        """Solves with a sparse matrix inside the band, plus a diagonal."""
        from scipy.linalg import cho_solve_banded, cholesky_banded

        row, column, values = entries_of(gram)
        row, column = self.place[row], self.place[column]
        band = np.zeros((self.size, self.width))
        band[np.minimum(row, column), np.abs(row - column)] = values
        band[:, 0] = (band[:, 0] + diagonal[self.order]) * (1 + _RIDGE)
        lower = cholesky_banded(band.T, overwrite_ab=True, lower=True, check_finite=False)
        return lambda b: cho_solve_banded((lower, True), b[self.order], check_finite=False)[self.place]


def dense_solver(gram: Floats, diagonal: Floats) -> Solver:
    """Solves with a dense positive semidefinite matrix plus a diagonal, scaled to a diagonal of ones."""
    diagonal = (gram.diagonal() + diagonal) * (1 + _RIDGE)
    scale = diagonal**-0.5
    unit = gram * scale * scale[:, None]
    np.fill_diagonal(unit, 1)
    inverse = np.linalg.inv(np.linalg.cholesky(unit)) * scale
    return lambda b: inverse.T @ (inverse @ b)


class NormalEquations:
    """The systems of one matrix A of zeros and ones, with the choice of method made once."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self.transposed = matrix, matrix.T
        self._band: Band | None = None
        self._factorises = True
        if isinstance(matrix, np.ndarray) and matrix.shape[1] ** 2 <= MAX_DENSE_ENTRIES:
            return
        from scipy.sparse import csr_array

        self.matrix = csr_array(matrix)
        self.transposed = self.matrix.T.tocsr()
        self._band = Band(self.matrix)
        self._factorises = self._band.fits and self._band.flops <= CHEAP_FLOPS_A_CELL * self.matrix.nnz

    def solver(self, d: Floats, e: Floats, tolerance: float) -> Solver:
        """Solves (A' D A + E) x = b, from the diagonals of D and E. An iterative method stops at `tolerance`.

        Once conjugate gradients have failed to converge, it factorises, however slow that is.
        """
        band = self._band
        if band is None:
            return dense_solver((self.transposed * d) @ self.matrix, e)
        if self._factorises:
            return band.cholesky(gram(self.transposed, d, self.matrix), e)
        diagonal = self.transposed @ d + e
        factorised: Solver | None = None

        def product(x: Floats) -> Floats:
            return np.asarray(self.transposed @ (d * (self.matrix @ x)) + e * x)

        def solve(b: Floats) -> Floats:
            nonlocal factorised
            if factorised is None:
                x, converged = conjugate_gradients(product, diagonal, b, tolerance)
                if converged or not band.fits:
                    return x
                self._factorises = True
                factorised = self.solver(d, e, tolerance)
            return factorised(b)

        return solve


def gram(left: Matrix, d: Floats, right: Matrix) -> Matrix:
    """The product of two row-compressed matrices with a diagonal between them."""
    return type(left)((left.data * d[left.indices], left.indices, left.indptr), shape=left.shape) @ right


def conjugate_gradients(
    product: Solver, diagonal: Floats, b: Floats, tolerance: float, steps: int = MAX_CONJUGATE_GRADIENT_STEPS
) -> tuple[Floats, bool]:
    """SciPy's conjugate gradients with Jacobi's preconditioner: the x with `product(x) = b`, and whether it converged.

    `tolerance` is for the worst equation, which is taken to be off by four times the root mean square.
    """
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import LinearOperator, cg

    matrix = LinearOperator((len(b), len(b)), product, dtype=np.float64)
    norm = tolerance * max(1, len(b) ** 0.5 / 4)
    x, unfinished = cg(matrix, b, rtol=0, atol=norm, maxiter=steps, M=diags_array(1 / diagonal))
    return x, not unfinished

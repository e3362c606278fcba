"""The linear systems (A' D A + E) x = b behind every Newton step, for positive diagonal D and E.

A small A is a NumPy array, so that small problems never import SciPy. A large one is sparse: it is
factorised where its columns can be ordered into a narrow band, and left to conjugate gradients where not.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from safeprob_cli.numerics.ratios import Floats, Indices

Matrix = Any
"""A NumPy array or a SciPy sparse array."""
Solver = Callable[[Floats], Floats]

MAX_FACTOR_ENTRIES = 50_000_000
_DENSE_ENTRIES = 40_000
CHEAP_FLOPS_A_CELL = 5_000
_STEPS = 1_000
_REFINEMENTS = 20
_RIDGE = 1e-14


def matrix_of(rows: Indices, columns: Indices, entries: Floats | None = None) -> Matrix:
    """The matrix with these entries, or with ones, at distinct places."""
    shape = (int(rows.max()) + 1, int(columns.max()) + 1)
    entries = np.ones(len(rows)) if entries is None else entries
    if max(shape) * shape[1] <= _DENSE_ENTRIES:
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
    """An order of a matrix's columns that keeps each row's entries close (reverse Cuthill-McKee)."""

    def __init__(self, matrix: Matrix) -> None:
        from scipy.sparse import block_array
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        matrix = matrix.tocsr()
        self.size = matrix.shape[1]
        graph = block_array([[None, matrix.T], [matrix, None]], format="csr")
        visited = reverse_cuthill_mckee(graph, symmetric_mode=True)
        options = [np.arange(self.size), visited[visited < self.size]]
        widths = [self._width(matrix, np.argsort(order)) for order in options]
        self.width, self.order = min(widths), options[int(np.argmin(widths))]
        self.place = np.argsort(self.order)
        self.flops = self.size * self.width**2 + int((np.diff(matrix.indptr).astype(np.int64) ** 2).sum())
        self.fits = self.size * self.width <= MAX_FACTOR_ENTRIES

    @staticmethod
    def _width(matrix: Matrix, place: Indices) -> int:
        starts, places = matrix.indptr[:-1][np.diff(matrix.indptr) > 0], place[matrix.indices]
        spans = np.maximum.reduceat(places, starts) - np.minimum.reduceat(places, starts)
        return int(spans.max(initial=0)) + 1

    def cholesky(self, gram: Matrix, diagonal: Floats) -> Solver:
        """Solves with a sparse matrix inside the band, plus a diagonal."""
        from scipy.linalg import cho_solve_banded, cholesky_banded

        row, column, values = entries_of(gram)
        row, column = self.place[row], self.place[column]
        band = np.zeros(self.size * self.width)
        band[np.minimum(row, column) * (self.width - 1) + np.maximum(row, column)] = values
        band[:: self.width] = (band[:: self.width] + diagonal[self.order]) * (1 + _RIDGE)
        lower = cholesky_banded(band.reshape(self.size, -1).T, True, lower=True, check_finite=False)
        return lambda b: cho_solve_banded((lower, True), b[self.order], check_finite=False)[self.place]


def dense_solver(gram: Floats, diagonal: Floats) -> Solver:
    diagonal = (gram.diagonal() + diagonal) * (1 + _RIDGE)
    scale = diagonal**-0.5
    unit = gram * scale * scale[:, None]
    np.fill_diagonal(unit, 1)
    inverse = np.linalg.inv(np.linalg.cholesky(unit)) * scale
    return lambda b: inverse.T @ (inverse @ b)


class NormalEquations:
    """The systems of one matrix of zeros and ones, with the choice of method made once."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self.transposed = matrix, matrix.T
        self.band: Band | None = None
        self.direct, self.by_rows = True, False
        if isinstance(matrix, np.ndarray) and matrix.shape[1] ** 2 <= _DENSE_ENTRIES:
            return
        from scipy.sparse import csr_array

        self.matrix = csr_array(matrix)
        self.transposed = self.matrix.T.tocsr()
        self.band = Band(self.matrix)
        cheap = CHEAP_FLOPS_A_CELL * self.matrix.nnz
        # A row with one entry only adds to the diagonal, so the system by rows can do without it.
        self.long = np.diff(self.matrix.indptr) > 1
        if self.band.flops > cheap and self.long.any():
            self.long_rows = self.matrix[self.long]
            other = Band(self.long_rows.T)
            if other.flops < self.band.flops:
                self.band, self.by_rows = other, True
        self.direct = self.band.fits and self.band.flops <= cheap

    def solver(self, d: Floats, e: Floats, tolerance: float) -> Solver:
        """Solves (A' D A + E) x = b. An iterative method stops once no equation is off by `tolerance`."""
        if self.direct and not self.by_rows:
            return self._by_columns(d, e)
        diagonal = self.transposed @ d + e
        guess: Solver = self._by_rows(d, e) if self.direct else lambda b: b / diagonal

        def solve(b: Floats) -> Floats:
            nonlocal guess
            x, converged = conjugate_gradients(
                lambda x: self.transposed @ (d * (self.matrix @ x)) + e * x,
                guess,
                b,
                tolerance,
                _REFINEMENTS if self.direct else _STEPS,
            )
            if converged or self.direct or not (self.band and self.band.fits):
                return x
            self.direct = True
            guess = self._by_rows(d, e) if self.by_rows else self._by_columns(d, e)
            return solve(b)

        return solve

    def _by_columns(self, d: Floats, e: Floats) -> Solver:
        if self.band is None:
            return dense_solver((self.transposed * d) @ self.matrix, e)
        return self.band.cholesky(gram(self.transposed, d, self.matrix), e)

    def _by_rows(self, d: Floats, e: Floats) -> Solver:
        """Woodbury's identity. It cancels where E is tiny, so it only serves as a preconditioner."""
        assert self.band is not None
        rows, columns = self.long_rows, self.long_rows.T.tocsr()
        e = e + self.transposed @ (d * ~self.long) + 1e-8 * (self.transposed @ d)
        inner = self.band.cholesky(gram(rows, 1 / e, columns), 1 / d[self.long])
        return lambda b: (b - columns @ inner(rows @ (b / e))) / e


def gram(left: Matrix, d: Floats, right: Matrix) -> Matrix:
    """The product of two row-compressed matrices with a diagonal between them."""
    return type(left)((left.data * d[left.indices], left.indices, left.indptr), shape=left.shape) @ right


def conjugate_gradients(apply: Solver, guess: Solver, b: Floats, tolerance: float, steps: int) -> tuple[Floats, bool]:
    """Preconditioned conjugate gradients (Hestenes and Stiefel 1952), and whether they converged."""
    x, residual = np.zeros_like(b), b.copy()
    direction = guess(residual)
    energy = (residual * direction).sum()
    for _ in range(steps):
        if np.abs(residual).max() <= tolerance:
            return x, True
        image = apply(direction)
        curvature = (direction * image).sum()
        if not (curvature > 0 and energy > 0):
            break
        x += energy / curvature * direction
        residual -= energy / curvature * image
        guessed = guess(residual)
        previous, energy = energy, (residual * guessed).sum()
        direction = guessed + energy / previous * direction
    return x, False

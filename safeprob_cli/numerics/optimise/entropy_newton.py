"""The marginal of greatest entropy in floats, to be certified by the caller.

A primal-dual interior point method (Mehrotra, 1992) with proximal terms (Friedlander and Orban, 2012), which
let it pass through redundant rows and sets with no interior. It takes Newton steps on the entropy itself and
so reaches machine precision, where a solver for exponential cones gives about six digits.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from safeprob_cli.limits.numerics import MAX_BARRIER_STEPS
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.optimise.float_polytope import polytope_blocks
from safeprob_cli.numerics.optimise.interior import balanced
from safeprob_cli.numerics.optimise.normal_equations import Solver
from safeprob_cli.numerics.ratios import Floats, Indices

_PATIENCE = 15
"""Steps without a better point, after which rounding has taken over."""
_PRIMAL_PROXIMAL = 1e-7
_DUAL_PROXIMAL = 1e-15
_SETTLED = 1e-32
"""The duality gap at which its root, the error of a probability, is past the precision of floats."""


def log_marginal(polytope: Polytope, column_outcome: Indices, support: list[int]) -> Floats:
    """The log probability of each outcome in `support`, which is sorted. The others have no mass."""
    kept = np.flatnonzero((column_outcome < 0) | np.isin(column_outcome, support))
    cells = np.flatnonzero(column_outcome[kept] >= 0)
    owner = np.searchsorted(support, column_outcome[kept][cells])
    sums = sparse.csr_array((np.ones(len(cells)), (owner, cells)), (len(support), len(kept)))
    equal, unequal = polytope_blocks(polytope)
    matrix = sparse.vstack([equal.matrix, unequal.matrix], format="csr")[:, kept]
    with np.errstate(all="ignore"):
        x, y = _EntropyPath(sums, matrix, np.append(equal.right, unequal.right), len(equal.right)).follow()
    # The barrier props up tiny outcomes. At the optimum, -log p is the least price of their columns.
    price = np.full(len(support), np.inf)
    np.minimum.at(price, owner, (matrix.T @ y)[cells])
    p = sums @ x
    return np.where((p < 1e-20) & (price > 40), -price, np.log(p))


class _EntropyPoint(NamedTuple):
    """A point of the method, or a direction."""

    primal: Floats
    """The columns x, then the inequalities' slacks."""
    dual: Floats
    """The multiplier of each of those."""
    free: Floats
    """The equalities' multipliers, which have no sign."""


class _EntropyPath:
    """Maximizes the entropy of `sums @ x` over x >= 0 with `matrix @ x <= right`, whose first rows are equalities."""

    def __init__(self, sums: Any, matrix: Any, right: Floats, equalities: int) -> None:
        self.sums, self.matrix, self.right, self.equalities = sums, matrix, right, equalities
        self.outcomes, self.columns = sums.shape
        both = sparse.vstack([sums, matrix], format="csr")
        self.off_diagonal = sparse.block_array([[None, both.T], [both, None]], format="csc")

    def follow(self) -> tuple[Floats, Floats]:
        """The x of the best point on the way, and the rows' multipliers y."""
        columns = self.columns
        x = np.full(columns, 1 / columns)
        primal = np.append(x, np.maximum(np.abs(self.right - self.matrix @ x), 1 / columns)[self.equalities :])
        point = _EntropyPoint(primal, 1 / (columns * primal), np.zeros(self.equalities))
        best, least_error, idle = (x, np.zeros(len(self.right))), np.inf, 0
        for _ in range(MAX_BARRIER_STEPS):
            x, y = point.primal[:columns], np.append(point.free, point.dual[columns:])
            dual_residual = self.sums.T @ np.log(self.sums @ x) + self.matrix.T @ y - point.dual[:columns]
            primal_residual = self.matrix @ x - self.right + self._by_row(point.primal)
            gap = float(point.primal @ point.dual)
            error = max(np.abs(primal_residual).max(), np.abs(dual_residual) @ x, 1e-14) + np.sqrt(gap)
            idle += 1
            if error < least_error:
                best, least_error, idle = (x, y), error, 0
            if gap < _SETTLED or idle > _PATIENCE or not np.isfinite(error):
                break
            try:
                point = self._next_point(point, primal_residual, dual_residual)
            except RuntimeError:  # The system is singular in floats.
                break
        return best

    def _by_row(self, values: Floats) -> Floats:
        """The slacks' part of a vector laid out like `primal`, with 0 for the equalities."""
        return np.append(np.zeros(self.equalities), values[self.columns :])

    def _next_point(self, point: _EntropyPoint, primal_residual: Floats, dual_residual: Floats) -> _EntropyPoint:
        """One predictor step and one corrector step, from the same factors."""
        primal, dual, free = point
        columns, equalities = self.columns, self.equalities
        x, z = primal[:columns], dual[:columns]
        slack_per_price = self._by_row(primal / dual)
        row_size = np.maximum(abs(self.matrix) @ x, 1e-100)
        diagonal = [z / x + _PRIMAL_PROXIMAL, -(self.sums @ x), -slack_per_price - _DUAL_PROXIMAL * row_size]
        solve = _solver(self.off_diagonal + sparse.diags_array(np.concatenate(diagonal)))

        def direction(target: Floats) -> tuple[_EntropyPoint, float]:
            """Newton's, to change the products of `primal` and `dual` by `target`; and how far it can go."""
            pull = self._by_row(target / dual)
            right = [target[:columns] / x - dual_residual, np.zeros(self.outcomes), -primal_residual - pull]
            step = solve(np.concatenate(right))
            dx, dy = step[:columns], step[columns + self.outcomes :]
            d_primal = np.append(dx, (pull - slack_per_price * dy)[equalities:])
            d_dual = np.append((target[:columns] - z * dx) / x, dy[equalities:])
            reach = 1 / max(1, (-d_primal / primal).max() / 0.99, (-d_dual / dual).max() / 0.99)
            return _EntropyPoint(d_primal, d_dual, dy[:equalities]), reach

        gap = float(primal @ dual)
        d, reach = direction(-primal * dual)
        predicted_gap = (primal + reach * d.primal) @ (dual + reach * d.dual)
        centring = max(float((predicted_gap / gap) ** 3), 0.02)
        d, reach = direction(-primal * dual + centring * gap / len(primal) - reach * d.primal * d.dual)
        return _EntropyPoint(primal + reach * d.primal, dual + reach * d.dual, free + reach * d.free)


def _factor(matrix: Any) -> Any:
    """Diagonal pivots keep the factors sparse. Where rounding leaves one zero, stability comes first."""
    factor = partial(splu, permc_spec="MMD_AT_PLUS_A", options={"SymmetricMode": True})
    try:
        return factor(matrix, diag_pivot_thresh=1e-10)
    except RuntimeError:
        stiff = matrix + sparse.diags_array(1e-14 * np.sign(matrix.diagonal()), format="csc")
        return factor(stiff, diag_pivot_thresh=1e-3)


def _solver(matrix: Any) -> Solver:
    """Solves a symmetric system whose entries span many magnitudes."""
    entries = matrix.tocoo()
    scale = balanced(entries, np.ones(matrix.shape[0]), 3)
    entries.data = entries.data * scale[entries.row] * scale[entries.col]
    factors = _factor(entries.tocsc())

    def solve(right: Floats) -> Floats:
        x: Floats = scale * factors.solve(scale * right)
        x += scale * factors.solve(scale * (right - matrix @ x))
        return x

    return solve

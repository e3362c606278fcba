"""The marginal of greatest entropy in floats, to be certified by the caller.

A primal-dual interior point method (Mehrotra, 1992) with proximal terms (Friedlander and Orban, 2012), which
let it pass through redundant rows and sets with no interior. It takes Newton steps on the entropy itself and
so reaches machine precision, where a solver for exponential cones gives about six digits.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.optimise.float_polytope import polytope_blocks
from safeprob_cli.numerics.optimise.interior import balanced
from safeprob_cli.numerics.optimise.normal_equations import Solver
from safeprob_cli.numerics.ratios import Floats, Indices

_STEPS = 150
_PATIENCE = 15
_PRIMAL_PROXIMAL = 1e-7
_DUAL_PROXIMAL = 1e-15
_SETTLED = 1e-32


def log_marginal(polytope: Polytope, column_outcome: Indices, support: list[int]) -> Floats:
    """The log probability of each outcome in `support`, which is sorted. The others have no mass."""
    kept = np.flatnonzero((column_outcome < 0) | np.isin(column_outcome, support))
    cells = np.flatnonzero(column_outcome[kept] >= 0)
    owner = np.searchsorted(support, column_outcome[kept][cells])
    sums = sparse.csr_array((np.ones(len(cells)), (owner, cells)), (len(support), len(kept)))
    equal, unequal = polytope_blocks(polytope)
    matrix = sparse.vstack([equal.matrix, unequal.matrix], format="csr")[:, kept]
    with np.errstate(all="ignore"):
        x, y = _follow_path(sums, matrix, np.append(equal.right, unequal.right), len(equal.right))
    # The barrier props up tiny outcomes. At the optimum, -log p is the least price of their columns.
    price = np.full(len(support), np.inf)
    np.minimum.at(price, owner, (matrix.T @ y)[cells])
    p = sums @ x
    return np.where((p < 1e-20) & (price > 40), -price, np.log(p))


def _follow_path(sums: Any, matrix: Any, right: Floats, equalities: int) -> tuple[Floats, Floats]:
    """The best x >= 0 and its multipliers for `matrix @ x <= right`, whose first rows are equalities."""
    outcomes, columns = sums.shape
    both = sparse.vstack([sums, matrix], format="csr")
    frame = sparse.block_array([[None, both.T], [both, None]], format="csc")
    # `primal` is x, then the inequalities' slacks. `dual` has their multipliers, and `free` the equalities'.
    x = np.full(columns, 1 / columns)
    primal = np.append(x, np.maximum(np.abs(right - matrix @ x), 1 / columns)[equalities:])
    dual, free = 1 / (columns * primal), np.zeros(equalities)
    best, least, idle = (x, np.zeros(len(right))), np.inf, 0
    for _ in range(_STEPS):
        x, z, y = primal[:columns], dual[:columns], np.append(free, dual[columns:])
        p = sums @ x
        unpaid = sums.T @ np.log(p) + matrix.T @ y - z
        unmet = matrix @ x - right + np.append(np.zeros(equalities), primal[columns:])
        gap = primal @ dual
        residual = max(np.abs(unmet).max(), np.abs(unpaid) @ x)
        error = max(residual, 1e-14) + np.sqrt(gap)
        best, least, idle = ((x, y), error, 0) if error < least else (best, least, idle + 1)
        if gap < _SETTLED or idle > _PATIENCE or not np.isfinite(error):
            break
        give = np.append(np.zeros(equalities), primal[columns:] / dual[columns:])
        size = np.maximum(abs(matrix) @ x, 1e-100)
        diagonal = np.concatenate([z / x + _PRIMAL_PROXIMAL, -p, -give - _DUAL_PROXIMAL * size])
        try:
            solve = _solver(frame + sparse.diags_array(diagonal))
        except RuntimeError:
            break
        target = -primal * dual
        for correcting in (False, True):
            pull = np.append(np.zeros(equalities), target[columns:] / dual[columns:])
            step = solve(np.concatenate([target[:columns] / x - unpaid, np.zeros(outcomes), -unmet - pull]))
            dx, dy = step[:columns], step[columns + outcomes :]
            d_primal = np.append(dx, (pull - give * dy)[equalities:])
            d_dual = np.append((target[:columns] - z * dx) / x, dy[equalities:])
            reach = 1 / max(1, (-d_primal / primal).max() / 0.99, (-d_dual / dual).max() / 0.99)
            if not correcting:
                shrink = ((primal + reach * d_primal) @ (dual + reach * d_dual) / gap) ** 3
                target = target + max(shrink, 0.02) * gap / len(primal) - reach * d_primal * d_dual
        primal, dual, free = primal + reach * d_primal, dual + reach * d_dual, free + reach * dy[:equalities]
    return best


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

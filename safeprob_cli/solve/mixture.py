"""Mixture weights: the x on the simplex that maximises sum_i w_i log (A x)_i, for A of zeros and ones.

With reports as rows this is the likelihood under coarsening at random. With outcomes as rows it is the
dual of the worst-case optimal update for log loss.
"""

from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.solve.normal_equations import Floats, Indices, NormalEquations, largest_step

MIN_WEIGHT = 1e-100
MAX_ITERATIONS = 200
_PROXIMAL = 1e-11


class Mixture(NamedTuple):
    weights: Floats
    """Positive, with sum 1."""
    slack: Floats
    """How far each column's gradient is below 1. At the optimum, a column has no weight or no slack."""
    gap: float
    """A bound on what the objective can still gain, computed from `weights` alone."""


def twins(rows: Indices, columns: Indices, count: int) -> Indices:
    """For each column, a number that it shares with just the columns that have the same (sorted) rows."""
    packed = rows[np.argsort(columns, kind="stable")].tobytes()
    ends = (np.cumsum(np.bincount(columns, minlength=count)) * rows.itemsize).tolist()
    numbers: dict[bytes, int] = {}
    spans = zip([0, *ends], ends, strict=False)
    return np.array([numbers.setdefault(packed[start:end], len(numbers)) for start, end in spans])


def best_mixture(system: NormalEquations, w: Floats, tolerance: float) -> Mixture:
    """Mehrotra's (1992) predictor-corrector method, for weights `w` that sum to 1.

    The optimum has u = A x, u v = w, A' v + s = 1 and x s = 0, with everything non-negative; the sum of x
    is then 1 by itself. Errors are measured against each column's own scale, so that a weight of 1e-12 is
    found as well as one of 1/2. Where the optimum is not unique, the path ends inside the optimal face.
    """
    if not w.min() >= MIN_WEIGHT:
        raise UndecidedError(f"the optimiser takes no positive probability below {MIN_WEIGHT:g}")
    a, at = system.matrix, system.transposed
    x = at @ (w / (a @ np.ones(a.shape[1])))
    u = a @ x
    v = w / u
    s = np.ones(len(x))
    scale = x.copy()
    for _ in range(MAX_ITERATIONS):
        d = v / u
        curvature = at @ d
        error = max(np.abs(1 - at @ (w / u) - s).max(), (x * curvature * s).max())
        if error <= tolerance:
            break
        mu = (x * s / scale).mean()
        # The proximal term keeps rounding errors from moving x along a flat optimal face.
        solve = system.solver(d, s / x + _PROXIMAL * curvature, max(1e-2 * min(error, mu), 0.1 * tolerance))
        base = at @ v - 1

        def direction(rows, columns):
            dx = solve(base + at @ (rows / u - v) + columns / x)
            du = a @ dx
            dv, ds = (rows - v * du) / u - v, (columns - s * dx) / x - s
            step = min(largest_step(x, dx), largest_step(v, dv), largest_step(s, ds))
            return dx, du, dv, ds, step

        dx, du, dv, ds, step = direction(w, 0)
        sigma = (((x + step * dx) * (s + step * ds) / scale).mean() / mu) ** 3
        dx, du, dv, ds, step = direction(
            w - step * du * dv, np.maximum(sigma * mu * scale, 0.01 * tolerance / curvature) - step * dx * ds
        )
        step *= max(0.99, 1 - mu) if mu > 1e-4 else 0.9999
        x, v, s = x + step * dx, v + step * dv, s + step * ds
        u = a @ x
    x = x / x.sum()
    return Mixture(x, s, float(np.log((at @ (w / (a @ x))).max())))

"""Mixture weights: the x on the simplex that maximises sum_i w_i log (A x)_i, for A of zeros and ones.

With reports as rows this is the likelihood under coarsening at random. With outcomes as rows it is the
dual of the worst-case optimal update for log loss.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.limits.numerics import MIN_MIXTURE_WEIGHT
from safeprob_cli.numerics.optimise.equilibrium import Candidate, outermost, target_error
from safeprob_cli.numerics.optimise.interior import FLOOR, TRACE, Barrier, corrected, damping_for, follow, largest_step
from safeprob_cli.numerics.optimise.normal_equations import Matrix, NormalEquations, Solver, matrix_of
from safeprob_cli.numerics.ratios import Floats, Indices, Mask


class _MixturePoint(NamedTuple):
    """At the optimum u = A x, u v = w, A' v + s = 1 and x s = 0. The sum of x is then 1 by itself."""

    x: Floats
    u: Floats
    v: Floats
    s: Floats


def best_mixture(matrix: Matrix, w: Floats, tolerance: float) -> tuple[Floats, Mask]:
    """Near-optimal weights, inside the optimal face, for `w` of sum 1 and at least `MIN_MIXTURE_WEIGHT`.

    They are positive and sum to 1. The mask has the columns whose weight does not seem to be on its way to 0.
    """
    x, u, _, s = follow(_path(NormalEquations(matrix), w, tolerance), tolerance)
    share = x * (matrix.T @ (1 / u))  # Of its rows' sums. A tiny weight still matters where it is all that a row has.
    return x / x.sum(), share > np.minimum(TRACE * s, 0.5 / len(x))


def _path(system: NormalEquations, w: Floats, tolerance: float) -> Iterator[tuple[float, _MixturePoint]]:
    """The points of a primal-dual interior-point method, each with its error.

    Errors are measured against each column's own scale, so that 1e-12 is found as well as 1/2.
    """
    a, at = system.matrix, system.transposed
    x, s = np.full(a.shape[1], 1 / a.shape[1]), np.ones(a.shape[1])
    v = np.maximum(w, 1 / len(w)) / (a @ x)
    barrier, damping = Barrier(1 / len(x)), damping_for(w)
    while True:
        u = a @ x
        point = _MixturePoint(x, u, v, s)
        curvature = at @ (v / u) + 1
        error = max(np.abs(1 - at @ (w / u) - s).max(), (x * curvature * s).max())
        yield error, point
        solve = system.solver(v / u, s / x + damping * curvature, max(min(error, 1) / 100, FLOOR * tolerance))
        uv = np.maximum(w, barrier.aim * len(x) / len(w))
        xs = np.maximum(barrier.aim, FLOOR * tolerance / curvature)
        d, step = corrected(partial(_direction, system, solve, point, uv, xs), point)
        x, v, s, barrier = x + step * d.x, v + step * d.v, s + step * d.s, barrier.after(step)


def _direction(
    system: NormalEquations,
    solve: Solver,
    point: _MixturePoint,
    uv: Floats,
    xs: Floats,
    d: _MixturePoint,
    weight: float,
) -> tuple[_MixturePoint, float]:
    """Newton's direction towards the products `uv` and `xs`, and the step that keeps the point positive."""
    x, u, v, s = point
    uv, xs = uv - weight * d.u * d.v, xs - weight * d.x * d.s
    dx = solve(system.transposed @ (uv / u) - 1 + xs / x)
    du = system.matrix @ dx
    dv, ds = (uv - v * du) / u - v, (xs - s * dx) / x - s
    return _MixturePoint(dx, du, dv, ds), min(largest_step(x, dx), largest_step(v, dv), largest_step(s, ds))


def log_candidates(cell_outcome: Indices, cell_report: Indices, p: Floats) -> Iterator[Candidate]:
    """One candidate for the worst-case optimal update for log loss, in nats.

    The worst selector picks among an outcome's reports in proportion to their mixture weights.
    """
    kept, reports = outermost(cell_outcome, cell_report)
    matrix, w = matrix_of(cell_outcome[kept], reports), np.maximum(p, MIN_MIXTURE_WEIGHT)
    x, support = best_mixture(matrix, w, target_error(len(reports), p))
    selector = np.zeros(len(kept))
    selector[kept] = (x * support)[reports]
    q = w / (matrix @ x)
    yield Candidate(selector, q[cell_outcome])

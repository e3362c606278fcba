"""The worst-case optimal update for Brier loss, by an interior-point method on the joint.

With z = (1 - worst loss) / 2 for each outcome, it maximises the mean of z subject to
slack = q - |q|^2 / 2 - z >= 0 in every cell, where q is the report's prediction. The multipliers are the
joint, and at the optimum q is the joint conditioned on the report.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.solve.equilibrium import Equilibrium, certified, outermost, shares, target_error
from safeprob_cli.solve.interior import FLOOR, Barrier, corrected, damping_for, follow, largest_step
from safeprob_cli.solve.normal_equations import (
    CHEAP_FLOPS_A_CELL,
    MAX_FACTOR_ENTRIES,
    Band,
    Floats,
    Indices,
    Matrix,
    Solver,
    dense_solver,
    gram,
    matrix_of,
)

_LEAST_WEIGHT = 1e-30


class _Cells(NamedTuple):
    outcome: Indices
    report: Indices
    starts: Indices

    def by_outcome(self, values: Floats) -> Floats:
        return np.bincount(self.outcome, values)

    def report_sum(self, values: Floats) -> Floats:
        """For each cell, the sum over its report."""
        return np.add.reduceat(values, self.starts)[self.report]


class _Point(NamedTuple):
    joint: Floats
    slack: Floats
    q: Floats
    z: Floats


_Factorise = Callable[[Floats, Floats, Floats], Solver]
"""From a diagonal and vectors `up` and `down` by cell: solves with diagonal + sum of up up' - down down'."""


def _cells(outcome: Indices, report: Indices) -> _Cells:
    return _Cells(outcome, report, np.flatnonzero(np.diff(report, prepend=-1)))


def brier_equilibrium(cell_outcome: Indices, cell_report: Indices, p: Floats) -> Equilibrium:
    """The worst-case optimal update for the squared error, summed over outcomes."""
    kept, reports = outermost(cell_outcome, cell_report)
    outer, tolerance = _cells(cell_outcome[kept], reports), target_error(len(reports), p)
    point = follow(_path(outer, np.maximum(p, _LEAST_WEIGHT), tolerance), tolerance)
    selector = np.zeros(len(kept))
    selector[kept] = _selector(outer, point)
    cells = _cells(cell_outcome, cell_report)
    predictions = project(cell_report, point.z[cell_outcome])
    return certified(
        cell_outcome, cell_report, p, selector, predictions, lambda q: 1 - 2 * q + cells.report_sum(q * q)
    )


def _selector(cells: _Cells, point: _Point) -> Floats:
    """The point's selector, without the traces that the barrier leaves where the optimum has zeros."""
    selector = shares(cells.outcome, point.joint)
    faint = selector < np.minimum(point.slack, 0.5 / len(cells.starts))
    unsent = cells.report_sum(1.0 - faint) == 0
    return np.where(unsent | (faint & (point.q < point.slack)), 0, selector)


def project(cell_report: Indices, z: Floats) -> Floats:
    """Each report's nearest distribution to z (Michelot 1986): of all predictions, it leaves most slack."""
    inside = np.ones(len(z))
    while True:
        q = inside * (
            z + ((1 - np.bincount(cell_report, z * inside)) / np.bincount(cell_report, inside))[cell_report]
        )
        if not (q < 0).any():
            return np.abs(q)
        inside[q < 0] = 0


def _surplus(cells: _Cells, q: Floats, z: Floats) -> Floats:
    return q - cells.report_sum(q * q) / 2 - z[cells.outcome]


def _path(cells: _Cells, p: Floats, tolerance: float) -> Iterator[tuple[float, _Point]]:
    """The points of a primal-dual interior-point method, each with its error."""
    factorise = _method(cells)
    degree = np.bincount(cells.outcome)
    scale = (p / degree)[cells.outcome]
    joint = np.maximum(scale, 1 / len(scale))
    q, z = shares(cells.report, joint), np.full(len(p), -1.0)
    slack = _surplus(cells, q, z)
    barrier, damping = Barrier(1 / len(scale)), damping_for(p)
    while True:
        point = _Point(joint, slack, q, z)
        mass = cells.report_sum(joint)
        error = max(
            np.abs(_surplus(cells, q, z) - slack).max(),
            np.abs(cells.by_outcome(joint) - p).sum(),
            (np.abs(joint - mass * q) / np.maximum(mass, scale)).max(),
            (joint * slack / scale).max(),
        )
        yield error, point
        marginal = np.maximum(p, barrier.aim * degree)
        products = np.maximum(barrier.aim, FLOOR * tolerance * scale)
        d, step = corrected(_newton(cells, point, marginal, products, damping, factorise), point)
        joint, slack, q, z = (value + step * change for value, change in zip(point, d, strict=True))
        barrier = barrier.after(step)


def _newton(
    cells: _Cells, point: _Point, marginal: Floats, products: Floats, damping: float, factorise: _Factorise
) -> Callable[[_Point, float], tuple[_Point, float]]:
    """Newton's direction towards this marginal and these products of joint and slack.

    With J = I - 1 q', a report's block is slack / joint + J J' / mass. Its inverse is a diagonal plus
    up up' - down down', written here without differences of nearly equal terms.
    """
    joint, slack, q, z = point
    mass, surplus = cells.report_sum(joint), _surplus(cells, q, z)
    stiffness = mass * slack / joint + damping
    give = 1 / (1 + stiffness)
    held = stiffness * give * q
    total, first, second = cells.report_sum(give), cells.report_sum(held), cells.report_sum(held * q)
    down = give * np.sqrt(mass / total)
    up = give * (q + first / total) * np.sqrt(mass / (second + first * first / total))
    solve = factorise(cells.by_outcome(mass * give), up, down)

    def respond(force: Floats) -> Floats:
        return mass * give * force + up * cells.report_sum(up * force) - down * cells.report_sum(down * force)

    def direction(d: _Point, weight: float) -> tuple[_Point, float]:
        aim = products - weight * d.joint * d.slack
        lag = (joint - weight * cells.report_sum(d.joint) * d.q) / mass - q
        force = aim / joint - surplus - lag + cells.report_sum(q * lag + weight / 2 * d.q * d.q)
        dz = solve(marginal - cells.by_outcome(joint + respond(force)))
        djoint = respond(force + dz[cells.outcome])
        dq = lag + (djoint - q * cells.report_sum(djoint)) / mass
        dslack = (aim - slack * djoint) / joint - slack
        return _Point(djoint, dslack, dq, dz), min(largest_step(joint, djoint), largest_step(slack, dslack))

    return direction


def _method(cells: _Cells) -> _Factorise:
    """Factorise over the outcomes, or over the reports where that is far cheaper."""
    reports = len(cells.starts)
    rows, columns = np.append(cells.report, cells.report + reports), np.tile(cells.outcome, 2)
    signs = np.repeat([1.0, -1.0], reports)
    pattern = matrix_of(rows, columns)
    band = None if isinstance(pattern, np.ndarray) else Band(pattern)
    by_reports = False
    if band and band.flops > CHEAP_FLOPS_A_CELL * len(rows):
        other = Band(pattern.T)
        by_reports = other.fits and (10 * other.flops < band.flops or not band.fits)
        if not (band.fits or by_reports):
            raise UndecidedError(
                f"the reports overlap so widely that Brier loss needs a matrix of over {MAX_FACTOR_ENTRIES:,} entries"
            )

    def factorise(diagonal: Floats, up: Floats, down: Floats) -> Solver:
        matrix = matrix_of(rows, columns, np.append(up, down))
        if band is None:
            return dense_solver((matrix.T * signs) @ matrix, diagonal)
        if by_reports:
            return _woodbury(matrix, signs, diagonal)
        return band.cholesky(gram(matrix.T.tocsr(), signs, matrix), diagonal)

    return factorise


def _woodbury(matrix: Matrix, signs: Floats, diagonal: Floats) -> Solver:
    """Solves with diagonal + matrix' signs matrix through the rows, whose system is indefinite."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import splu

    inner = gram(matrix, 1 / diagonal, matrix.T.tocsr())
    scale = (inner.diagonal() + 1) ** -0.5
    factors = splu((diags_array(scale) @ (inner + diags_array(signs)) @ diags_array(scale)).tocsc())
    return lambda b: (b - matrix.T @ (scale * factors.solve(scale * (matrix @ (b / diagonal))))) / diagonal

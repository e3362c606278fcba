"""The worst-case optimal update for Brier loss, by an interior-point method on the joint.

With z = (1 - worst loss) / 2 for each outcome, it maximises the mean of z subject to
slack = q - |q|^2 / 2 - z >= 0 in every cell, where q is the report's prediction. The multipliers are the
joint, and at the optimum q is the joint conditioned on the report.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import CHEAP_FLOPS_A_CELL, MAX_FACTOR_ENTRIES
from safeprob_cli.numerics.indexing import float_shares, float_sums
from safeprob_cli.numerics.optimise.brier_multipliers import by_multipliers, project
from safeprob_cli.numerics.optimise.equilibrium import Candidate, outermost, target_error
from safeprob_cli.numerics.optimise.interior import FLOOR, TRACE, Barrier, corrected, damping_for, follow, largest_step
from safeprob_cli.numerics.optimise.normal_equations import (
    Band,
    Matrix,
    Solver,
    dense_solver,
    gram,
    matrix_of,
)
from safeprob_cli.numerics.ratios import Floats, Indices

_LEAST_WEIGHT = 1e-30
"""A rarer outcome is lifted to this. Brier loss is bounded, so that moves no digit of the value."""


class _BrierCells(NamedTuple):
    outcome: Indices
    report: Indices
    starts: Indices
    """The first cell of each report."""

    def by_outcome(self, values: Floats) -> Floats:
        return float_sums(values, self.outcome)

    def report_sum(self, values: Floats) -> Floats:
        """For each cell, the sum over its report."""
        return np.add.reduceat(values, self.starts)[self.report]


class _BrierPoint(NamedTuple):
    """A point of the method, or a direction. All are by cell, but z is by outcome."""

    joint: Floats
    slack: Floats
    q: Floats
    z: Floats


_Factorise = Callable[[Floats, Floats, Floats], Solver]
"""From a diagonal and vectors `up` and `down` by cell: solves with diagonal + sum of up up' - down down'."""


def _cells(outcome: Indices, report: Indices) -> _BrierCells:
    return _BrierCells(outcome, report, np.flatnonzero(np.diff(report, prepend=-1)))


def brier_candidates(cell_outcome: Indices, cell_report: Indices, p: Floats) -> Iterator[Candidate]:
    """For the squared error, summed over outcomes, from the cheapest method on. `p` is the marginal."""
    kept, reports = outermost(cell_outcome, cell_report)
    cells, w = _cells(cell_outcome[kept], reports), np.maximum(p, _LEAST_WEIGHT)

    def candidate(chances: Floats, z: Floats) -> Candidate:
        selector = np.zeros(len(kept))
        selector[kept] = chances
        return Candidate(selector, project(cell_report, z[cell_outcome]))

    factorise, cheap = _method(cells)
    if not cheap:
        yield candidate(*by_multipliers(cells.outcome, reports, w))
    if factorise is None:
        raise UndecidedError(
            "the iterative method for Brier loss did not converge, and the direct one would need "
            f"a matrix of over {MAX_FACTOR_ENTRIES:,} entries"
        )
    tolerance = target_error(len(reports), p)
    point = follow(_path(cells, w, tolerance, factorise), tolerance)
    yield candidate(_selector(cells, point), point.z)


def _selector(cells: _BrierCells, point: _BrierPoint) -> Floats:
    """The point's selector, without the traces that the barrier leaves where the optimum has zeros."""
    selector = float_shares(cells.outcome, point.joint)
    faint = selector < np.minimum(TRACE * point.slack, 0.5 / len(cells.starts))
    unsent = cells.report_sum(np.where(faint, 0, selector)) == 0
    return np.where(unsent | (faint & (point.q < point.slack)), 0, selector)


def _surplus(cells: _BrierCells, q: Floats, z: Floats) -> Floats:
    """What the slack must equal."""
    return q - cells.report_sum(q * q) / 2 - z[cells.outcome]


def _path(
    cells: _BrierCells, p: Floats, tolerance: float, factorise: _Factorise
) -> Iterator[tuple[float, _BrierPoint]]:
    """The points of a primal-dual interior-point method, each with its error."""
    degree = np.bincount(cells.outcome)
    scale = (p / degree)[cells.outcome]
    joint = np.maximum(scale, 1 / len(scale))
    q, z = float_shares(cells.report, joint), -np.ones(len(p))
    slack = _surplus(cells, q, z)
    barrier, damping = Barrier(1 / len(scale)), damping_for(p)
    while True:
        point = _BrierPoint(joint, slack, q, z)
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
    cells: _BrierCells, point: _BrierPoint, marginal: Floats, products: Floats, damping: float, factorise: _Factorise
) -> Callable[[_BrierPoint, float], tuple[_BrierPoint, float]]:
    """Newton's direction towards this marginal and these products of joint and slack.

    With J = I - 1 q', a report's block is slack / joint + J J' / mass. Its inverse is a diagonal plus
    up up' - down down', written here without differences of nearly equal terms.
    """
    joint, slack, q, z = point
    mass, surplus = cells.report_sum(joint), _surplus(cells, q, z)
    # `give` is the diagonal of the inverse, over the mass. `up` and `down` come from Woodbury's identity for J J'.
    stiffness = mass * slack / joint + damping
    give = 1 / (1 + stiffness)
    held = stiffness * give * q
    total, first, second = cells.report_sum(give), cells.report_sum(held), cells.report_sum(held * q)
    down = give * np.sqrt(mass / total)
    up = give * (q + first / total) * np.sqrt(mass / (second + first * first / total))
    solve = factorise(cells.by_outcome(mass * give), up, down)

    def respond(force: Floats) -> Floats:
        """The inverse of each report's block, times a vector."""
        return np.asarray(
            mass * give * force + up * cells.report_sum(up * force) - down * cells.report_sum(down * force)
        )

    def direction(d: _BrierPoint, weight: float) -> tuple[_BrierPoint, float]:
        aim = products - weight * d.joint * d.slack
        lag = (joint - weight * cells.report_sum(d.joint) * d.q) / mass - q
        force = aim / joint - surplus - lag + cells.report_sum(q * lag + weight / 2 * d.q * d.q)
        dz = solve(marginal - cells.by_outcome(joint + respond(force)))
        djoint = respond(force + dz[cells.outcome])
        dq = lag + (djoint - q * cells.report_sum(djoint)) / mass
        dslack = (aim - slack * djoint) / joint - slack
        return _BrierPoint(djoint, dslack, dq, dz), min(largest_step(joint, djoint), largest_step(slack, dslack))

    return direction


def _method(cells: _BrierCells) -> tuple[_Factorise | None, bool]:
    """The better of factorising over outcomes and over reports, if either fits, and whether it is cheap."""
    reports = len(cells.starts)
    rows, columns = np.append(cells.report, cells.report + reports), np.tile(cells.outcome, 2)
    signs = np.repeat([1.0, -1.0], reports)
    pattern, budget = matrix_of(rows, columns), CHEAP_FLOPS_A_CELL * len(rows)
    band = None if isinstance(pattern, np.ndarray) else Band(pattern)

    def by_outcomes(diagonal: Floats, up: Floats, down: Floats) -> Solver:
        matrix = matrix_of(rows, columns, np.append(up, down))
        if band is None:
            return dense_solver((matrix.T * signs) @ matrix, diagonal)
        return band.cholesky(gram(matrix.T.tocsr(), signs, matrix), diagonal)

    def by_reports(diagonal: Floats, up: Floats, down: Floats) -> Solver:
        return _woodbury(matrix_of(rows, columns, np.append(up, down)), signs, diagonal)

    if band is None or (band.fits and band.flops <= budget):
        return by_outcomes, True
    other = Band(pattern.T)
    if other.fits and (10 * other.flops < band.flops or not band.fits):
        return by_reports, other.flops <= budget
    if band.fits:
        return by_outcomes, False
    return None, False


def _woodbury(matrix: Matrix, signs: Floats, diagonal: Floats) -> Solver:
    """Solves with diagonal + matrix' signs matrix through the rows, by Woodbury's identity: for few large reports."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import splu

    inner = gram(matrix, 1 / diagonal, matrix.T.tocsr())
    scale = (inner.diagonal() + 1) ** -0.5
    factors = splu((diags_array(scale) @ (inner + diags_array(signs)) @ diags_array(scale)).tocsc())

    def solve(b: Floats) -> Floats:
        by_row = scale * factors.solve(scale * (matrix @ (b / diagonal)))
        return np.asarray((b - matrix.T @ by_row) / diagonal)

    return solve

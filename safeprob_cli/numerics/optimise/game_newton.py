"""Any game under log or Brier loss, in floats, to be certified by the caller.

A primal-dual interior-point method. The predictions q are variables of their own, tied to the entries' masses m and
the reports' masses M by m = M q, so they converge in reports whose mass tends to 0 as well. Infeasibility shrinks
only as fast as the barrier, which lifts tiny probabilities to its level. Newton steps on the loss itself reach
machine precision, where a solver for exponential cones stops near six digits.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, starmap
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise.equilibrium import shares
from safeprob_cli.numerics.optimise.float_polytope import polytope_blocks
from safeprob_cli.numerics.optimise.game import Game
from safeprob_cli.numerics.optimise.interior import MAX_ITERATIONS, TRACE, Barrier, balanced, corrected, largest_step
from safeprob_cli.numerics.optimise.normal_equations import Solver
from safeprob_cli.numerics.ratios import Floats

_DAMPED, _LOOSE = 1e-7, 1e-12
"""Proximal terms. The first keeps rounding from pushing the point along a flat face, but can hide a faint slope."""
_DUAL_PROXIMAL = 1e-14
_SETTLED = 1e-28
_NOISE = 1e-14
_PATIENCE = 8
_PIVOTING = ((0.0, 1e-8), (1e-13, 1e-2))
"""What is added to the diagonal, and how small a diagonal pivot may be: for sparse factors, then stable ones."""


class _Point(NamedTuple):
    x: Floats
    """The columns, then a slack for each inequality."""
    z: Floats
    y: Floats
    q: Floats


class _System(NamedTuple):
    game: Game
    loss: Loss
    matrix: Any
    right: Floats
    by_entry: Any
    """Adds up the columns of each entry."""
    by_report: Any
    proximal: float = _DAMPED


def saddle_points(game: Game, loss: Loss) -> Iterator[tuple[Floats, Floats]]:
    """Candidates for the worst member by column, and the predictions by entry.

    An even start lifts rare outcomes. That misleads where ratios tie them to common ones, as `bias` does, so the
    last run starts each column on its own scale.
    """
    system = _system(game, loss)
    even = np.full(system.matrix.shape[1], 1 / system.by_entry.nnz)
    entries = system.matrix.tocoo()
    caps = ((system.right > 0) & (abs(system.matrix) @ even == system.matrix @ even))[entries.row]
    scaled = even.copy()
    np.minimum.at(scaled, entries.col[caps], system.right[entries.row[caps]] / np.maximum(entries.data[caps], 1e-300))
    for start, proximal in ((even, _DAMPED), (even, _LOOSE), (scaled, _LOOSE)):
        for x, z, _, q in _best_points(_path(system._replace(proximal=proximal), start)):
            trace = (x < 1e-6 * z) | (x < np.minimum(TRACE * z, 1e-11))
            yield np.where(trace, 0, x)[: game.polytope.columns], np.maximum(q, 0)


def _best_points(path: Iterator[tuple[Floats, _Point]]) -> list[_Point]:
    """The best by its largest error, and the best by its errors weighted by mass.

    The first guards the reports that are never sent, and the second ignores outcomes too rare to matter.
    """
    points: dict[int, _Point] = {}
    least, idle = np.full(2, np.inf), 0
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        for errors, point in islice(path, MAX_ITERATIONS):
            better = errors < 0.9 * least
            points |= dict.fromkeys(np.flatnonzero(better).tolist(), point)
            least, idle = np.where(better, errors, least), 0 if better.any() else idle + 1
            settled, patience = (_SETTLED, _PATIENCE) if least[0] < 1e-4 else (_SETTLED**4, 4 * _PATIENCE)
            if not point.x @ point.z > settled or (idle > patience and least[1] < 1e-4):
                break
    return [points[0], points[1]] if least[0] < 1e-4 and points[0] is not points[1] else [points[1]]


def _system(game: Game, loss: Loss) -> _System:
    equal, unequal = polytope_blocks(game.polytope)
    matrix = sparse.block_array([[equal.matrix, None], [unequal.matrix, sparse.eye_array(len(unequal.right))]])
    cells = np.flatnonzero(game.entry >= 0)
    sums = [
        sparse.csr_array((np.ones(len(cells)), (owner, cells)), (owner.max() + 1, matrix.shape[1]))
        for owner in (game.entry[cells], game.report[game.entry[cells]])
    ]
    return _System(game, loss, matrix.tocsr(), np.append(equal.right, unequal.right), *sums)


def _losses(game: Game, loss: Loss, q: Floats) -> Floats:
    each = q / game.copies
    if loss is Loss.LOG:
        return game.offset - np.log(each)
    return game.offset + 1 - 2 * each + float_sums(q * each, game.report)[game.report]


def _path(system: _System, x: Floats) -> Iterator[tuple[Floats, _Point]]:
    game, loss, matrix, right, by_entry, by_report, _ = system
    barrier = Barrier(float(1 + np.abs(game.offset).max()) / by_entry.nnz, 0.3)
    z, size = barrier.mu / x, x / x.max()
    point = _Point(x, z, np.zeros(len(right)), by_entry @ x / (by_report @ x)[game.report])
    while True:
        x, z, y, q = point
        unpaid = by_entry.T @ _losses(game, loss, q) + z - matrix.T @ y
        unmet = right - matrix @ x
        lag = (by_report @ x)[game.report] * q - by_entry @ x
        residual = max(np.abs(unmet).sum(), np.abs(lag).sum(), _NOISE)
        yield 100 * np.maximum(residual, [np.abs(unpaid * size).max(), np.abs(unpaid) @ x]) + np.sqrt(x @ z), point
        d, step = corrected(_newton(system, point, unpaid, unmet * (1 - barrier.factor), lag, barrier.aim), point)
        point = _Point(*(value + step * change for value, change in zip(point, d, strict=True)))
        if loss is Loss.LOG:
            point = point._replace(q=shares(game.report, np.maximum(point.q, q / 1000)))
        barrier = barrier.after(step)


def _newton(
    system: _System, point: _Point, unpaid: Floats, unmet: Floats, lag: Floats, aim: float
) -> Callable[[_Point, float], tuple[_Point, float]]:
    """The unknowns are dx, dM, w = dq / give, each report's mean of w under q, and dy."""
    game, loss, matrix, _, by_entry, by_report, proximal = system
    x, z, _, q = point
    reports, diagonal = by_report.shape[0], sparse.diags_array
    give = q if loss is Loss.LOG else game.copies / 2
    mass = by_report @ x
    spread, unit = sparse.csr_array((q, (np.arange(len(q)), game.report))), sparse.eye_array(reports)
    blocks = [
        [diagonal(z / x + proximal * len(x)), None, by_entry.T, -by_report.T, matrix.T],
        [None, None, -spread.T, unit, None],
        [by_entry, -spread, diagonal(-mass[game.report] * give), None, None],
        [-by_report, unit, None, None, None],
        [matrix, None, None, None, diagonal(-_DUAL_PROXIMAL * (abs(matrix) @ x))],
    ]
    scale = np.sqrt(np.concatenate([x, mass, 1 / (mass[game.report] * give), 1 / mass, 1 / (abs(matrix) @ x)]))
    solve, ends = (
        _solver(sparse.block_array(blocks, format="coo"), scale),
        np.cumsum([len(x), reports, len(q), reports]),
    )

    def direction(d: _Point, weight: float) -> tuple[_Point, float]:
        products = aim - x * z - weight * d.x * d.z
        bent = lag + weight * (by_report @ d.x)[game.report] * d.q
        dx, _, w, _, dy = np.split(
            solve(np.concatenate([unpaid + products / x, 0 * mass, bent, 0 * mass, unmet])), ends
        )
        dz, dq = (products - z * dx) / x, give * w
        dq -= q * float_sums(dq, game.report)[game.report]
        step = min(largest_step(x, dx), largest_step(z, dz))
        return _Point(dx, dz, dy, dq), step

    return direction


def _solver(matrix: Any, scale: Floats) -> Solver:
    """Solves a symmetric system whose entries span many magnitudes, preferring pivots that keep it sparse."""
    scale = balanced(matrix, scale, 2)
    matrix.data *= scale[matrix.row] * scale[matrix.col]
    matrix = matrix.tocsc()

    @cache
    def factors(stiffness: float, threshold: float) -> Any:
        stiff = matrix + sparse.diags_array(stiffness * np.sign(matrix.diagonal()), format="csc")
        with suppress(RuntimeError):
            return splu(stiff, "MMD_AT_PLUS_A", threshold, options={"SymmetricMode": True})

    def solve(right: Floats) -> Floats:
        right, found = scale * right, []
        for lu in filter(None, starmap(factors, _PIVOTING)):
            x = lu.solve(right)
            for _ in range(2):
                x += lu.solve(right - matrix @ x)
            found.append((np.nan_to_num(np.abs(right - matrix @ x).max(), nan=np.inf), scale * x))
            if found[-1][0] <= 1e-6 * np.abs(right).max():
                break
        if not found:
            raise np.linalg.LinAlgError
        best: Floats = min(found, key=lambda entry: entry[0])[1]
        return best

    return solve

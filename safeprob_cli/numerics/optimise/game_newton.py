"""Any game under log or Brier loss, in floats, to be certified by the caller.

A primal-dual interior-point method. The predictions q are variables of their own, tied to the entries' masses m and
the reports' masses M by m = M q, so they converge in reports whose mass tends to 0 as well. Infeasibility shrinks
only as fast as the barrier, which lifts tiny probabilities to its level. Newton steps on the loss itself reach
machine precision, where a solver for exponential cones stops near six digits.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from safeprob_cli.limits.numerics import MAX_BARRIER_STEPS
from safeprob_cli.limits.robust import MAX_POLISHED_GAME_COLUMNS
from safeprob_cli.numerics.indexing import float_shares, float_sums
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.optimise.game import ForecastGame
from safeprob_cli.numerics.optimise.game_systems import NewtonSystems
from safeprob_cli.numerics.optimise.interior import TRACE, Barrier, corrected, largest_step
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Floats

_DAMPED, _LOOSE = 1e-7, 1e-12
"""Proximal terms. The first keeps rounding from pushing the point along a flat face, but can hide a faint slope."""
_DUAL_PROXIMAL = 1e-14
_NOISE = 1e-14
"""Residuals below this are rounding."""
_CLOSE, _CERTIFIABLE = 1e-4, 1e-9
"""Errors at which the last, fast phase has begun, and at which the duality gap is likely to pass."""
_SETTLED = 1e-28
"""A sum of variables times slacks below which no more digits are gained."""
_FAR = 10**12
"""A bound this far out never binds a distribution, and would only spoil the scaling."""
_PATIENCE = 8
"""Steps without progress after which a run that is close ends."""


class _Iterate(NamedTuple):
    x: Floats
    """The columns, then a slack for each inequality."""
    z: Floats
    """The multipliers of x >= 0."""
    y: Floats
    """The multipliers of the rows."""
    q: Floats


class _Errors(NamedTuple):
    largest: float
    """It guards the reports that are never sent."""
    weighted: float
    """By mass, so it ignores outcomes too rare to matter."""


class _FloatGame(NamedTuple):
    """The polytope is `matrix @ x == right`, with x >= 0."""

    game: ForecastGame
    loss: Loss
    matrix: Any
    right: Floats
    by_entry: Any
    """Adds up the columns of each entry."""
    by_report: Any
    systems: NewtonSystems
    proximal: float = _DAMPED


def saddle_points(game: ForecastGame, loss: Loss, may_hurry: bool = True) -> Iterator[tuple[Floats, Floats]]:
    """Candidates for the worst member by column, and the predictions by entry. Raises UndecidedError past a limit.

    An even start lifts rare outcomes. That misleads where ratios tie them to common ones, as `bias` does, so the
    last run starts each column on its own scale. With `may_hurry`, a large game first offers a rougher point.
    """
    problem = _in_floats(game, loss)
    even = np.full(problem.matrix.shape[1], 1 / problem.by_entry.nnz)
    hurry = may_hurry and game.polytope.columns > MAX_POLISHED_GAME_COLUMNS
    for start, proximal in ((even, _DAMPED), (even, _LOOSE), (_within_caps(problem, even), _LOOSE)):
        for x, z, _, q in _best_iterates(_path(problem._replace(proximal=proximal), start), hurry):
            is_trace = (x < 1e-6 * z) | (x < np.minimum(TRACE * z, 1e-11))
            yield np.where(is_trace, 0, x)[: game.polytope.columns], np.maximum(q, 0)


def _in_floats(game: ForecastGame, loss: Loss) -> _FloatGame:
    matrix, right = _as_equations(game.polytope)
    cells = np.flatnonzero(game.entry >= 0)
    by_entry, by_report = (
        sparse.csr_array((np.ones(len(cells)), (owner, cells)), (owner.max() + 1, matrix.shape[1]))
        for owner in (game.entry[cells], game.report[game.entry[cells]])
    )
    return _FloatGame(game, loss, matrix, right, by_entry, by_report, NewtonSystems())


def _as_equations(polytope: Polytope) -> tuple[Any, Floats]:
    """A matrix and its right side, with a slack column for each inequality. A row's largest coefficient is 1."""
    equal: list[tuple[dict[int, float], float]] = []
    unequal: list[tuple[dict[int, float], float]] = []
    for terms, low, high in polytope.rows:
        scale = Fraction(max(max(terms.values(), default=0), -min(terms.values(), default=0)))
        top, bottom = scale.as_integer_ratio()
        for sign, bound in [(1, high)] if low == high else [(1, high), (-1, low)]:
            if scale and bound is not None and sign * bound < _FAR * scale:
                row = {j: sign * a.numerator * bottom / (a.denominator * top) for j, a in terms.items() if a}
                right = float(max(sign * bound / scale, Fraction(-_FAR)))
                (equal if low == high else unequal).append((row, right))
    for slack, (row, _) in enumerate(unequal, polytope.columns):
        row[slack] = 1
    rows, rights = zip(*equal, *unequal, strict=True)
    entries, columns = [a for row in rows for a in row.values()], [j for row in rows for j in row]
    starts = np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_array((entries, columns, starts), (len(rows), polytope.columns + len(unequal)))
    return matrix.sorted_indices(), np.array(rights)


def _within_caps(problem: _FloatGame, x: Floats) -> Floats:
    """x, with each column cut to the most that any row of positive terms allows it."""
    terms = problem.matrix.tocoo()
    is_cap = (problem.right > 0) & (abs(problem.matrix) @ x == problem.matrix @ x)
    kept, capped = is_cap[terms.row], x.copy()
    np.minimum.at(capped, terms.col[kept], problem.right[terms.row[kept]] / np.maximum(terms.data[kept], 1e-300))
    return capped


def _best_iterates(path: Iterator[tuple[_Errors, _Iterate]], hurry: bool) -> Iterator[_Iterate]:
    """The best of a run by each of its errors. With `hurry`, before those, the first that is likely to be certified."""
    best: dict[str, _Iterate] = {}
    least, idle = dict.fromkeys(_Errors._fields, np.inf), 0
    for errors, point in islice(_until_singular(path), MAX_BARRIER_STEPS):
        idle += 1
        for kind, error in errors._asdict().items():
            if error < 0.9 * least[kind]:
                best[kind], least[kind], idle = point, error, 0
        if hurry and errors.weighted < _CERTIFIABLE:
            hurry = False
            yield point
        settled, patience = (_SETTLED, _PATIENCE) if least["largest"] < _CLOSE else (_SETTLED**4, 4 * _PATIENCE)
        if not point.x @ point.z > settled or (idle > patience and least["weighted"] < _CLOSE):
            break
    if least["largest"] < _CLOSE and best["largest"] is not best["weighted"]:
        yield best["largest"]
    yield best["weighted"]


def _until_singular(path: Iterator[tuple[_Errors, _Iterate]]) -> Iterator[tuple[_Errors, _Iterate]]:
    """Overflow is no fault here: it only ends a run, whose best points are kept."""
    while True:
        try:
            with np.errstate(all="ignore"):
                step = next(path)
        except np.linalg.LinAlgError:
            return
        if not np.isfinite(step[0].weighted):
            return
        yield step


def _entry_losses(game: ForecastGame, loss: Loss, q: Floats) -> Floats:
    each = q / game.copies
    if loss is Loss.LOG:
        return game.offset - np.log(each)
    return game.offset + 1 - 2 * each + float_sums(q * each, game.report)[game.report]


def _path(problem: _FloatGame, x: Floats) -> Iterator[tuple[_Errors, _Iterate]]:
    """Newton's iterates from x along the central path, without end."""
    game, matrix, by_entry, by_report = problem.game, problem.matrix, problem.by_entry, problem.by_report
    barrier = Barrier(float(1 + np.abs(game.offset).max()) / by_entry.nnz, 0.3)
    size = x / x.max()
    point = _Iterate(x, barrier.mu / x, np.zeros(len(problem.right)), by_entry @ x / (by_report @ x)[game.report])
    while True:
        x, z, y, q = point
        unpaid = by_entry.T @ _entry_losses(game, problem.loss, q) + z - matrix.T @ y  # Dual feasibility.
        unmet = problem.right - matrix @ x  # Primal feasibility.
        lag = (by_report @ x)[game.report] * q - by_entry @ x  # M q = m.
        residual, gap = max(np.abs(unmet).sum(), np.abs(lag).sum(), _NOISE), np.sqrt(x @ z)
        largest, weighted = 100 * np.maximum(residual, [np.abs(unpaid * size).max(), np.abs(unpaid) @ x]) + gap
        yield _Errors(largest, weighted), point
        announce(f"solving the game, step {problem.systems.steps + 1}, error {weighted:.0e}")
        direction = _newton_direction(problem, point, unpaid, unmet * (1 - barrier.factor), lag, barrier.aim)
        change, step = corrected(direction, point)
        point = _Iterate(*(value + step * delta for value, delta in zip(point, change, strict=True)))
        if problem.loss is Loss.LOG:
            point = point._replace(q=float_shares(game.report, np.maximum(point.q, q / 1000)))
        barrier = barrier.after(step)


def _newton_direction(
    problem: _FloatGame, point: _Iterate, unpaid: Floats, unmet: Floats, lag: Floats, aim: float
) -> Callable[[_Iterate, float], tuple[_Iterate, float]]:
    """The function that `corrected` needs: from an earlier direction and its weight, to a direction and its step.

    The unknowns are dx, dM, w = dq / give, each report's mean of w under q, and dy.
    """
    game, matrix, by_entry, by_report = problem.game, problem.matrix, problem.by_entry, problem.by_report
    x, z, _, q = point
    reports, diagonal = by_report.shape[0], sparse.diags_array
    give = q if problem.loss is Loss.LOG else game.copies / 2  # How far q moves for a unit of loss.
    mass, row_size = by_report @ x, abs(matrix) @ x
    spread, unit = sparse.csr_array((q, (np.arange(len(q)), game.report))), sparse.eye_array(reports)
    blocks = [
        [diagonal(z / x + problem.proximal * len(x)), None, by_entry.T, -by_report.T, matrix.T],
        [None, None, -spread.T, unit, None],
        [by_entry, -spread, diagonal(-mass[game.report] * give), None, None],
        [-by_report, unit, None, None, None],
        [matrix, None, None, None, diagonal(-_DUAL_PROXIMAL * row_size)],
    ]
    scale = np.sqrt(np.concatenate([x, mass, 1 / (mass[game.report] * give), 1 / mass, 1 / row_size]))
    solve = problem.systems.solver(sparse.block_array(blocks, format="coo"), scale)
    ends, zeros = np.cumsum([len(x), reports, len(q), reports]), np.zeros(reports)

    def direction(earlier: _Iterate, weight: float) -> tuple[_Iterate, float]:
        products = aim - x * z - weight * earlier.x * earlier.z
        bent_lag = lag + weight * (by_report @ earlier.x)[game.report] * earlier.q
        unknowns = solve(np.concatenate([unpaid + products / x, zeros, bent_lag, zeros, unmet]))
        dx, _, w, _, dy = np.split(unknowns, ends)
        dz, dq = (products - z * dx) / x, give * w
        dq -= q * float_sums(dq, game.report)[game.report]
        return _Iterate(dx, dz, dy, dq), min(largest_step(x, dx), largest_step(z, dz))

    return direction

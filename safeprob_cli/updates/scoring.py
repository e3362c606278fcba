"""What a forecast loses under a scoring rule: at each cell, and on average over the credal set."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import ANY_TASK, Task
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Ratios, filled, plus, times
from safeprob_cli.updates.forecast import Forecast

Losses = Ratios | Floats
"""Of each cell. Floats are not exact, and may be infinite."""

_SMALLEST = 1e-300
_GAIN_BITS = 60


def cell_losses(
    solver: ProblemSolver, forecast: Forecast, task: Task, loss: Loss, offset: Mapping[int, float] | None = None
) -> Losses:
    """Exact for Brier and zero-one loss without `offset`, which adds a constant to the loss of each value.

    A report without a prediction counts as giving every value 0; `is_silent` tells whether one can occur.
    """
    reports = solver.problem.reports
    group, value = forecast.group[reports.cell_report], task.values.of(reports.cell_outcome)
    said, one = forecast.at(group, value), Ratios(filled(len(value), 1))
    losses: Losses
    if loss is Loss.LOG:
        losses = _surprise(said)
    elif loss is Loss.ZERO_ONE:
        losses = one - said
    else:
        squares = (forecast.probability * forecast.probability).sums(forecast.row_group, forecast.groups)
        losses = one - said * filled(len(value), 2) + squares[group]
    return as_floats(losses) + offsets(value, offset) if offset else losses


def offsets(value: Indices, offset: Mapping[int, float] | None) -> Floats:
    if not offset:
        return np.zeros(len(value))
    values, place = distinct(value)
    return np.array([offset.get(own, 0.0) for own in values.tolist()], dtype=np.float64)[place]


def as_floats(losses: Losses) -> Floats:
    return losses.floats() if isinstance(losses, Ratios) else losses


def _surprise(chances: Ratios) -> Floats:
    """Minus the logarithm, which is finite for a chance too small for a float, and not 0 for one close to 1."""
    rough = chances.floats()
    losses = np.where(rough > _SMALLEST, 0 - np.log(np.maximum(rough, _SMALLEST)), np.inf)
    near_one = rough > 0.999
    losses[near_one] = 0 - np.log1p((chances[near_one] - Fraction(1)).floats())
    for cell in np.flatnonzero((rough <= _SMALLEST) & (chances.num > 0)).tolist():
        top, bottom = chances.at(cell).as_integer_ratio()
        losses[cell] = math.log(bottom) - math.log(top)
    return losses


def is_silent(solver: ProblemSolver, forecast: Forecast) -> bool:
    """Whether a report that can occur has no prediction."""
    silent = ~forecast.predicts[forecast.group[solver.problem.reports.cell_report]]
    return bool(silent.any() and (silent & solver.credal.engine.possible).any())


def expected(mass: Ratios, losses: Losses) -> Number:
    """Under one member. Cells without mass do not count."""
    sent = mass.num > 0
    if isinstance(losses, Ratios):
        return (mass[sent] * losses[sent]).total()
    if np.isinf(losses[sent]).any():
        return math.inf
    return float(mass[sent].floats() @ losses[sent])


def gains_of(losses: Losses) -> Exact:
    """An array in proportion to the losses, to 18 digits of the largest if they are floats. Infinity gives 0."""
    if isinstance(losses, Ratios):
        return losses.gains()
    finite = np.where(np.isinf(losses), 0, losses)
    return np.rint(np.ldexp(finite, _GAIN_BITS - math.frexp(np.abs(finite).max())[1])).astype(np.int64)


def worst_member(solver: ProblemSolver, losses: Losses) -> Ratios:
    """The cells' masses under a member with the greatest expected loss."""
    if not isinstance(losses, Ratios) and (infinite := np.isinf(losses)).any():
        mass = _best(solver, times(infinite, 1))
        if mass.num[infinite].any():
            return mass
    return _best(solver, gains_of(losses))


def best_member(solver: ProblemSolver, losses: Losses) -> Ratios:
    """The cells' masses under a member with the least expected loss."""
    gains = -gains_of(losses)
    if isinstance(losses, Ratios) or not (infinite := np.isinf(losses)).any():
        return _best(solver, gains)
    if (mass := _best(solver, times(infinite, -1))).num[infinite].any():
        return mass
    # Some member avoids the infinite cells, and there are finitely many vertices, so a large penalty finds it.
    penalty = 4**_GAIN_BITS
    while (mass := _best(solver, plus(gains, times(infinite, -penalty)))).num[infinite].any():
        penalty *= penalty
    return mass


def greatest_loss(solver: ProblemSolver, losses: Losses) -> Number:
    """A Fraction where the losses and the credal set are exact. Pass floats for an inexact forecast."""
    return expected(worst_member(solver, losses), losses if solver.credal.exact else as_floats(losses))


def worst_case(
    solver: ProblemSolver, forecast: Forecast, task: Task, loss: Loss, offset: Mapping[int, float] | None = None
) -> Number:
    """The greatest expected loss of a forecast, which is a Fraction only if all that it rests on is exact."""
    losses = cell_losses(solver, forecast, task, loss, offset)
    return greatest_loss(solver, losses if forecast.exact else as_floats(losses))


def _best(solver: ProblemSolver, gains: Exact) -> Ratios:
    return solver.credal.maximize({ANY_TASK: gains}).mass

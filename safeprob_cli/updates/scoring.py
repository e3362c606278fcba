"""What a forecast loses under a scoring rule: at each cell, and on average over the judged cases."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.rules.judged_cases import JudgedCases, JudgedMember
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import Task
from safeprob_cli.model.report_rule import ReportRule
from safeprob_cli.model.space import Grid
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, filled, indicator, plus, times
from safeprob_cli.updates.forecast import Forecast

Losses = Ratios | Floats
"""Of each cell. Floats are not exact, and may be infinite."""

_SMALLEST = 1e-300
_GAIN_BITS = 60


def cell_losses(
    solver: ProblemSolver, forecast: Forecast, task: Task, loss: Loss, offset: Mapping[int, float] | None = None
) -> Losses:
    """Exact for Brier and zero-one loss without `offset`, which adds a constant to the loss of each value.

    A report without a prediction counts as giving every value 0; `silent_reports` tells whether one can occur.
    """
    reports = solver.problem.reports
    group, value = forecast.group[reports.cell_report], task.at_cells(reports)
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
    """What `offset` adds to the loss of each of these values."""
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


def silent_reports(cases: JudgedCases, forecast: Forecast) -> Mask:
    """The reports that can occur and have no prediction."""
    silent = ~forecast.predicts[forecast.group]
    return silent & cases.occurring if silent.any() else silent


def expected(mass: Ratios, losses: Losses) -> Number:
    """The expected loss under one member. Cells without mass do not count."""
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
    _, exponent = math.frexp(np.abs(finite).max())
    return np.rint(np.ldexp(finite, _GAIN_BITS - exponent)).astype(np.int64)


def _infinite(losses: Losses) -> Mask:
    return np.zeros(len(losses), dtype=np.bool_) if isinstance(losses, Ratios) else np.isinf(losses)


def worst_member(cases: JudgedCases, losses: Losses) -> JudgedMember:
    """A member with the greatest expected loss."""
    infinite = _infinite(losses)
    if infinite.any():
        member = cases.maximize(indicator(infinite))
        if member.mass.num[infinite].any():
            return member
    return cases.maximize(gains_of(losses))


def best_member(cases: JudgedCases, losses: Losses) -> JudgedMember:
    """A member with the least expected loss."""
    gains, infinite = -gains_of(losses), _infinite(losses)
    if not infinite.any():
        return cases.maximize(gains)
    member = cases.maximize(times(infinite, -1))
    if member.mass.num[infinite].any():
        return member
    # Some member avoids the infinite cells, and there are finitely many vertices, so a large penalty finds it.
    penalty = 4**_GAIN_BITS
    while True:
        member = cases.maximize(plus(gains, times(infinite, -penalty)))
        if not member.mass.num[infinite].any():
            return member
        penalty *= penalty


def greatest_loss(cases: JudgedCases, losses: Losses) -> Number:
    """The greatest expected loss: a Fraction where the losses and the credal set are exact."""
    return expected(worst_member(cases, losses).mass, losses if cases.exact else as_floats(losses))


def worst_case(
    cases: JudgedCases, forecast: Forecast, task: Task, loss: Loss, offset: Mapping[int, float] | None = None
) -> Number:
    """The greatest expected loss of a forecast, which is a Fraction only if all that it rests on is exact."""
    losses = cell_losses(cases.solver, forecast, task, loss, offset)
    return greatest_loss(cases, losses if forecast.exact else as_floats(losses))


def labelled_rule(forecast: Forecast, choices: Grid) -> ReportRule:
    """A forecast as plain data. Its values are those of `choices`."""
    starts = starts_of(forecast.row_group, forecast.groups)
    return ReportRule(choices, forecast.group, starts, forecast.row_value, forecast.probability, forecast.exact)

"""Looking for one counterexample, where the bounds of every group and value would take too long."""

import numpy as np

from safeprob_cli.credal.credal_set import Extreme
from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.limits.updates import MAX_PROBES
from safeprob_cli.numerics.indexing import marks, pairs, scattered
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, indicator
from safeprob_cli.updates.chances import shares
from safeprob_cli.updates.comparison import ForecastBounds, compare
from safeprob_cli.updates.forecast import Forecast


def compare_with_member(forecast: Forecast, cell_group: Indices, cell_value: Indices, mass: Ratios) -> ForecastBounds:
    """The predictions beside the true chances under one member, which are both the lower and the upper bounds."""
    cells = np.flatnonzero(mass.num)
    row_group, row_value, row = pairs(cell_group[cells], cell_value[cells])
    true = shares(mass[cells].sums(row, len(row_group)), row_group)[1]
    return compare(forecast, Bounds(row_group, row_value, true, true))


def find_wrong_row(solver: ProblemSolver, task: int, forecast: Forecast) -> ForecastBounds | None:
    """One row that proves the forecast unsafe, with its exact bounds. None proves nothing.

    It is a row without a prediction if one can occur, or else the worst under an arbitrary vertex.
    """
    credal, key = solver.credal, solver.credal.key(task)
    cell_group, cell_value = forecast.group[solver.problem.reports.cell_report], solver.values(task)
    unpredicted = ~forecast.predicts[cell_group]
    if unpredicted.any():
        sent = unpredicted & (credal.maximize({key: indicator(unpredicted)}).asked(key).num > 0)
        if sent.any():
            cell = sent.argmax()
            seen = marks(cell_group[sent], forecast.groups)
            return _bounded_row(solver, task, forecast, cell_group.item(cell), cell_value.item(cell), seen)
    for gains in scattered(MAX_PROBES * len(cell_group), 2).reshape(MAX_PROBES, -1):
        table = compare_with_member(forecast, cell_group, cell_value, credal.maximize({key: gains}).asked(key))
        worst = table.worst()
        if worst is not None and solver.tolerates(worst.gap, forecast.exact and credal.exact) is False:
            seen = marks(table.group, forecast.groups)
            return _bounded_row(solver, task, forecast, table.group.item(worst.row), table.value.item(worst.row), seen)
    return None


def attained_bound(solver: ProblemSolver, task: int, forecast: Forecast, group: int, value: int, sign: int) -> Extreme:
    """A value's greatest (`sign` 1) or least (-1) chance given a group, with a member that attains it."""
    reports, hit = forecast.group == group, solver.values(task) == value
    key = ("attained bound", task, reports.tobytes(), value, sign)
    return solver.remember(key, lambda: solver.credal.witness(task, reports, hit, sign))


def _bounded_row(
    solver: ProblemSolver, task: int, forecast: Forecast, group: int, value: int, seen: Mask
) -> ForecastBounds:
    lower = Ratios.of([attained_bound(solver, task, forecast, group, value, -1).value])
    upper = Ratios.of([attained_bound(solver, task, forecast, group, value, 1).value])
    groups, values = np.array([group]), np.array([value])
    return ForecastBounds(groups, values, forecast.at(groups, values), lower, upper, seen)

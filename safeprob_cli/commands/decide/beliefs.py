"""What an update believes about the variables of a decision."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache

import numpy as np

from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Finest, Lookup, Robust, Task, Update
from safeprob_cli.model.space import Grid
from safeprob_cli.numerics.indexing import first_of, pairs, starts_of, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, sums, times
from safeprob_cli.updates.finest.search import finest_grouping
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.predictions import forecast

RULED_OUT = "it predicts an outcome that the marginal rules out, and for which the decision has no entry"


def task_for(solver: ProblemSolver, grid: Grid) -> Task:
    """One task for the same variables, the problem's own if it has one, so that a forecast is made once."""
    key = tuple(map(id, grid.variables))

    def find() -> Task:
        for task in solver.problem.tasks:
            if tuple(map(id, task.values.variables)) == key:
                return task
        return Task(", ".join(variable.name for variable in grid.variables), grid)

    return solver.remember(("task", key), find)


def leaves_open(solver: ProblemSolver, state: Indices) -> Mask:
    """The reports whose cells have more than one state."""
    report, _, _ = pairs(solver.problem.reports.cell_report, state)
    return np.bincount(report) > 1


def _other_task(solver: ProblemSolver, update: Update, task: Task) -> Task | None:
    """The one task that an update is for, if its variables are not this task's."""
    if update.only_task is None:
        return None
    own = solver.problem.tasks[update.only_task]
    return None if task_for(solver, own.values) is task else own


def serves(solver: ProblemSolver, update: Update, task: Task, kinds: Callable[[], Indices]) -> bool:
    """Whether the update tells all that a loss needs: the kind of each live outcome. A table for one task may not."""
    own = _other_task(solver, update, task)
    if own is None:
        return True
    if own.offset is not None or task.offset is not None:
        return False
    value_of_pair, _, _ = pairs(own.values.of(np.flatnonzero(solver.problem.live)), kinds())
    return bool(starts_run(value_of_pair).all())


def belief(cases: JudgedCases, update: Update, task: Task) -> Forecast:
    """The predictions for the task of an update that `serves`. `robust` and `finest` are fitted to these very cases.

    Where a table's own value leaves several of the task's, the first stands for all.
    """
    solver, rule = cases.solver, update.rule
    if isinstance(rule, Robust):
        from safeprob_cli.updates.robust.optimal import optimal_forecast

        return optimal_forecast(cases, task, rule.loss)
    if isinstance(rule, Finest):
        if rule.task is None:
            return finest_grouping(cases, task).fit.forecast
        if _other_task(solver, update, task) is None:  # Another task of the same variables may be asked elsewhere.
            task = solver.problem.tasks[rule.task]
    if isinstance(rule, Lookup) and rule.task is None and (task.at(rule.value, rule.report) < 0).any():
        raise UndecidedError(RULED_OUT)
    own = _other_task(solver, update, task)
    if own is None:
        return forecast(solver, update, task)
    said, live = forecast(solver, update, own), np.flatnonzero(solver.problem.live)
    own_value, task_value, _ = pairs(own.values.of(live), task.values.of(live))
    if not np.isin(said.row_value, own_value).all():
        raise UndecidedError(RULED_OUT)
    group, value, row = pairs(said.row_group, task_value[np.searchsorted(own_value, said.row_value)])
    return Forecast(said.group, group, value, said.probability.sums(row, len(group)), said.exact)


def whole_weights(said: Forecast) -> tuple[Exact, Exact]:
    """The probabilities as whole numbers: each row's weight, and each group's total, or 1 where it has no rows."""
    num, den = said.probability.num, said.probability.denominators()
    first_row = first_of(said.row_group, said.groups)[said.row_group]
    if (den != den[first_row]).any():
        common = np.ones(said.groups, dtype=object)
        np.lcm.at(common, said.row_group, den.astype(object))
        num = times(num, common[said.row_group] // den)
    return num, np.maximum(sums(num, said.row_group, said.groups), 1)


def chances_by_report(said: Forecast, reports: Iterable[int]) -> dict[int, dict[int, Fraction]]:
    """Each of these reports' chances, by value. Reports of one group share their mapping."""
    starts, groups = starts_of(said.row_group, said.groups).tolist(), said.group.tolist()

    @cache
    def chances(group: int) -> dict[int, Fraction]:
        rows = slice(starts[group], starts[group + 1])
        return dict(zip(said.row_value[rows].tolist(), said.probability[rows].fractions(), strict=True))

    return {report: chances(groups[report]) for report in reports}

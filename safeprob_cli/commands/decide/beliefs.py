"""What an update believes about the variables of a decision."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache

import numpy as np

from safeprob_cli.credal.engines.known_marginal import KnownMarginalEngine
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK, Lookup, Task, Update
from safeprob_cli.model.space import Grid
from safeprob_cli.numerics.indexing import first_of, marks, pairs, starts_of, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, sums, times
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.predictions import forecast

TIE = 10**9
"""Under an inexact forecast, expected losses tie if they agree to one part in this many of the expected distance
between them."""
RULED_OUT = "it predicts an outcome that the marginal rules out, and for which the decision has no entry"

_PROBES = 20


def task_for(solver: ProblemSolver, grid: Grid) -> Task:
    """One task for the same variables, the problem's own if it has one, so that a forecast is made once."""
    key = tuple(map(id, grid.variables))
    own = (task for task in solver.problem.tasks if tuple(map(id, task.values.variables)) == key)
    return solver.remember(("task", key), lambda: next(own, Task(", ".join(v.name for v in grid.variables), grid)))


def occurring(solver: ProblemSolver) -> Mask:
    """The reports to which some member gives a chance."""
    observed = solver.problem.observed
    return solver.remember("occurring", lambda: _occurring(solver) if observed is None else observed.counts > 0)


def _occurring(solver: ProblemSolver) -> Mask:
    """A few members mostly show them all, and cost far less than the linear program that finds every possible cell."""
    credal, reports = solver.credal, solver.problem.reports
    seen = np.zeros(len(reports.labels), dtype=np.bool_)
    for _ in range(0 if isinstance(credal.engine, KnownMarginalEngine) else _PROBES):
        unseen = ~seen[reports.cell_report]
        sent = unseen & (credal.maximize({ANY_TASK: times(unseen, 1)}).mass.num > 0)
        seen[reports.cell_report[sent]] = True
        if seen.all() or not sent.any():
            return seen
    return marks(reports.cell_report[credal.engine.possible], len(seen))


def leaves_open(solver: ProblemSolver, state: Indices) -> Mask:
    """The reports whose cells have more than one state."""
    return np.bincount(pairs(solver.problem.reports.cell_report, state)[0]) > 1


def _other_task(solver: ProblemSolver, update: Update, task: Task) -> Task | None:
    if not isinstance(update.rule, Lookup) or update.rule.task is None:
        return None
    own = solver.problem.tasks[update.rule.task]
    return None if task_for(solver, own.values) is task else own


def serves(solver: ProblemSolver, update: Update, task: Task, kinds: Callable[[], Indices]) -> bool:
    """A table for one task serves only if that task tells the kind of each live outcome: all that the loss needs."""
    if (own := _other_task(solver, update, task)) is None:
        return True
    values = pairs(own.values.of(np.flatnonzero(solver.problem.live)), kinds())[0]
    return bool(starts_run(values).all())


def belief(solver: ProblemSolver, update: Update, task: Task) -> Forecast:
    """Of an update that `serves`. Where a table's own value leaves several of the task's, the first stands for all."""
    rule = update.rule
    if isinstance(rule, Lookup) and rule.task is None and (task.values.of(rule.value) < 0).any():
        raise UndecidedError(RULED_OUT)
    if (own := _other_task(solver, update, task)) is None:
        return forecast(solver, update, task)
    said, live = forecast(solver, update, own), np.flatnonzero(solver.problem.live)
    known, value, _ = pairs(own.values.of(live), task.values.of(live))
    if not np.isin(said.row_value, known).all():
        raise UndecidedError(RULED_OUT)
    group, value, row = pairs(said.row_group, value[np.searchsorted(known, said.row_value)])
    return Forecast(said.group, group, value, said.probability.sums(row, len(group)), said.exact)


def whole_weights(said: Forecast) -> tuple[Exact, Exact]:
    """Each row's weight and each group's total, which is 1 where it has no rows."""
    num, den = said.probability.num, said.probability.denominators()
    if (den != den[first_of(said.row_group, said.groups)[said.row_group]]).any():
        common = np.ones(said.groups, dtype=object)
        np.lcm.at(common, said.row_group, den.astype(object))
        num = times(num, common[said.row_group] // den)
    return num, np.maximum(sums(num, said.row_group, said.groups), 1)


def evenly(group: Indices, row_group: Indices, row_value: Indices, exact: bool) -> Forecast:
    """A rule that gives the same chance to each row of a group."""
    chances = Ratios(np.ones(len(row_group), dtype=np.int64), np.bincount(row_group)[row_group])
    return Forecast(group, row_group, row_value, chances, exact)


def by_report(said: Forecast, reports: Iterable[int]) -> dict[int, dict[int, Fraction]]:
    """Each of these reports' chances, by value. Reports of one group share their mapping."""
    starts, groups = starts_of(said.row_group, said.groups).tolist(), said.group.tolist()

    @cache
    def chances(group: int) -> dict[int, Fraction]:
        rows = slice(starts[group], starts[group + 1])
        return dict(zip(said.row_value[rows].tolist(), said.probability[rows].fractions(), strict=True))

    return {report: chances(groups[report]) for report in reports}

"""Everything that `safeprob robust` finds out about a problem."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.credal.structure import Structure, structure_of
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.detail import Progress
from safeprob_cli.model.problem import Problem, Task, Update
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import starts_run
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.updates.focus import request
from safeprob_cli.updates.predictions import forecast
from safeprob_cli.updates.robust.optimal import Optimal, is_classic, optimal
from safeprob_cli.updates.scoring import is_silent, worst_case

RIVALS = ("naive", "marginal")


class Rival(NamedTuple):
    name: str
    value: Number | None
    """Its worst expected loss."""
    reason: str | None = None
    """Why there is no finite value."""


class Rcar(NamedTuple):
    """Each outcome's chance given any report of it that the worst selector for log loss sends."""

    outcome: Indices
    chance: Ratios
    exact: bool


class Advice(NamedTuple):
    task: Task
    classic: bool
    """Whether this is the game that the theorems on RCAR vectors are about."""
    best: Optimal | None
    reason: str | None = None
    """Why `best` is undecided."""
    rivals: tuple[Rival, ...] = ()
    rcar: Rcar | None = None


class Advised(NamedTuple):
    solver: ProblemSolver
    loss: Loss
    structure: Structure
    advice: list[Advice]


def advise(problem: Problem, loss: Loss, task_name: str | None, progress: Progress) -> Advised:
    tasks = [problem.tasks[task] for task in request(problem, None, task_name).tasks]
    solver, advice = ProblemSolver(problem), []
    structure = structure_of(problem.reports.cell_report, problem.reports.cell_outcome)
    for task in tasks:
        progress(task.name)
        advice.append(_advice(solver, task, loss, structure))
    return Advised(solver, loss, structure, advice)


def _advice(solver: ProblemSolver, task: Task, loss: Loss, structure: Structure) -> Advice:
    classic, rcar = is_classic(solver, task), None
    try:
        best = optimal(solver, task, loss)
    except UndecidedError as error:
        return Advice(task, classic, None, str(error))
    if classic and (loss is Loss.LOG or structure is not Structure.GENERAL):
        with suppress(UndecidedError):
            rcar = _rcar(solver, task, optimal(solver, task, Loss.LOG))
    rivals = tuple(_rival(solver, update, task, loss) for update in solver.problem.updates if update.name in RIVALS)
    return Advice(task, classic, best, None, rivals, rcar)


def _rcar(solver: ProblemSolver, task: Task, best: Optimal) -> Rcar:
    """Read from the report that each outcome sends most."""
    reports = solver.problem.reports
    order = np.lexsort((-best.joint.floats(), best.joint.num == 0, reports.cell_outcome))
    cells = order[starts_run(reports.cell_outcome[order])]
    outcome = reports.cell_outcome[cells]
    return Rcar(outcome, best.forecast.at(reports.cell_report[cells], task.values.of(outcome)), best.forecast.exact)


def _rival(solver: ProblemSolver, update: Update, task: Task, loss: Loss) -> Rival:
    try:
        said = forecast(solver, update, task)
        if is_silent(solver, said):
            return Rival(update.name, math.inf if loss is Loss.LOG else None, "no prediction for a possible report")
        value = worst_case(solver, said, task, loss)
    except UndecidedError as error:
        return Rival(update.name, None, str(error))
    return Rival(update.name, value, "it gives 0 to a possible value" if value == math.inf else None)

"""What to use where naive conditioning fails: a coarsening that does not tell overlapping reports apart, or the
sharpest update that is safe."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import Conditioning, Update
from safeprob_cli.model.verdicts import Verdict, meets
from safeprob_cli.numerics.indexing import components, distinct, float_sums
from safeprob_cli.numerics.ratios import Floats, Indices, filled
from safeprob_cli.updates.safety import Assessment, assess


class Repair(NamedTuple):
    update: Update
    """The spec's `marginal` if all reports overlap, and otherwise an update whose name is empty."""
    group: Indices
    """Of each report."""
    tasks: list[int]
    """Those for which it is safe."""


def overlap_groups(solver: ProblemSolver) -> Indices:
    """For each report, its connected component among reports that share an outcome."""
    reports = solver.problem.reports
    return distinct(components(reports.cell_report, reports.cell_outcome, len(reports.labels)))[1]


def find_repair(solver: ProblemSolver, found: Sequence[Assessment]) -> Repair | None:
    """None unless it is safe for some task for which naive conditioning is not."""
    problem, tasks = solver.problem, range(len(solver.problem.tasks))
    broken = {own.task for own in found if own.update.name == "naive" and own.verdict is Verdict.UNSAFE}
    if not broken:
        return None
    group = overlap_groups(solver)
    update = Update("", Conditioning(group)) if group.any() else problem.updates[1]
    if problem.marginal.known and problem.task_selector.fixed:
        # Which component is reported is then a function of the outcome, so conditioning on it is Bayes' rule.
        return Repair(update, group, list(tasks))
    safe = [task for task in tasks if meets(assess(solver, update, task).verdict, Verdict.SAFE)]
    return Repair(update, group, safe) if broken.intersection(safe) else None


def best_safe(solver: ProblemSolver, candidates: Sequence[Assessment]) -> Assessment | None:
    """Of some assessments for one task: the first valid one, or else the safe one with the least Brier loss.

    The loss is taken under one member, which asks the task as often as any. Ties go to the first.
    """
    safe = [own for own in candidates if meets(own.verdict, Verdict.SAFE) and not own.never_asked]
    valid = [own for own in safe if own.verdict is Verdict.VALID]
    if valid or len(safe) < 2:
        return next(iter(valid or safe), None)
    reports, key = solver.problem.reports, solver.credal.key(safe[0].task)
    mass = solver.credal.maximize({key: filled(reports.cells, 1)}).asked(key)
    report_chances = float_sums(mass.floats(), reports.cell_report, len(reports.labels))
    return min(safe, key=lambda own: _promised_brier_loss(own, report_chances))


def _promised_brier_loss(found: Assessment, report_chances: Floats) -> float:
    """A safe update keeps its promise. It is rounded, so that equal losses tie."""
    forecast = found.forecast
    assert forecast is not None
    squares = float_sums(forecast.probability.floats() ** 2, forecast.row_group, forecast.groups)
    return float(np.round(report_chances @ (1 - squares[forecast.group]), 12))

"""A coarsening on which plain conditioning is safe: one that does not tell overlapping reports apart."""

from collections.abc import Sequence
from typing import NamedTuple

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import Conditioning, Update
from safeprob_cli.model.verdicts import Verdict, meets
from safeprob_cli.numerics.indexing import components, distinct
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.updates.safety import Assessment, assess


class Repair(NamedTuple):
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
    of_outcome = all(task.offset is None and task.when is None for task in problem.tasks)
    if problem.marginal.known and problem.task_selector.fixed and of_outcome:
        # Which component is reported is then a function of the outcome, so conditioning on it is Bayes' rule.
        return Repair(group, list(tasks))
    safe = [task for task in tasks if meets(assess(solver, update, task).verdict, Verdict.SAFE)]
    return Repair(group, safe) if broken.intersection(safe) else None

"""The sharpest safe predictions for each task, which the page ends with."""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.commands.check.updates.labelling import prediction_table
from safeprob_cli.commands.check.updates.result import PredictionTable, SafeAnswer
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.limits.updates import MAX_ANSWERED_TASKS
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.verdicts import Level, Verdict
from safeprob_cli.updates.repair import Repair, best_safe
from safeprob_cli.updates.safety import Assessment, assess

_ROUNDING = 1e-9
"""Inexact bounds that are this close are one point."""


def safe_answers(
    solver: ProblemSolver, found: Sequence[Assessment], repair: Repair | None, detail: Detail
) -> list[SafeAnswer]:
    """For the first few tasks that have one. `found` has every update's assessment for every task."""
    answers: list[SafeAnswer] = []
    for task in range(len(solver.problem.tasks)):
        answer = _safe_answer(solver, task, [own for own in found if own.task == task], repair)
        if answer is not None:
            answers.append(answer)
        if len(answers) == MAX_ANSWERED_TASKS and not detail.everything:
            break
    return answers


def _safe_answer(
    solver: ProblemSolver, task: int, candidates: list[Assessment], repair: Repair | None
) -> SafeAnswer | None:
    """The repair competes with the spec's own updates. If none is valid, the true chances win where they are known."""
    name = solver.problem.tasks[task].name
    naive = next(own for own in candidates if own.update.name == "naive")
    if repair is not None and task in repair.tasks and repair.group.any():
        # It tells more reports apart than the marginal does, so it is at least as sharp.
        candidates = [own for own in candidates if own.update.name != "marginal"]
        candidates.append(assess(solver, repair.update, task))
    best = best_safe(solver, candidates)
    if best is None or best.verdict is not Verdict.VALID:
        truth = _true_chances(solver, naive)
        if truth is not None:
            return SafeAnswer(name, "truth", "", truth, valid=True)
    if best is None:
        return None
    table = prediction_table(solver, best)
    assert table is not None
    update = best.update.name
    return SafeAnswer(name, "update" if update else "repair", update, table, best.levels.holds[Level.VALID])


def _true_chances(solver: ProblemSolver, naive: Assessment) -> PredictionTable | None:
    """The chances given each report, if all members agree on them. Naive conditioning has each report's bounds."""
    if naive.comparison is None or not naive.comparison.complete or naive.never_asked:
        return None
    table = prediction_table(solver, naive)
    assert table is not None
    width = table.upper - table.lower
    is_wide = width.num != 0 if table.bounds_exact else width.floats() > _ROUNDING
    if is_wide.any():
        return None
    rows = np.flatnonzero(table.upper.num)
    chances = table.upper[rows]
    return table._replace(
        group=table.group[rows],
        value=table.value[rows],
        has_prediction=np.ones(len(rows), dtype=bool),
        predicted=chances,
        lower=chances,
        upper=chances,
        gap=np.zeros(len(rows)),
        predictions_exact=table.bounds_exact,
    )

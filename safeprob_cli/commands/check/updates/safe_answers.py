"""The sharpest safe predictions for each task, which the page ends with."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from safeprob_cli.commands.check.updates.labelling import prediction_table
from safeprob_cli.commands.check.updates.result import SafeAnswer
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.updates import MAX_ANSWERED_TASKS
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.progress import announce
from safeprob_cli.updates.finest.offer import make_offer
from safeprob_cli.updates.safety import Assessment

_ROUNDING = 1e-9
"""A gap up to this is no reason to say that a prediction is not the true chance."""


def safe_answers(solver: ProblemSolver, found: Sequence[Assessment], detail: Detail) -> list[SafeAnswer]:
    """`found` has every update's assessment for every task.

    Only a few tasks are answered unless all are asked for, and those for which naive conditioning is unsafe come first.
    """
    naive = [own for own in found if own.update.name == "naive" and not own.never_asked]
    if not detail.everything:
        naive = sorted(naive, key=lambda own: own.verdict is not Verdict.UNSAFE)[:MAX_ANSWERED_TASKS]
    answers = []
    for own in sorted(naive, key=lambda own: own.task):
        announce(f"the best safe update for {solver.problem.tasks[own.task].name}")
        with suppress(UndecidedError):
            answers.append(_safe_answer(solver, own, [other for other in found if other.task == own.task]))
    return answers


def _safe_answer(solver: ProblemSolver, naive: Assessment, assessed: list[Assessment]) -> SafeAnswer:
    task = solver.problem.tasks[naive.task]
    if naive.verdict is Verdict.VALID:
        table = prediction_table(solver, naive.task, naive.forecast, naive.comparison)
        return SafeAnswer(task.name, "naive", table, by_report=True, proved=_is_tight(naive))
    best, proved, marginal_loss, bargain = make_offer(solver, naive.task, assessed)
    answer = SafeAnswer(
        task=task.name,
        update=None,
        table=None,
        proved=proved,
        marginal_loss=marginal_loss,
        bargain=bargain,
    )
    if best is None:
        return answer
    group = best.forecast.group
    by_report = bool((np.bincount(group)[marks(best.comparison.group, best.forecast.groups)] == 1).all())
    by_report |= any(own.update.name == best.name and own.verdict is Verdict.VALID for own in assessed)
    table = prediction_table(solver, naive.task, best.forecast, best.comparison)
    return answer._replace(update=best.name, table=table, by_report=by_report, loss=best.loss)


def _is_tight(found: Assessment) -> bool:
    return found.gap is not None and found.gap <= _ROUNDING

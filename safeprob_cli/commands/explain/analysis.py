"""Everything that `safeprob explain` finds out about one update and one task."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.check.updates.labelling import label_assessment
from safeprob_cli.commands.check.updates.result import UpdateResult
from safeprob_cli.commands.explain.blame import Bet, Cause, Step, find_bet, find_blame, find_steps
from safeprob_cli.commands.explain.dilation import Dilation, dilations
from safeprob_cli.commands.explain.ignorability import (
    Ignorable,
    always_at_random,
    message_selector_ignorable,
    task_selector_ignorable,
)
from safeprob_cli.commands.explain.overlap import AtRandom, Kinds, at_random, find_kinds
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.updates.focus import Focus, Request, choose


class Selectors(NamedTuple):
    """Whether each is ignorable, given these groups of reports."""

    group: Indices
    message: Ignorable
    task: Ignorable


class Explanation(NamedTuple):
    solver: ProblemSolver
    focus: Focus
    result: UpdateResult
    kinds: Kinds
    at_random: AtRandom
    always_at_random: bool | None
    dilations: list[Dilation] | str
    """Or else why they are undecided."""
    by_report: Selectors
    by_group: Selectors | None
    """Where the update joins some reports."""
    steps: list[Step]
    blame: list[Cause]
    bet: Bet | None


def explain(solver: ProblemSolver, wanted: Request, progress: Progress) -> Explanation:
    focus, reports = choose(solver, wanted), solver.problem.reports
    result, kinds = focus.result, find_kinds(reports)
    progress("coarsening at random")
    randomness = at_random(solver, kinds)
    progress("dilation")
    dilated: list[Dilation] | str
    try:
        dilated = dilations(solver, result.task)
    except UndecidedError as error:
        dilated = str(error)
    progress("ignorability")
    by_report, by_group = _selectors(solver, result.task, np.arange(len(reports.labels))), None
    if result.forecast is not None and result.forecast.groups < len(reports.labels):
        by_group = _selectors(solver, result.task, result.forecast.group)
    always = by_report.message.holds
    if always and solver.problem.tasks[result.task].values is not solver.problem.outcomes:
        always = always_at_random(solver)
    steps = find_steps(solver, result)
    blame, bet = find_blame(result, steps, by_report.message.holds), find_bet(solver, result)
    labelled = label_assessment(solver, result, Detail(), describe=True)
    return Explanation(
        solver, focus, labelled, kinds, randomness, always, dilated, by_report, by_group, steps, blame, bet
    )


def _selectors(solver: ProblemSolver, task: int, group: Indices) -> Selectors:
    def attempt(test: Callable[[ProblemSolver, int, Indices], Ignorable]) -> Ignorable:
        try:
            return test(solver, task, group)
        except UndecidedError as error:
            return Ignorable(None, reason=str(error))

    return Selectors(group, attempt(message_selector_ignorable), attempt(task_selector_ignorable))

"""Everything that `safeprob explain` finds out about one update and one task."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from safeprob_cli.analyses.explain.blame import Bet, Cause, Step, find_bet, find_blame, find_steps
from safeprob_cli.analyses.explain.dilation import Dilation, dilations
from safeprob_cli.analyses.explain.ignorability import (
    Ignorable,
    always_at_random,
    message_selector_ignorable,
    task_selector_ignorable,
)
from safeprob_cli.analyses.explain.overlap import AtRandom, Kinds, at_random, find_kinds
from safeprob_cli.analyses.focus import Focus, Request, choose
from safeprob_cli.analyses.setting import Progress, Setting
from safeprob_cli.errors import UndecidedError
from safeprob_cli.ratios import Indices


class Selectors(NamedTuple):
    """Whether each is ignorable, given these groups of reports."""

    group: Indices
    message: Ignorable
    task: Ignorable


class Explanation(NamedTuple):
    setting: Setting
    focus: Focus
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


def explain(setting: Setting, wanted: Request, progress: Progress) -> Explanation:
    focus, reports = choose(setting, wanted), setting.problem.reports
    result, kinds = focus.result, find_kinds(reports)
    progress("coarsening at random")
    randomness = at_random(setting, kinds)
    progress("dilation")
    dilated: list[Dilation] | str
    try:
        dilated = dilations(setting, result.task)
    except UndecidedError as error:
        dilated = str(error)
    progress("ignorability")
    by_report, by_group = _selectors(setting, result.task, np.arange(len(reports.labels))), None
    if result.forecast is not None and result.forecast.groups < len(reports.labels):
        by_group = _selectors(setting, result.task, result.forecast.group)
    always = by_report.message.holds
    if always and setting.problem.tasks[result.task].values is not setting.problem.outcomes:
        always = always_at_random(setting)
    steps = find_steps(setting, result)
    blame, bet = find_blame(result, steps, by_report.message.holds), find_bet(setting, result)
    return Explanation(setting, focus, kinds, randomness, always, dilated, by_report, by_group, steps, blame, bet)


def _selectors(setting: Setting, task: int, group: Indices) -> Selectors:
    def attempt(test: Callable[[Setting, int, Indices], Ignorable]) -> Ignorable:
        try:
            return test(setting, task, group)
        except UndecidedError as error:
            return Ignorable(None, reason=str(error))

    return Selectors(group, attempt(message_selector_ignorable), attempt(task_selector_ignorable))

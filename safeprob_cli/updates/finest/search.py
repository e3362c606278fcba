"""Choosing the method that finds the finest safe grouping."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.credal import MAX_WORK
from safeprob_cli.limits.updates import MAX_SEARCHED_REPORTS, MAX_SEARCHED_VALUES
from safeprob_cli.model.problem import DEFAULT_TOLERANCE, Task
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.updates.finest.exhaustive import GroupingSearch
from safeprob_cli.updates.finest.fitting import Fit, Fitter
from safeprob_cli.updates.finest.greedy import FreeCells, free_cells, merge_greedily


class FinestGrouping(NamedTuple):
    fit: Fit
    """Where no grouping is safe, that of all reports together."""
    proved: bool
    """Whether no safe grouping has a lower worst-case Brier loss. Otherwise a finer one may exist."""


def finest_grouping(cases: JudgedCases, task: Task) -> FinestGrouping:
    """What `{coarsen: finest}` finds under the spec's tolerance, worked out once. Raises UndecidedError."""
    solver = cases.solver
    solver.remember(("task", id(task)), lambda: task)  # Kept alive, so that its id stays its own.
    fitter = Fitter(cases, task, solver.limits(cases.exact)[0], MAX_WORK)
    return solver.remember(("finest", cases.task, id(task)), lambda: search(fitter))


def search(fitter: Fitter) -> FinestGrouping:
    """Raises UndecidedError if no safe grouping turns up and one may yet exist."""
    cases = fitter.cases
    alone, free = np.arange(len(cases.occurring)), free_cells(cases)
    found = _by_free_mass(fitter, free)
    if found is not None:
        return found

    with suppress(UndecidedError):
        singles = fitter.fit(alone)
        if not (singles.bounds.upper - singles.bounds.lower).num.any():  # Nothing loses less than the true chances.
            return FinestGrouping(singles, proved=True)
    for group in (np.zeros_like(alone), free.linked_reports(len(alone))):
        with suppress(UndecidedError):
            fitter.consider(fitter.fit(group))
    with suppress(UndecidedError):
        fitter.consider(merge_greedily(fitter, free, fitter.fit(alone)))

    if cases.occurring.sum() <= MAX_SEARCHED_REPORTS and len(distinct(fitter.cell_value)[0]) <= MAX_SEARCHED_VALUES:
        with suppress(UndecidedError):
            GroupingSearch(fitter).run()
            return FinestGrouping(fitter.best or fitter.fit(np.zeros_like(alone)), proved=True)
    if fitter.best is None:
        raise UndecidedError("no safe grouping of the reports was found, and there are too many to try them all")
    return FinestGrouping(fitter.best, proved=False)


def _by_free_mass(fitter: Fitter, free: FreeCells) -> FinestGrouping | None:
    """The answer without a search, where each outcome of a known marginal chooses alone and no gap is tolerated.

    A group in which two values are possible is then safe only if no outcome can move mass into or out of it. So
    the groups that free mass links are the finest candidates, and any merge of them loses more under every member.
    The default tolerance counts as none.
    """
    cases = fitter.cases
    is_plain = cases.credal.engine.chooses_by_outcome and fitter.task.offset is None
    if not is_plain or fitter.tolerance > DEFAULT_TOLERANCE:
        return None
    alone = np.arange(len(cases.occurring))
    fit = fitter.fit(free.linked_reports(len(alone)))
    if not fit.safe:
        # Only where `depends_on` ties the asking of two groups can their errors cancel in a merge.
        is_tied = cases.credal.asking.classes(cases.task) is not None
        return None if is_tied else FinestGrouping(fitter.fit(np.zeros_like(alone)), proved=True)
    group = fit.forecast.group
    certain = (np.bincount(fit.bounds.group, minlength=fit.forecast.groups) == 1) & (np.bincount(group) > 1)
    if certain.any():  # Reports that all settle the task need no merge.
        fit = fitter.fit(np.where(certain[group], len(alone) + alone, group))
    return FinestGrouping(fit, proved=True)

"""Finding the finest safe grouping: the choice of method, and greedy merging for more reports than can be searched."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.choices import choices_by_outcome
from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.credal import MAX_WORK
from safeprob_cli.limits.updates import MAX_SEARCHED_REPORTS, MAX_SEARCHED_VALUES
from safeprob_cli.model.problem import DEFAULT_TOLERANCE, Task
from safeprob_cli.numerics.indexing import components, distinct, first_of, float_sums, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios, filled
from safeprob_cli.updates.finest.exhaustive import GroupingSearch
from safeprob_cli.updates.finest.fitting import Fit, Fitter

_GROWTH = 8
"""In a round, an unsafe group takes one partner, and one more for every so many reports that it has. That keeps the
rounds logarithmic in the number of reports."""
_SMALL_LOSS = 1e-4
_LEAST_MASS = 1e-200


class FreeCells(NamedTuple):
    """The judged cells whose chance the rules leave open. The selector can move mass between those of one outcome."""

    report: Indices
    outcome: Indices
    mass: Floats
    """The most by which each one's mass can vary."""

    def linked_reports(self, reports: int) -> Indices:
        """For each report, its connected component among those between which mass can move."""
        return components(self.report, self.outcome, reports)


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


def free_cells(cases: JudgedCases) -> FreeCells:
    problem, reports = cases.problem, cases.problem.reports
    chances = choices_by_outcome(problem).sending(np.arange(reports.cells), reports.cell_report)
    room = chances.most - chances.least
    cells = np.flatnonzero((room > 0) & cases.allowed & cases.occurring[reports.cell_report])
    outcome = reports.cell_outcome[cells]
    weight = Ratios(problem.marginal.high, problem.marginal.scale).floats()
    mass = Ratios(room[cells], problem.message_selector.scale).floats() * weight[outcome]
    return FreeCells(reports.cell_report[cells], outcome, mass)


def merge_greedily(fitter: Fitter, free: FreeCells, fit: Fit) -> Fit:
    """Merge unsafe groups with their neighbours until all are safe or one is left. May raise UndecidedError."""
    cases, reports = fitter.cases, fitter.cases.problem.reports
    mass = cases.credal.maximize({cases.task: filled(reports.cells, 1)}).asked(cases.task).floats()
    report_mass = float_sums(mass, reports.cell_report, len(reports.labels))
    while not fit.safe and fit.groups > 1:
        group, groups = fit.forecast.group, fit.forecast.groups
        seeker, partner = _partners(fit, free, float_sums(report_mass, group))
        edge = np.arange(len(seeker))
        fit = fitter.fit(components(np.append(seeker, partner), np.append(edge, edge), groups)[group])
    return fit


def _partners(fit: Fit, free: FreeCells, mass: Floats) -> tuple[Indices, Indices]:
    """Pairs of an unsafe group and a group that it should join.

    A partner that is itself unsafe comes first. Beyond that, a merge helps by the free mass that it encloses, and costs
    Brier loss by how far apart the two predictions are (Ward's distance). A group that shares no free mass can only
    be diluted, so it joins the heaviest.
    """
    forecast, groups = fit.forecast, fit.forecast.groups
    wanted = 1 + np.bincount(forecast.group) // _GROWTH
    seeker, partner, shared = _neighbours(forecast.group[free.report], free, mass)
    seeks = fit.unsafe[seeker]
    seeker, partner, shared = seeker[seeks], partner[seeks], shared[seeks]
    # Predictions are compared along one arbitrary direction, which for two values loses nothing.
    position = float_sums(forecast.probability.floats() * np.cos(forecast.row_value), forecast.row_group, groups)
    weight = mass[seeker] * mass[partner] / np.maximum(mass[seeker] + mass[partner], _LEAST_MASS)
    cost = weight * (position[seeker] - position[partner]) ** 2
    order = np.lexsort((-shared / (cost + _SMALL_LOSS), ~fit.unsafe[partner], seeker))
    seeker, partner = seeker[order], partner[order]
    chosen = np.arange(len(seeker)) - first_of(seeker, groups)[seeker] < wanted[seeker]

    lonely = np.flatnonzero(fit.unsafe & ~marks(seeker, groups))
    occurring = fit.bounds.group[starts_run(fit.bounds.group)]
    heaviest = occurring[np.argsort(-mass[occurring], kind="stable")]
    diluting = heaviest[: 1 + wanted[heaviest[0]]] if heaviest[0] in lonely else heaviest[:0]
    joining = np.append(lonely, diluting)
    return np.append(seeker[chosen], joining), np.append(partner[chosen], np.full(len(joining), heaviest[0]))


def _neighbours(cell_group: Indices, free: FreeCells, mass: Floats) -> tuple[Indices, Indices, Floats]:
    """Pairs of groups, with the free mass that they share. At each outcome, a group meets the heaviest other one."""
    outcome, group, entry = pairs(free.outcome, cell_group)
    room = float_sums(free.mass, entry, len(group))
    order = np.lexsort((-mass[group], outcome))
    order = order[np.bincount(outcome)[outcome[order]] > 1]
    is_first = starts_run(outcome[order])
    other = order[np.flatnonzero(is_first)[np.cumsum(is_first) - 1] + is_first]
    seeker, partner, pair = pairs(group[order], group[other])
    return seeker, partner, float_sums(np.minimum(room[order], room[other]), pair, len(seeker))

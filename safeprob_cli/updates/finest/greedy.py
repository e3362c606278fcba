"""Merging unsafe groups of reports with their neighbours until all are safe, for more reports than can be searched."""

from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.known_marginal import choices_by_outcome
from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.numerics.indexing import components, first_of, float_sums, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios, filled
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


def free_cells(cases: JudgedCases) -> FreeCells:
    problem, reports = cases.problem, cases.problem.reports
    if problem.message_selector.unknown:  # A shortcut for what follows.
        room = (np.bincount(reports.cell_outcome) > 1)[reports.cell_outcome].astype(np.int64)
    else:
        chances = choices_by_outcome(problem).sending(np.arange(reports.cells), reports.cell_report)
        room = chances.most - chances.least
    cells = np.flatnonzero((room > 0) & cases.allowed & cases.occurring[reports.cell_report])
    outcome = reports.cell_outcome[cells]
    weight = Ratios(problem.marginal.high, problem.marginal.scale).floats()
    mass = Ratios(room[cells], problem.message_selector.scale).floats() * weight[outcome]
    return FreeCells(reports.cell_report[cells], outcome, mass)


def merge_greedily(fitter: Fitter, free: FreeCells, fit: Fit) -> Fit:
    """From this fit, until it is safe or has one group left. Raises UndecidedError if that takes too long."""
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

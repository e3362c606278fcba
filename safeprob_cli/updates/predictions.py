"""From an update as declared to its forecast."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.credal_set import excess
from safeprob_cli.credal.rules.judged_cases import cases_of
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK, Conditioning, Finest, Lookup, Pretence, Task, Update
from safeprob_cli.numerics.indexing import first_of, float_sums, in_order_seen, pairs, scattered, spans, starts_of
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Ratios, over_common, sums, times, total
from safeprob_cli.updates.finest.search import finest_grouping
from safeprob_cli.updates.forecast import Forecast

_LAST_DIGIT = 1e-15
"""How far apart two floats for one probability may be."""
_ALIKE = 1e-13
"""Shares that differ by more than this in floats are surely not pinned."""


class Formula(NamedTuple):
    """A prediction from a marginal: in each group, every entry's outcome counts with its factor for its row."""

    outcome: Indices
    factor: Exact
    row: Indices
    row_group: Indices
    row_value: Indices

    def weights(self, marginal: Exact) -> Exact:
        """Of each row, from the weights of the outcomes."""
        return sums(times(marginal[self.outcome], self.factor), self.row, len(self.row_group))


def forecast(solver: ProblemSolver, update: Update, task: Task) -> Forecast:
    """The task need not be one of the problem's. A table for one task is good for that task alone."""
    # The task is kept beside its forecast, so that no other object can take its id.
    found, _ = solver.remember(("forecast", update.name, id(task)), lambda: (_forecast(solver, update, task), task))
    return found


def _forecast(solver: ProblemSolver, update: Update, task: Task) -> Forecast:
    rule, reports = update.rule, solver.problem.reports
    alone = np.arange(len(reports.labels))
    if isinstance(rule, Conditioning) and rule.on_nothing:
        live = np.flatnonzero(solver.problem.live)
        return _given_outcomes(solver, rule.group, np.zeros_like(live), live, task)
    if isinstance(rule, Conditioning):
        return conditioned(solver, rule.group, task)
    if isinstance(rule, Pretence):
        sent = rule.chance > 0
        report, outcome = reports.cell_report[sent], reports.cell_outcome[sent]
        return _by_bayes(solver, alone, report, outcome, rule.chance[sent], task.at(outcome, report)).merged()
    if isinstance(rule, Lookup):
        value = rule.value if rule.task is not None else task.at(rule.value, rule.report)
        row_group, row_value, row = pairs(rule.report, value)
        probability = rule.probability.sums(row, len(row_group))
        if solver.problem.tolerance >= 100 * _LAST_DIGIT:
            probability = _without_float_noise(probability, row_group)
        return Forecast(alone, row_group, row_value, probability).merged()
    if isinstance(rule, Finest):
        return finest_grouping(cases_of(solver, task), task).fit.forecast
    from safeprob_cli.updates.robust.optimal import optimal_forecast

    return optimal_forecast(cases_of(solver, task), task, rule.loss)


def _without_float_noise(probability: Ratios, group: Indices) -> Ratios:
    """Pasted floats that differ only in their last digit, as `2/3` and `1 - 1/3` do, are one prediction."""
    floats = probability.floats()
    order = np.argsort(floats, kind="stable")
    ordered = floats[order]
    first = np.append(True, np.diff(ordered) > np.minimum(_LAST_DIGIT, ordered[1:] * 1e-6))
    start = np.flatnonzero(first)[np.cumsum(first) - 1]
    like = np.empty_like(order)
    like[order] = np.where(ordered - ordered[start] <= 10 * _LAST_DIGIT, order[start], order)
    totals = probability[like].sums(group, int(group.max()) + 1)[group]
    return probability[like].over(totals)


def conditioned(solver: ProblemSolver, group: Indices, task: Task) -> Forecast:
    """The reference, conditioned on the union of each group's outcomes."""
    report, outcome = solver.problem.reports.at_their_word()
    entry_group, outcome, _ = pairs(group[report], outcome)
    return _given_outcomes(solver, group, entry_group, outcome, task)


def _given_outcomes(
    solver: ProblemSolver, group: Indices, entry_group: Indices, outcome: Indices, task: Task
) -> Forecast:
    """The reference, conditioned on the outcomes of each group's entries, which are sorted by group.

    A task on the message can ask different things after two reports of a group. Where the answers differ, so that
    no one prediction serves the group, it is split.
    """
    if task.offset is None:
        return _by_bayes(solver, group, entry_group, outcome, np.ones_like(outcome), task.values.of(outcome))
    part = in_order_seen(pairs(group, task.offset)[2])
    first_report = first_of(part, int(part.max()) + 1)
    part_group, starts = group[first_report], starts_of(entry_group, int(group.max()) + 1)
    lengths = np.diff(starts)[part_group]
    entry_part, outcome = np.repeat(np.arange(len(lengths)), lengths), outcome[spans(starts[part_group], lengths)]
    value = task.at(outcome, first_report[entry_part])
    return _by_bayes(solver, part, entry_part, outcome, np.ones_like(outcome), value).merged(part_group)


def _by_bayes(
    solver: ProblemSolver, group: Indices, entry_group: Indices, outcome: Indices, factor: Exact, value: Indices
) -> Forecast:
    """Bayes' rule on the reference, where each entry's outcome has the likelihood `factor` for the entry's group."""
    row_group, row_value, row = pairs(entry_group, value)
    formula, reference = Formula(outcome, factor, row, row_group, row_value), solver.family.reference
    weights, exact = formula.weights(reference.weights), reference.exact
    if not solver.problem.marginal.known and not (exact and solver.problem.observed is None):
        weights, exact = pin(solver, formula, weights)
    used = weights > 0
    totals = sums(weights, row_group, int(group.max()) + 1)[row_group[used]]
    return Forecast(group, row_group[used], row_value[used], Ratios(weights[used], totals), exact)


def pin(solver: ProblemSolver, formula: Formula, weights: Exact) -> tuple[Exact, bool]:
    """The rows' weights from the reference, with those of pinned groups replaced; and whether all are exact.

    A group is *pinned* if the formula gives it the same prediction from every member's marginal. Using that takes away
    an optimiser's rounding. A smoothed reference is meant to depart from the data, so it is never replaced.
    """
    group, reference = formula.row_group, solver.family.reference
    settled = np.bincount(group) <= 1
    weights = np.where(settled[group], 1, weights).astype(object)
    if solver.problem.observed is not None and solver.problem.observed.smoothing:
        return weights, reference.exact or bool(settled.all())
    factor = Ratios(formula.factor, int(formula.factor.max())).floats()
    marginals = solver.remember("probes", lambda: _probes(solver))
    one, other = (_shares(formula, float_sums(own[formula.outcome] * factor, formula.row)) for own in marginals)
    # Only a group on which the two probes agree is worth an exact test.
    doubtful = ~settled & (np.bincount(group, np.abs(one - other) > _ALIKE) == 0)
    if reference.exact or not solver.credal.exact:  # Then nothing is gained where the reference agrees too.
        own = _shares(formula, Ratios(weights, total(weights)).floats())
        doubtful &= np.bincount(group, ~(np.abs(own - one) <= _ALIKE)) > 0
    with contextlib.suppress(UndecidedError):
        check = solver.credal.budget()
        for candidate in np.flatnonzero(doubtful).tolist():
            found = _pinned(solver, formula, candidate, check)
            if found is not None:
                weights[group == candidate] = found
                settled[candidate] = solver.credal.exact
    return weights, reference.exact or bool(settled.all())


def _probes(solver: ProblemSolver) -> list[Floats]:
    """The marginals of two members that lie far apart, which tell most groups from pinned ones."""
    outcome, size = solver.problem.reports.cell_outcome, solver.problem.outcomes.size
    gains = scattered(size, 2)[outcome]
    members = (solver.credal.maximize({ANY_TASK: sign * gains}) for sign in (1, -1))
    return [float_sums(member.mass.floats(), outcome, size) for member in members]


def _shares(formula: Formula, weights: Floats) -> Floats:
    """NaN in a group without weight."""
    totals = float_sums(weights, formula.row_group)[formula.row_group]
    return weights / np.where(totals > 0, totals, np.nan)


def _pinned(solver: ProblemSolver, formula: Formula, group: int, check: Callable[[], None]) -> Exact | None:
    """Weights for a group's rows, if every member that gives it a chance agrees on their shares."""
    credal, cells, size = solver.credal, solver.problem.reports.cell_outcome, solver.problem.outcomes.size
    entries = np.flatnonzero(formula.row_group[formula.row] == group)
    outcome, row = formula.outcome[entries], formula.row[entries] - np.searchsorted(formula.row_group, group)

    def function(factor: Exact) -> dict[int, Exact]:
        return {ANY_TASK: sums(factor, outcome, size)[cells]}

    given = function(formula.factor[entries])
    marginal = credal.maximize(given).mass.sums(cells, size)
    found = (marginal[outcome] * formula.factor[entries]).sums(row, int(row.max()) + 1)
    whole = found.total()
    if not whole:
        return None
    # The shares sum to 1, so if none can rise, none can fall.
    for index, part in enumerate(found.fractions()):
        check()
        gains = excess(function(times(formula.factor[entries], row == index)), given, part / whole)
        if credal.greatest(gains) > 0:
            return None
    return over_common(found.fractions())[0]

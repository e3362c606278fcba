"""Where a formula gives the same prediction from every member's marginal, that value replaces the reference's.

That takes away an optimiser's rounding. A smoothed reference is meant to depart from the data, so it is never replaced.
"""

import contextlib
from collections.abc import Callable

import numpy as np

from safeprob_cli.credal.credal_set import excess
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import float_sums, scattered
from safeprob_cli.numerics.ratios import Exact, Floats, Ratios, over_common, sums, times, total
from safeprob_cli.updates.forecast import Formula

_ALIKE = 1e-13
"""Shares that differ by more than this in floats are surely not pinned."""


def pin(solver: ProblemSolver, formula: Formula, weights: Exact) -> tuple[Exact, bool]:
    """The rows' weights from the reference, with those of pinned groups replaced; and whether all are exact."""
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

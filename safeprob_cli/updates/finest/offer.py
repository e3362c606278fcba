"""The safe update that `check` offers for a task, and what it is worth."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.rules.judged_cases import JudgedCases, judged_cases
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.updates import MAX_HINTED_CELLS, MAX_OFFER_WORK
from safeprob_cli.model.problem import Finest, Task
from safeprob_cli.model.verdicts import Bargain, Verdict, meets
from safeprob_cli.updates.finest.fitting import Fit, Fitter, worst_brier_loss
from safeprob_cli.updates.finest.search import FinestGrouping, finest_grouping, search
from safeprob_cli.updates.forecast import Forecast, ForecastBounds, compare
from safeprob_cli.updates.safety import Assessment

_SMALL_TOLERANCES = (Fraction(1, 100), Fraction(1, 20))
_MUCH_SHARPER = 0.95
"""An update is much sharper than another if it has at most this share of its worst-case loss."""
_NO_GAIN = 1e-9
_SOLVES_A_CLASS = 10
"""About how many optimisations the few losses of an offer take for each tied class."""


class SafeUpdate(NamedTuple):
    forecast: Forecast
    comparison: ForecastBounds
    name: str | None
    """Of the spec's own update, if one is at least as good as the one found."""
    loss: float
    """Its worst-case Brier loss."""


class Offer(NamedTuple):
    best: SafeUpdate | None
    """None where no safe update was found."""
    proved: bool
    """Whether no grouping of the reports is safe and better."""
    marginal_loss: float
    """The worst-case Brier loss of the update `marginal`."""
    bargain: Bargain | None


def make_offer(solver: ProblemSolver, index: int, assessed: Sequence[Assessment]) -> Offer:
    """`assessed` has the spec's updates for the task with this index, `naive` and `marginal` first.

    Raises UndecidedError if their losses are out of reach.
    """
    cases, task = judged_cases(solver, index), solver.problem.tasks[index]
    if cases.separable_classes * cases.credal.engine.cost > MAX_OFFER_WORK / _SOLVES_A_CLASS:
        raise UndecidedError("the task selector ties too many classes to compare the updates' losses")

    @cache
    def loss_of(place: int) -> float:
        forecast = assessed[place].forecast
        if forecast is None:
            raise UndecidedError(str(assessed[place].reason))
        return worst_brier_loss(cases, forecast, task).loss

    best = None
    for place, own in enumerate(assessed):
        if meets(own.verdict, Verdict.SAFE) and (best is None or loss_of(place) < best.loss - _NO_GAIN):
            assert own.forecast is not None and own.comparison is not None
            best = SafeUpdate(own.forecast, own.comparison, own.update.name, loss_of(place))

    if any(isinstance(own.update.rule, Finest) and own.forecast is not None for own in assessed):
        found: FinestGrouping | None = finest_grouping(cases, task)
    else:
        found = _search(cases, task, solver.limits(cases.exact)[0])
    if found is not None and found.fit.safe and not (best and _is_the_same(found.fit, best)):
        forecast = found.fit.forecast
        loss = worst_brier_loss(cases, forecast, task).loss
        if best is None or loss < best.loss - _NO_GAIN:
            best = SafeUpdate(forecast, compare(forecast, found.fit.bounds), None, loss)
    is_small = solver.problem.reports.cells <= MAX_HINTED_CELLS
    bargain = _bargain(cases, task, math.inf if best is None else best.loss) if is_small else None
    return Offer(best, found is not None and found.proved, loss_of(1), bargain)


def _search(cases: JudgedCases, task: Task, tolerance: Fraction) -> FinestGrouping | None:
    with suppress(UndecidedError):
        return search(Fitter(cases, task, tolerance, MAX_OFFER_WORK))
    return None


def _is_the_same(fit: Fit, update: SafeUpdate) -> bool:
    """Whether a safe update has the fit's groups and their true chances, which spares comparing their losses."""
    return np.array_equal(fit.forecast.group, update.forecast.group) and not update.comparison.gaps().any()


def _bargain(cases: JudgedCases, task: Task, loss: float) -> Bargain | None:
    """A small tolerance under which the finest safe update is much sharper than one with this loss."""

    def sharper(tolerance: Fraction, than: float) -> tuple[Fit, Bargain] | None:
        found = _search(cases, task, tolerance) if tolerance > cases.problem.tolerance else None
        if found is None or not found.fit.safe:
            return None
        own = worst_brier_loss(cases, found.fit.forecast, task).loss
        return (found.fit, Bargain(tolerance, found.fit.groups, own)) if own < _MUCH_SHARPER * than else None

    best = None
    for tolerance in _SMALL_TOLERANCES:
        best = sharper(tolerance, loss if best is None else best[1].loss) or best
    if best is None:
        return None
    fit, bargain = best
    # The gap that it really has may be much less than the tolerance that was tried.
    gap = _rounded_up(float(compare(fit.forecast, fit.bounds).gaps().max()))
    tighter = sharper(gap, loss) if gap < bargain.tolerance else None
    return bargain if tighter is None else tighter[1]


def _rounded_up(gap: float) -> Fraction:
    """To one significant digit, and at least 0.0001."""
    unit = Fraction(10) ** math.floor(math.log10(max(gap, 1e-4)))
    return max(math.ceil(gap / unit), 1) * unit

"""One grouping of reports: its bounds, the predictions that they give, and which of its groups are safe."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.credal_set import OutOfReachError
from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.updates import MAX_EXACTLY_CENTRED_VALUES, fitting_cost
from safeprob_cli.model.problem import Task
from safeprob_cli.numerics.indexing import distinct, in_order_seen, marks, rounded_shares, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import as_floats, cell_losses, worst_member

SAME_LOSS = 1e-12
"""Losses this close tie, and then the grouping with more groups wins."""
_TOO_LONG = "the search for a safe grouping of the reports takes too long"
_GRAIN = 2**64
_KEPT_FITS = 4
"""A search comes back to its first three fits: the reports alone, together, and linked."""


class Fit(NamedTuple):
    forecast: Forecast
    """A group that cannot occur has no prediction."""
    bounds: Bounds
    unsafe: Mask
    """Of each group: whether no prediction is within the tolerance of all its bounds."""

    @property
    def safe(self) -> bool:
        return not self.unsafe.any()

    @property
    def groups(self) -> int:
        """How many can occur."""
        return len(distinct(self.bounds.group)[0])


class WorstCase(NamedTuple):
    loss: float
    """The greatest expected Brier loss."""
    mass: Floats
    """Of each cell, under a member that has it."""


def worst_brier_loss(cases: JudgedCases, forecast: Forecast, task: Task) -> WorstCase:
    losses = as_floats(cell_losses(cases.solver, forecast, task, Loss.BRIER))
    mass = worst_member(cases, losses).mass.floats()
    return WorstCase(float(mass @ losses), mass)


class Fitter:
    """Fits groupings for one task and tolerance, and keeps the best, for at most `work` steps (see `limits.credal`)."""

    def __init__(self, cases: JudgedCases, task: Task, tolerance: Fraction, work: int) -> None:
        self.cases, self.task, self.tolerance = cases, task, tolerance
        self.cell_value = task.at_cells(cases.problem.reports)
        self._last_step = cases.credal.work + work
        self._kept: dict[bytes, Fit] = {}
        self.best: Fit | None = None
        self.least_loss = math.inf

    def fit(self, group: Indices) -> Fit:
        """`group` has a number for each report. Raises UndecidedError once the work is used up."""
        # A report that cannot occur stays alone, so that no group is named after it.
        group = in_order_seen(np.where(self.cases.occurring, len(group) + group, np.arange(len(group))))
        if group.tobytes() not in self._kept:
            if len(self._kept) >= _KEPT_FITS:
                self._kept.popitem()
            self._kept[group.tobytes()] = self._fitted(group)
        return self._kept[group.tobytes()]

    def _fitted(self, group: Indices) -> Fit:
        bounds = self._bounds(group)
        chances, unsafe_rows = _predictions(bounds, self.tolerance)
        used = chances.num > 0
        forecast = Forecast(group, bounds.group[used], bounds.value[used], chances[used], self.cases.exact)
        return Fit(forecast, bounds, marks(bounds.group[unsafe_rows], forecast.groups))

    def check_work(self, calls: int = 0) -> None:
        """Raises UndecidedError unless there is work left for so many optimisations."""
        credal = self.cases.credal
        if credal.work + calls * credal.engine.cost > self._last_step:
            raise UndecidedError(_TOO_LONG)

    def beats_best(self, loss: Floats | float, groups: Indices | int) -> Mask:
        """Whether a safe fit with this loss and so many groups would be the best so far."""
        is_finer = groups > (0 if self.best is None else self.best.groups)
        return np.asarray(loss < self.least_loss + np.where(is_finer, SAME_LOSS, -SAME_LOSS))

    def consider(self, fit: Fit) -> WorstCase | None:
        """Keep the fit if it is the best so far. Returns its worst case if it is safe."""
        if not fit.safe:
            return None
        worst = worst_brier_loss(self.cases, fit.forecast, self.task)
        if self.beats_best(worst.loss, fit.groups):
            self.best, self.least_loss = fit, worst.loss
        return worst

    def _bounds(self, group: Indices) -> Bounds:
        cases, credal = self.cases, self.cases.credal
        known = cases.solver.known_bounds(cases.task, self.task, group)
        if known is not None:
            return known
        self.check_work()
        work = self._last_step - credal.work
        self._last_step -= fitting_cost(len(self.cell_value))
        try:
            return credal.bounds(cases.task, group, self.cell_value, work)
        except OutOfReachError:
            raise UndecidedError(_TOO_LONG) from None


def _predictions(bounds: Bounds, tolerance: Fraction) -> tuple[Ratios, Mask]:
    """A chance for each row of the bounds, and the rows at which it is further than `tolerance` from one of them.

    The midpoints serve where they sum to 1, as they do for two values. Otherwise see `central_prediction`.
    """
    width = bounds.upper - bounds.lower
    if not width.num.any():
        return bounds.upper, np.zeros(len(width), dtype=np.bool_)
    chances = ((bounds.lower + bounds.upper) * Fraction(1, 2)).reduced()
    unsafe = (width - 2 * tolerance).num > 0
    sizes = np.bincount(bounds.group)
    off_centre = (sizes > 2) & marks(bounds.group[width.num != 0], len(sizes))

    # An unsafe group needs only a rough distribution, and there may be very many of them.
    rough = (off_centre & marks(bounds.group[unsafe], len(sizes)))[bounds.group]
    if rough.any():
        chances = rounded_shares(chances.floats(), distinct(bounds.group)[1]).where(rough, chances)
        off_centre[bounds.group[rough]] = False

    rows, starts = np.flatnonzero(off_centre[bounds.group]), starts_of(bounds.group, len(sizes))
    centred: list[Fraction] = []
    for group in np.flatnonzero(off_centre).tolist():
        own = slice(starts[group], starts[group + 1])
        found, within = central_prediction(bounds.lower[own].fractions(), bounds.upper[own].fractions(), tolerance)
        centred += found
        unsafe[own] = not within
    if centred:
        chances = Ratios.of(centred).placed(rows, len(chances)).where(off_centre[bounds.group], chances)
    return chances, unsafe


def central_prediction(
    lower: Sequence[Fraction], upper: Sequence[Fraction], tolerance: Fraction
) -> tuple[list[Fraction], bool]:
    """A distribution near these bounds, and whether each chance is within `tolerance` of both of its own.

    Each chance may range from its upper bound less the tolerance to its lower bound plus it. All chances move
    through their ranges in step until they sum to 1, and leave their bounds only if they must.
    """
    if len(lower) > MAX_EXACTLY_CENTRED_VALUES:  # Their exact sum would have a huge denominator.
        lower = [Fraction(end * _GRAIN // 1, _GRAIN) for end in lower]
        upper = [Fraction(-(-end * _GRAIN // 1), _GRAIN) for end in upper]
    least = [max(end - tolerance, Fraction(0)) for end in upper]
    most = [end + tolerance for end in lower]
    if sum(least) <= 1 <= sum(most) and all(low <= high for low, high in zip(least, most, strict=True)):
        stages, within = [least, list(map(max, least, lower)), list(map(min, most, upper)), most], True
    else:
        stages, within = [list(lower), list(upper)], False
    start, end = next((start, end) for start, end in itertools.pairwise(stages) if sum(end) >= 1)
    room = Fraction(sum(end) - sum(start))
    share = (1 - sum(start)) / room if room else Fraction(0)
    return [low + share * (high - low) for low, high in zip(start, end, strict=True)], within

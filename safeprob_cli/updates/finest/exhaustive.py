"""The best of all groupings of a few reports, by branch and bound.

A *subset* of the reports that can occur is a bit mask, and a grouping is a row of such masks. Under one member,
a grouping's loss is the sum of its subsets' losses, so every member that has been met gives a floor under the
worst case of all groupings at once. Only the grouping with the lowest floor is fitted, and its own worst member
then raises the floors of the rest.
"""

import numpy as np

from safeprob_cli.limits.updates import MAX_GROUPING_PROBES
from safeprob_cli.numerics.indexing import distinct, float_sums, scattered
from safeprob_cli.numerics.ratios import Floats, Indices
from safeprob_cli.updates.finest.fitting import SAME_LOSS, Fit, Fitter

_FLOAT_ERROR = 1e-9
_LEAST_MASS = 1e-200


def all_groupings(reports: int) -> Indices:
    """A row for each partition of so many reports: its subsets, and then zeros."""
    rows = np.zeros((1, reports), dtype=np.int64)
    for report in range(reports):
        groups, grown = np.count_nonzero(rows, axis=1), []
        for slot in range(report + 1):
            joined = rows[groups >= slot]
            joined[:, slot] += 1 << report
            grown.append(joined)
        rows = np.concatenate(grown)
    return rows


class GroupingSearch:
    def __init__(self, fitter: Fitter) -> None:
        self._fitter, self._reports = fitter, np.flatnonzero(fitter.cases.occurring)
        self._values, self._cell_value = distinct(fitter.cell_value)
        count = len(self._reports)
        self._holds = (np.arange(2**count)[:, None] >> np.arange(count)) & 1
        """For each subset, whether it holds each report."""
        shape = (2**count, len(self._values))
        self._said = np.full(shape, np.nan)
        """The prediction of each subset that has been fitted."""
        self._least, self._most = np.full(shape, np.inf), np.full(shape, -np.inf)
        """The chances given each subset, over the members met."""
        self._unsafe = np.zeros(2**count, dtype=np.bool_)
        self._members: list[tuple[Floats, Floats]] = []
        """Each one's masses by report and value, and a floor under each subset's loss."""

    def run(self) -> None:
        """Leave the fitter with the best safe fit, if there is one. Raises UndecidedError if its work runs out."""
        self._probe()
        rows = all_groupings(len(self._reports))
        while True:
            rows = rows[~self._unsafe[rows].any(axis=1)]
            floor, sizes = np.zeros(len(rows)), np.count_nonzero(rows, axis=1)
            for _, losses in reversed(self._members):  # The latest members rule out most.
                floor = np.maximum(floor, losses[rows].sum(axis=1))
                may_win = self._fitter.beats_best(floor, sizes)
                rows, floor, sizes = rows[may_win], floor[may_win], sizes[may_win]
            if not len(rows):
                return
            chosen = int(np.where(floor <= floor.min() + SAME_LOSS, sizes, 0).argmax())
            worst = self._fitter.consider(self._fit(rows[chosen, : sizes[chosen]]))
            if worst is not None:
                self._meet(worst.mass)
            rows = np.delete(rows, chosen, axis=0)

    def _probe(self) -> None:
        """Arbitrary members show most unsafe subsets to be so, at far less cost than their bounds."""
        cases = self._fitter.cases
        self._fitter.check_work(MAX_GROUPING_PROBES)
        for gains in scattered(MAX_GROUPING_PROBES * len(self._cell_value), 2).reshape(MAX_GROUPING_PROBES, -1):
            mass = cases.credal.maximize({cases.task: gains}).asked(cases.task).floats()
            if mass.sum() > _LEAST_MASS:
                self._meet(mass / mass.sum())

    def _meet(self, mass: Floats) -> None:
        """Learn from a member, given by its masses at the cells."""
        reports, values = self._fitter.cases.problem.reports, len(self._values)
        cells = np.flatnonzero(mass)
        place = np.searchsorted(self._reports, reports.cell_report[cells]) * values + self._cell_value[cells]
        joint = float_sums(mass[cells], place, len(self._reports) * values).reshape(-1, values)
        masses = self._holds @ joint
        whole = masses.sum(axis=1, keepdims=True)
        chances = masses / np.where(whole > _LEAST_MASS, whole, np.nan)
        self._least, self._most = np.fmin(self._least, chances), np.fmax(self._most, chances)
        self._unsafe |= (self._most - self._least > 2 * float(self._fitter.tolerance) + _FLOAT_ERROR).any(axis=1)
        # No prediction loses less than the member's own chances.
        said = np.where(np.isnan(self._said), np.nan_to_num(chances), self._said)
        self._members.append((joint, _brier_losses(masses, said)))

    def _fit(self, subsets: Indices) -> Fit:
        """Fit the grouping, and learn from it which of its subsets are unsafe and what the others predict."""
        group = np.zeros(len(self._fitter.cases.occurring), dtype=np.int64)
        group[self._reports] = self._holds[subsets].argmax(axis=0)
        fit = self._fitter.fit(group)
        forecast = fit.forecast
        subset_of_group = np.zeros(forecast.groups, dtype=np.int64)
        subset_of_group[forecast.group[self._reports]] = subsets[group[self._reports]]
        self._unsafe[subset_of_group[fit.unsafe]] = True
        self._said[subsets] = 0
        rows = subset_of_group[forecast.row_group], np.searchsorted(self._values, forecast.row_value)
        self._said[rows] = forecast.probability.floats()
        for joint, losses in self._members:
            losses[subsets] = _brier_losses(self._holds[subsets] @ joint, self._said[subsets])
        return fit


def _brier_losses(masses: Floats, said: Floats) -> Floats:
    """For each row: the sum over values of their mass times the Brier loss of the prediction at them."""
    losses: Floats = (masses * (1 - 2 * said + (said**2).sum(axis=1, keepdims=True))).sum(axis=1)
    return losses

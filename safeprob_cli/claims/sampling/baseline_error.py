"""The sampling error of the missing-at-random fit, which `bias` is measured against and the same cases estimate."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.cell_table import Baseline
from safeprob_cli.claims.sampling.gaps import Gaps
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import float_sums, starts_run
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios, sums

_SOLVED = 1e-9


class _Likelihood:
    """A distribution that is fitted by maximum likelihood to reports, each of which leaves some of its points open."""

    def __init__(self, gaps: Gaps, baseline: Baseline, point: Indices, informs: Mask) -> None:
        """`point` is that of each cell of the table."""
        table, self._weight = gaps.table, gaps.sample.weight
        self._point, self._points = point[gaps.cells], int(point.max()) + 1
        is_open = table.varies(point)
        self._settled = np.flatnonzero(informs & ~is_open)
        self._settled_point = point[gaps.slot_cell[self._settled]]
        self._complete = float_sums(self._weight[self._settled], self._settled_point, self._points)

        cells = np.flatnonzero((informs & is_open)[table.cell_report])
        self._open_report, self._open_point = table.cell_report[cells], point[cells]
        self._share = np.zeros(0)
        if len(cells):
            whole = np.maximum(sums(baseline.fit[cells], self._open_report, table.reports), 1)
            self._share = Ratios(baseline.fit[cells], whole[self._open_report]).floats()

    def influence(self, at_cells: Floats) -> Floats:
        """Of each report on an estimate, given its slope in the log probability of the point at each gap's cell.

        With Q the reports' fitted shares and W their weights, the likelihood equations give Q (Q'WQ)^-1 slope.
        Where no two open reports share a point, only the complete cases count.
        """
        slope = float_sums(at_cells, self._point, self._points)
        moves = np.divide(slope, self._complete, out=np.zeros(self._points), where=self._complete > 0)
        if len(self._share) or not self._complete[slope != 0].all():
            moves = self._solved(slope, moves)
        influence = self._at_open_reports(moves)
        influence[self._settled] = moves[self._settled_point]
        return influence

    def _at_open_reports(self, moves: Floats) -> Floats:
        return float_sums(self._share * moves[self._open_point], self._open_report, len(self._weight))

    def _information_times(self, moves: Floats) -> Floats:
        weighted = (self._weight * self._at_open_reports(moves))[self._open_report]
        return self._complete * moves + float_sums(self._share * weighted, self._open_point, self._points)

    def _solved(self, slope: Floats, guess: Floats) -> Floats:
        if np.linalg.norm(self._information_times(guess) - slope) <= _SOLVED * np.linalg.norm(slope):
            return guess
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        squares = self._weight[self._open_report] * self._share**2
        diagonal = self._complete + float_sums(squares, self._open_point, self._points)
        scaling = diags_array(np.divide(1, diagonal, out=np.zeros(self._points), where=diagonal > 0))
        information = LinearOperator((self._points, self._points), self._information_times, dtype=np.float64)
        with np.errstate(invalid="ignore", divide="ignore"):  # Singular information breaks the iteration down.
            moves, failed = cg(information, slope, rtol=_SOLVED, M=scaling)
        if failed or not np.isfinite(moves).all():
            raise UndecidedError("the data say too little on the missing-at-random fit to give its sampling error")
        return np.asarray(moves)


class _CompleteCases(NamedTuple):
    """Those from which each gap is filled."""

    weight: Floats
    degrees_of_freedom: Floats
    """One less than their effective number, and at least 1."""


class BaselineError:
    """What estimating the baseline does to the total of a function, while each cell keeps its tilt."""

    def __init__(self, gaps: Gaps, baseline: Baseline, unseen_tilt: float) -> None:
        self._gaps, self._baseline, self._unseen_tilt = gaps, baseline, unseen_tilt
        self._outcome = baseline.outcome[gaps.cells]
        self._starts_labels = starts_run(self._outcome)
        self._starts_labels[gaps.starts] = True
        self._outcome_of_report = baseline.outcome[gaps.slot_cell[: gaps.table.reports]]
        self._fills_labels = bool(gaps.table.varies(baseline.outcome)[gaps.reports].any())
        informs = [fit.informs for fit in baseline.values]
        self.is_complete: Mask = np.all(informs, axis=0) if informs else gaps.table.sizes == 1
        """The reports from which gaps are filled. Of a number, an interval counts as seen."""
        self._values = [_Likelihood(gaps, baseline, *fit) for fit in baseline.values]

    @cached_property
    def _labels(self) -> _Likelihood:
        return _Likelihood(self._gaps, self._baseline, self._baseline.outcome, self._gaps.sample.weight > 0)

    @cached_property
    def _complete(self) -> _CompleteCases:
        gaps, outcomes = self._gaps, int(self._baseline.outcome.max()) + 1

        def in_each_gap(amount: Floats) -> Floats:
            by_outcome = float_sums(amount * self.is_complete, self._outcome_of_report, outcomes)
            return gaps.total(by_outcome[self._outcome] * self._starts_labels)

        weight, squares = in_each_gap(gaps.sample.weight), in_each_gap(gaps.sample.squared_weight)
        number = np.divide(weight**2, squares, out=np.zeros(len(weight)), where=squares > 0)
        return _CompleteCases(weight, np.maximum(number - 1, 1))

    @cached_property
    def _fitted(self) -> Floats:
        """The bound cells' shares of their gaps under the fit, which a sweep's odds depart from."""
        gaps = self._gaps
        return gaps.shares(np.where(gaps.is_bound, self._baseline.fit[gaps.cells], 0))

    def _tilt(self, share: Floats) -> Floats:
        return np.divide(share, self._fitted, out=np.zeros(len(share)), where=self._gaps.is_bound)

    def _deviations(self, function: Floats, filling: Floats) -> tuple[Floats, Floats]:
        """The shares of the bound cells, and how far each cell's value lies above the mean of its gap's bound ones."""
        gaps = self._gaps
        values, share = gaps.in_gaps(function), filling * gaps.is_bound
        size = gaps.total(share)
        mean = np.divide(gaps.total(share * values), size, out=np.zeros(len(size)), where=size > 0)
        return share, values - gaps.at_cells(mean)

    def influence(self, function: Floats, filling: Floats) -> Floats:
        """Of a unit of weight in each report. Deviations from a mean of n cases count sqrt(n / (n - 1)) times."""
        gaps = self._gaps
        share, deviation = self._deviations(function, filling)
        slope = share * deviation * gaps.at_cells(gaps.weight * np.sqrt(1 + 1 / self._complete.degrees_of_freedom))
        slope[np.abs(deviation) <= 1e-13 * np.abs(gaps.in_gaps(function))] = 0
        influence = np.zeros(gaps.table.reports)
        if self._fills_labels:
            influence += self._labels.influence(slope)
        if self._fills_labels and self._values:
            slope = slope - self._by_labels(slope)  # A number's fit leaves the odds between labels alone.
        for fit in self._values:
            influence += fit.influence(slope)
        return influence

    def _by_labels(self, values: Floats) -> Floats:
        """Their sum over the cells of a gap that have the same labels, shared out among these as the fit is."""
        run = np.cumsum(self._starts_labels) - 1
        fitted = self._gaps.shares(self._baseline.fit[self._gaps.cells])
        size = float_sums(fitted, run)
        mean = np.divide(float_sums(values, run), size, out=np.zeros(len(size)), where=size > 0)
        return np.asarray(fitted * mean[run])

    def carried(self, counts: Floats, filling: Floats) -> Floats:
        """How many more times each complete case counts for the gaps that it fills, if cells count as in `counts`."""
        gaps, complete = self._gaps, self._complete.weight
        filled = gaps.weight * gaps.total(filling * gaps.is_bound * gaps.in_gaps(counts))
        each = np.divide(filled, complete, out=np.zeros(len(filled)), where=complete > 0)
        outcomes = int(self._baseline.outcome.max()) + 1
        by_outcome = float_sums(gaps.at_cells(each) * self._starts_labels, self._outcome, outcomes)
        return np.asarray(by_outcome[self._outcome_of_report] * self.is_complete)

    def shortfall(self, function: Floats, filling: Floats) -> float:
        """By how much the total is expected to fall short of the population's.

        A tilted mean is a ratio estimate, whose bias is of order 1 / n (Cochran 1977, section 6.8). Over a thousand
        small strata that adds up to as much as the standard error.
        """
        gaps = self._gaps
        share, deviation = self._deviations(function, filling)
        by_gap = gaps.total(share * self._tilt(share) * deviation) / self._complete.degrees_of_freedom
        return max(float(gaps.weight @ by_gap), 0.0)

    def extra_case(self, function: Floats, filling: Floats, bias: float, weight: float) -> float:
        """The most that one more complete case of this weight adds through the gaps that it helps to fill."""
        gaps = self._gaps
        share, deviation = self._deviations(function, filling)
        tilt = self._tilt(share)
        least_tilt = -gaps.greatest(-tilt, gaps.is_bound)
        tilt = np.where(gaps.is_bound, tilt, gaps.at_cells(least_tilt * bias * self._unseen_tilt))
        case_share = weight / np.maximum(self._complete.weight, weight)
        taken = np.minimum(tilt * gaps.at_cells(case_share), gaps.at_cells(gaps.total(share)))
        added = gaps.at_cells(gaps.weight) * taken * np.maximum(deviation, 0)
        outcome = self._baseline.values[-1].value[gaps.cells] if self._values else self._outcome
        return float(float_sums(added, outcome).max())

"""Fills a number's gaps from a linear model of all the numbers: a conditional mean, plus the residual of a like case.

A residual is that of a seen value given all else that its case shows, in standard deviations and centred within its
pool. A gap scales it by its own conditional deviation. Several numbers are filled one after another.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.baselines.normal_model import NormalModel, Patterns, UnsupportedFitError
from safeprob_cli.claims.baselines.pools import Imputation, donors_of, with_imputation
from safeprob_cli.claims.baselines.reference import towards_reference
from safeprob_cli.claims.baselines.residuals import Residuals
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.limits.claims import CASES_A_COEFFICIENT, MAX_POOL_CELLS, MIN_PIECES
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.missingness import Dropouts
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import distinct, float_sums, weighted_quantiles
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios, quotients
from safeprob_cli.numerics.splines import natural_splines, standard_scores, stratum_means, stratum_sums, whitening

NO_GROUP = -1
_KEYS_A_DEVIATION = 2**28
"""Filled values are rounded to about this fraction of the number's standard deviation."""
_ROOM = 1000
"""Filled values may lie so many times as far out as any that the spec or the data name."""
_DONORS_A_CLASS = 20
_MOST_LEVERAGE = 0.8
_MOST_KNOTS = 5
"""Of a number with gaps. The work grows with the sixth power of the count of responses."""


class _Filled(NamedTuple):
    """Some cells' conditional means and deviations, in standard scores."""

    mean: Floats
    deviation: Floats
    influence: Callable[[Floats], Floats]
    """From an estimate's slope in each mean, to the influence of each of the model's cases."""


class Regression:
    """The model of a table of labels, whose cells are its cases. Each group of cases has a model of its own.

    A flexible one has a natural spline in each of the `splined` numbers, and pools residuals by fitted spread. The
    spline terms of a number with gaps are more responses (von Hippel 2009), which is right for monotone dropout.
    """

    def __init__(
        self,
        table: CellTable,
        numbers: Sequence[Numeric],
        group: Indices,
        dropouts: Dropouts | None = None,
        splined: Sequence[Numeric] | None = None,
    ) -> None:
        self._table, self._donors, self._dropouts = table, donors_of(table), dropouts
        self._is_flexible = splined is not None
        report, visits = table.cell_report, dropouts.visits if dropouts else ()
        self._responses = [own for own in numbers if own in visits or table.line(own).inexact.any()]
        values = {own: np.where(table.line(own).inexact, np.nan, table.line(own).floats())[report] for own in numbers}
        self._y, self._mean, self._unit = standard_scores(np.column_stack([values.pop(own) for own in self._responses]))
        self._x = standard_scores(np.array(list(values.values())).reshape(len(values), len(report)).T)[0]
        self._weight = table.design.weight[report] * self._donors.share
        self._cases = table.design.cases[report] * self._donors.share
        for number in (own for own in splined or () if own in self._responses):
            self._y = np.hstack([self._y, self._spline_terms(self._y[:, self._responses.index(number)])])
        self._stratum, self._reference = _strata(table, dropouts)
        self._groups = [np.flatnonzero(group == own) for own in distinct(group[group != NO_GROUP])[0]]
        self._regressors = [self._regressors_of(cases) for cases in self._groups]
        self.is_supported = True
        """False once `fill` has found that the data do not determine the model."""

    @property
    def has_enough_cases(self) -> bool:
        """Whether each group has about five complete cases for each coefficient of a response."""
        counts = map(self._cases_and_coefficients, self._groups, self._regressors)
        return bool(self._groups) and all(cases >= CASES_A_COEFFICIENT * needed for cases, needed in counts)

    def fill(self, filled: Sequence[Numeric], measured: Sequence[Numeric], name: str) -> CellTable:
        """The table with these numbers filled. Where the data do not support the model, their gaps are free."""
        table, baseline = self._table, self._table.baseline
        assert baseline is not None
        informs = baseline.informs & ~np.any([table.line(number).inexact for number in filled], axis=0)
        baseline = replace(baseline, stratum=self._stratum, informs=informs, binds_unseen=True, extrapolates=True)
        baseline = replace(baseline, is_flexible=self._is_flexible)
        try:
            models = list(map(self._model, self._groups, self._regressors))
            baseline = replace(baseline, model=name)
        except UnsupportedFitError as error:
            names = " and ".join(number.name for number in filled)
            fit = "flexible" if self._is_flexible else "linear"
            remark = f"The data do not support the {fit} model, as {error}. So the gaps in {names} are free."
            self.is_supported = False
            models, baseline = [], replace(baseline, remarks=(*baseline.remarks, remark))
        table, y = replace(table, baseline=baseline), self._y
        for number in filled:
            is_last = number is filled[-1]
            table, imputation = self._impute(table, y, number, models, number in measured or not is_last, is_last)
            table = with_imputation(table, number, imputation, is_measured=number in measured)
            y = y if is_last else self._with_filled(table, filled[: filled.index(number) + 1])
        return table

    def _model(self, cases: Indices, x: Floats) -> NormalModel:
        """Where the complete cases can be fitted exactly, the likelihood has no maximum."""
        complete, coefficients = self._cases_and_coefficients(cases, x)
        if complete <= coefficients:
            raise UnsupportedFitError("too few cases show the numbers together")
        return NormalModel(self._stratum[cases], int(self._stratum.max()) + 1, x, self._y[cases], self._weight[cases])

    def _cases_and_coefficients(self, cases: Indices, x: Floats) -> tuple[float, int]:
        """How many cases are complete, and how many coefficients they must fit for one response."""
        complete = self._complete(cases)
        strata = len(distinct(self._stratum[cases][complete > 0])[0])
        return float(complete.sum()), strata + x.shape[1] + self._y.shape[1] - 1

    def _complete(self, cases: Indices) -> Floats:
        return np.asarray(self._cases[cases] * ~np.isnan(self._y[cases]).any(axis=1))

    def _spline_terms(self, values: Floats) -> Floats:
        """Those beyond the straight line, uncorrelated with it and with one another. A gap has gaps in all."""
        cases = self._cases * ~np.isnan(values)
        if not cases.any():
            return np.zeros((len(values), 0))
        terms = natural_splines(np.nan_to_num(values)[:, None], cases, _MOST_KNOTS)
        line, share = np.column_stack([np.ones(len(values)), terms[:, 0]]), cases / cases.sum()
        slopes = np.linalg.pinv((line.T * share) @ line) @ (line.T * share) @ terms[:, 1:]
        curved = terms[:, 1:] - line @ slopes
        return np.where(np.isnan(values)[:, None], np.nan, curved @ whitening(curved, share))

    def _regressors_of(self, cases: Indices) -> Floats:
        """Without the directions that are collinear in all cases, on which no gap's mean depends."""
        x, stratum, weight = self._x[cases], self._stratum[cases], self._weight[cases]
        if self._is_flexible and self._complete(cases).any():
            x = natural_splines(x, self._complete(cases))
        centred = x - stratum_means(x, stratum, weight, int(stratum.max()) + 1)[stratum]
        return np.asarray(x @ whitening(centred, quotients(weight, weight.sum())))

    def _with_filled(self, table: CellTable, filled: Sequence[Numeric]) -> Floats:
        """The responses at each cell of a table in which some numbers have been filled."""
        assert table.baseline is not None
        y = self._y[table.baseline.stages[0].part]
        for number in filled:
            positions, response = table.points.positions[number], self._responses.index(number)
            values = Ratios(positions.numerators, positions.scale).floats()
            y[:, response] = (values - self._mean[response]) / self._unit[response]
        return y

    def _conditional(self, model: NormalModel, x: Floats, case: Indices, y: Floats, response: int) -> _Filled:
        """mean + S u, for cells of these cases. Its slope is (I - S K) times that of the mean and of S u."""
        stratum, reference, covariance = self._stratum[case], self._reference[case], model.covariance
        towards = np.zeros((1, len(covariance), len(covariance)))
        if self._dropouts is not None:
            towards = towards_reference(self._dropouts, self._responses, ~np.isnan(self._y[case]))
            towards = towards * self._unit / self._unit[:, None]  # Each visit is in standard scores of its own.
        difference = model.intercepts[reference] - model.intercepts[stratum]
        means = model.means(stratum, x) + (towards @ difference[..., None])[..., 0]
        patterns = Patterns(~np.isnan(y))
        precisions = patterns.precisions(covariance)
        scores = patterns.times(y - means, precisions)
        pull = (np.eye(len(covariance)) - covariance @ precisions)[patterns.of_row, response]

        def influence(slope: Floats) -> Floats:
            by_mean, strata = pull * slope[:, None], len(model.intercepts)
            by_reference = (by_mean[:, None, :] @ towards)[:, 0]
            by_intercept = stratum_sums(by_mean - by_reference, stratum, strata) + stratum_sums(
                by_reference, reference, strata
            )
            return model.influence(by_intercept, x.T @ by_mean, by_mean.T @ scores)

        is_known = model.is_known[stratum, response] & (reference != NO_GROUP) & model.is_known[reference].all(axis=1)
        is_known |= model.is_known[stratum, response] & (reference == stratum)
        mean = np.where(is_known, means[:, response] + scores @ covariance[response], np.nan)
        return _Filled(mean, np.sqrt(np.maximum(pull @ covariance[response], 0)), influence)

    def _impute(
        self, table: CellTable, y: Floats, number: Numeric, models: list[NormalModel], is_measured: bool, is_last: bool
    ) -> tuple[CellTable, Imputation]:
        """The table on a finer line of the number, and the pieces of its gaps."""
        assert table.baseline is not None
        response, case = self._responses.index(number), table.baseline.stages[0].part
        mean, deviation, pool = np.full(len(y), np.nan), np.zeros(len(y)), np.zeros(len(y), dtype=np.int64)
        residual, donor_pool, parts = np.full(len(self._y), np.nan), np.zeros(len(self._y), dtype=np.int64), []
        for model, cases, x in zip(models, self._groups, self._regressors, strict=False):
            cells = np.flatnonzero(np.isnan(y[:, response]) & np.isin(case, cases) & (table.baseline.fit > 0))
            precision = model.own_precisions(response) * (self._weight[cases] > 0)
            donors, is_donor = cases[precision > 0], precision > 0
            if not len(cells) or not len(donors):
                continue
            x_of_gaps = x[np.searchsorted(cases, case[cells])]
            filled = self._conditional(model, x_of_gaps, case[cells], y[cells], response)
            mean[cells], deviation[cells] = filled.mean, filled.deviation
            residual[donors] = model.scores[is_donor, response] / np.sqrt(precision[is_donor])
            fitted = self._y[donors, response] - residual[donors] / np.sqrt(precision[is_donor])
            of_donors, of_gaps = np.column_stack([fitted, x[is_donor]]), np.column_stack([filled.mean, x_of_gaps])
            slopes = _spread_slopes(of_donors, residual[donors], self._weight[donors])
            numbers = self._pools(donors, of_donors @ slopes, case[cells], of_gaps @ slopes)
            numbers += max(pool.max(), donor_pool.max()) + 1
            pool[cells], donor_pool[donors] = np.split(numbers, [len(cells)])
            parts.append((cells, cases, filled.influence, self._leverage(model, cases, x, is_donor, response)))

        line = table.line(number)
        factor = int(_KEYS_A_DEVIATION / (self._unit[response] * line.scale)) + 1
        line = line.finer(factor, _ROOM)
        unit = self._unit[response] * line.scale if len(parts) else 1.0
        gaps = np.flatnonzero(~np.isnan(mean))
        centres, spreads = self._mean[response] * line.scale + unit * mean[gaps], unit * deviation[gaps]
        pools = Residuals(donor_pool, residual, self._donors.weight, self._weight)
        room = MAX_POOL_CELLS if is_last else MAX_POOL_CELLS // MIN_PIECES**2
        pieces, keys, offsets = pools.pieces(gaps, pool[gaps], centres, spreads, line, is_measured, room)

        def influence(slope: Floats, weight: Floats) -> Floats:
            of_cases, by_residual = pools.influence(pieces, offsets, slope, pool, is_measured)
            for cells, cases, through_model, leverage in parts:
                of_cases[cases] += through_model(quotients(by_residual, deviation)[cells]) / (1 - leverage)
            return float_sums(of_cases * self._donors.share, self._donors.report, len(weight))

        imputation = Imputation(pieces.cell, (keys, keys), pieces.totals(pools.mass), influence, exact=False)
        return table.on_line(number, line), imputation

    def _pools(self, donors: Indices, fitted: Floats, gaps: Indices, means: Floats) -> Indices:
        """Of the gaps and then the donors: by their labels and, for a flexible fit, their class of fitted spread.

        The widest class is halved where it has donors enough, as a tail comes mostly from there.
        """
        stratum, classes = self._stratum[np.append(gaps, donors)], np.zeros(len(gaps) + len(donors), dtype=np.int64)
        size = self._cases[donors].sum() / len(distinct(self._stratum[donors])[0])
        count = int(min(size ** (1 / 3), size / _DONORS_A_CLASS)) if self._is_flexible else 1
        for own in distinct(self._stratum[donors])[0] if count > 1 else ():
            alike = self._stratum[donors] == own
            levels = np.arange(1, count) / count
            levels = np.append(levels, 1 - 0.5 / count) if size >= 2 * count * _DONORS_A_CLASS else levels
            cuts = distinct(weighted_quantiles(fitted[alike].round(9), self._cases[donors][alike], levels))[0]
            values = np.append(means, fitted)[stratum == own].round(9)
            classes[stratum == own] = np.searchsorted(cuts[cuts < fitted[alike].round(9).max()], values)
        return row_numbers([stratum, classes], len(stratum))

    def _leverage(self, model: NormalModel, cases: Indices, x: Floats, is_donor: Mask, response: int) -> Floats:
        """Of one case in the regression of the response on all else. Dividing by 1 less this is like a jackknife."""
        stratum, weight = self._stratum[cases], self._weight[cases] * is_donor
        others = np.delete(model.means(stratum, x) + model.scores @ model.covariance, response, axis=1)
        z = np.hstack([x, others])
        centred = z - stratum_means(z, stratum, weight, len(model.intercepts))[stratum]
        squares = ((centred @ whitening(centred, weight)) ** 2).sum(axis=1)
        return np.asarray(np.minimum(quotients(weight, self._cases[cases]) * squares, _MOST_LEVERAGE))


def _spread_slopes(predictors: Floats, residual: Floats, weight: Floats) -> Floats:
    """Of the regression of the residuals' sizes on some predictors (Glejser 1969), which may be collinear."""
    centred = predictors - np.average(predictors, axis=0, weights=weight)
    root = np.sqrt(weight)
    return np.asarray(np.linalg.lstsq(centred * root[:, None], np.abs(residual) * root, rcond=1e-8)[0])


def _strata(table: CellTable, dropouts: Dropouts | None) -> tuple[Indices, Indices]:
    """Each cell's combination of labels, and the same in the reference arm; `NO_GROUP` if no case has that."""
    labels = {axis: codes for axis, codes in table.points.codes.items() if not isinstance(axis, Numeric)}
    reference: dict[object, int] = dict(dropouts.reference) if dropouts else {}
    columns = (
        np.append(own, np.full_like(own, reference[axis]) if axis in reference else own) for axis, own in labels.items()
    )
    own, moved = np.split(row_numbers(columns, 2 * table.points.size), 2)
    present, stratum = distinct(own)
    return stratum, np.where(np.isin(moved, present), np.searchsorted(present, moved), NO_GROUP)

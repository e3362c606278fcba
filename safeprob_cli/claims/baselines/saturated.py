"""The saturated fit of labels: their maximum-likelihood distribution under missing at random (Rubin 1976)."""

from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

import numpy as np

from safeprob_cli.claims.baselines.baseline import SETTLED, Baseline, FittedShares, Stage
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.credal.reference import Reference
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import float_sums, marks
from safeprob_cli.numerics.optimise.normal_equations import matrix_of
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios, integers, quotients, sums, total


def fit_labels(table: CellTable) -> Baseline:
    """For a table whose reports differ in the labels that they leave possible."""
    cell_report = table.cell_report
    outcome = row_numbers(table.points.codes.values(), table.points.size)
    outcomes = int(outcome.max()) + 1
    is_settled = (table.sizes == 1)[cell_report]
    complete = sums(table.weight[cell_report[is_settled]], outcome[is_settled], outcomes)
    seen = (complete > 0)[outcome]
    if np.bincount(outcome[~is_settled]).max(initial=0) <= 1:
        # No two gaps share an outcome, so each is filled in proportion to the complete cases that fit it.
        has_no_donor = ~table.reports_with(seen)[cell_report]
        baseline = baseline_from(table, outcome, Reference(complete), seen).freed(has_no_donor)
        return replace(baseline, open_group=np.where(has_no_donor, cell_report, SETTLED))

    from safeprob_cli.numerics.optimise.likelihood import determines, maximum_likelihood

    found = maximum_likelihood(outcome, cell_report, list(map(Fraction, table.weight.tolist())), outcomes)
    fit = Reference(integers(found.weights), found.exact, found.unique, partial(determines, found))
    return baseline_from(table, outcome, fit, seen)


def baseline_from(table: CellTable, outcome: Indices, fit: Reference, seen: Mask) -> Baseline:
    """A fit over outcomes, laid over the cells. Each cell is a part of the first stage."""
    report, outcomes, is_settled = table.cell_report, len(fit.weights), table.sizes == 1

    @cache
    def chances() -> Floats:
        return Ratios(fit.weights, max(total(fit.weights), 1)).floats()[outcome]

    @cache
    def shares() -> FittedShares:
        matrix = matrix_of(report, outcome, quotients(chances(), float_sums(chances(), report)[report]), outcomes)
        return FittedShares(matrix.dot, matrix.T.dot, is_settled.astype(np.float64))

    def influence(slope: Floats, weight: Floats) -> Floats:
        return shares().influence(float_sums(slope, outcome, outcomes), weight)

    def determines(gain: Floats) -> bool:
        """All likeliest fits give each report the same probability, so a cell's mass is linear in its outcome's."""
        observed = Ratios(table.weight, total(table.weight)).floats()
        leverage = quotients(observed, float_sums(chances(), report))[report]
        return fit.determines(float_sums(gain * leverage, outcome, outcomes))

    return Baseline(
        fit=fit.weights[outcome],
        seen=seen,
        stratum=outcome,
        open_group=np.full(len(outcome), SETTLED),
        informs=is_settled,
        stages=(Stage(np.arange(len(outcome)), influence, len(outcome)),),
        exact=fit.exact,
        determines=None if fit.unique else determines,
    )


def lay_over(fitted: CellTable, table: CellTable) -> Baseline:
    """The fit of one table, on another of the same rows.

    The other may tell more rows apart. It has the same axes first, and the fit is summed over those that it lacks.
    """
    baseline, coarse, fine = fit_labels(fitted), fitted.patterns, table.patterns
    assert coarse is not None and fine is not None
    of_report = coarse.of_row[fine.row]
    length = (fitted.sizes[of_report] // table.sizes)[table.cell_report]
    place = np.arange(table.points.size) - np.flatnonzero(table.starts_report)[table.cell_report]
    first = np.flatnonzero(fitted.starts_report)[of_report][table.cell_report] + place * length

    # A run is the cells of the fitted table that one cell of the other stands for.
    run = np.cumsum(marks(first, fitted.points.size)) - 1
    runs, cell_run = int(run[-1]) + 1, run[first]
    run_fit = sums(baseline.fit, run, runs)
    run_size = np.bincount(run)[run]
    share = np.where(run_fit[run] > 0, Ratios(baseline.fit, np.maximum(run_fit[run], 1)).floats(), 1 / run_size)
    (stage,), determines = baseline.stages, baseline.determines

    def influence(slope: Floats, weight: Floats) -> Floats:
        by_run = float_sums(slope, cell_run, runs)
        return stage.influence(by_run[run] * share, float_sums(weight, of_report))[of_report]

    def determines_by_run(gain: Floats) -> bool:
        assert determines is not None
        weight = Ratios(table.weight, fitted.weight[of_report]).floats()[table.cell_report]
        return determines(float_sums(gain * weight, cell_run, runs)[run])

    has_one_cell = (table.sizes == 1)[table.cell_report]
    is_open = (baseline.open_group[first] != SETTLED) & ~has_one_cell
    return replace(
        baseline,
        fit=np.where(has_one_cell, 1, run_fit[cell_run]),
        seen=has_one_cell | (sums(baseline.seen, run, runs) > 0)[cell_run],
        stratum=row_numbers((table.points.codes[axis] for axis in coarse.axes if axis in fine.axes), len(first)),
        open_group=np.where(is_open, table.cell_report, SETTLED),
        informs=table.sizes == 1,
        stages=(Stage(np.arange(len(first)), influence, len(first)),),
        determines=determines and determines_by_run,
    )

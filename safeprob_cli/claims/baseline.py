"""What missing at random would fill in for the labels of a data file's gaps (Rubin 1976; Turnbull 1976)."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from safeprob_cli.claims.cell_table import Baseline, CellTable
from safeprob_cli.credal.reference import Reference
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import float_sums, marks, starts_run
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, integers, sums, total


def fit_labels(table: CellTable) -> Baseline:
    """The maximum-likelihood fit over the labels of a projection. Measured numbers play no part in it."""
    patterns, cell_report = table.patterns, table.cell_report
    assert patterns is not None
    outcome = row_numbers(table.points.codes.values(), table.points.size)
    outcomes = int(outcome.max()) + 1
    is_settled = (table.sizes == 1)[cell_report]
    complete = sums(table.weight[cell_report[is_settled]], outcome[is_settled], outcomes)
    seen = (complete > 0)[outcome]

    # Patterns that differ only in a number are one report to the fit, and follow one another.
    label_report = row_numbers((column.choice for column in patterns.axes.values()), patterns.size)
    listed = starts_run(label_report)[cell_report]
    if np.bincount(outcome[listed & ~is_settled]).max(initial=0) <= 1:
        # No two gaps share an outcome, so each is filled in proportion to the complete cases that fit it.
        arbitrary = ~table.reports_with(seen)[cell_report]
        return Baseline(np.where(arbitrary, 1, complete[outcome]), seen, outcome, arbitrary)

    from safeprob_cli.numerics.optimise.likelihood import determines, maximum_likelihood

    counts = sums(table.weight, label_report, int(label_report[-1]) + 1).tolist()
    report = label_report[cell_report[listed]]
    found = maximum_likelihood(outcome[listed], report, list(map(Fraction, counts)), outcomes)
    fit = Reference(integers(found.weights), found.exact, found.unique, partial(determines, found))
    return baseline_from(table, outcome, fit, seen)


def baseline_from(table: CellTable, outcome: Indices, fit: Reference, seen: Mask) -> Baseline:
    """A fit over outcomes, laid over the cells."""
    arbitrary = np.zeros(len(outcome), dtype=np.bool_)
    baseline = Baseline(fit.weights[outcome], seen, outcome, arbitrary, fit.exact)
    if fit.unique:
        return baseline
    leverage = _leverage(table, outcome, fit.weights)
    return baseline._replace(leverage=leverage, determines=_over_all_outcomes(fit))


def _leverage(table: CellTable, outcome: Indices, weights: Exact) -> Floats:
    """All likeliest fits give each report the same probability, so a cell's mass is linear in its outcome's."""
    fitted = float_sums(Ratios(weights, total(weights)).floats()[outcome], table.cell_report)
    observed = Ratios(table.weight, total(table.weight)).floats()
    return np.divide(observed, fitted, out=np.zeros(len(fitted)), where=fitted > 0)[table.cell_report]


def _over_all_outcomes(fit: Reference) -> Callable[[Floats], bool]:
    """`fit.determines`, for a function that may stop at the last outcome which has a cell."""

    def determines(function: Floats) -> bool:
        return fit.determines(np.pad(function, (0, len(fit.weights) - len(function))))

    return determines


def unseen_outcomes(table: CellTable) -> Indices:
    """A cell for each choice of labels that the data leave possible, and that no case showed on its own."""
    assert table.baseline is not None
    outcome, possible = table.baseline.outcome, (table.weight > 0)[table.cell_report]
    size = int(outcome.max()) + 1
    unseen = marks(outcome[possible], size) & ~marks(outcome[table.baseline.seen], size)
    cell = np.zeros(size, dtype=np.int64)
    cell[outcome] = np.arange(len(outcome))
    return cell[unseen]

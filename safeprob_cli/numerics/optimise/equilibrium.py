"""The game between an update and an unknown selector over a known marginal (van Ommen et al. 2016).

A cell is a possible pair of outcome and report. Cells are sorted by report and then by outcome, and every
outcome and report has one. The task is the whole outcome.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_COMPARED_OVERLAPS, MAX_FULL_PRECISION_CELLS, MAX_GAP
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.optimise.normal_equations import entries_of, matrix_of
from safeprob_cli.numerics.ratios import Floats, Indices, Mask


class Equilibrium(NamedTuple):
    """Both sides' strategies, with the certificate that neither can do much better."""

    joint: Floats
    """The worst member of the credal set, by cell."""
    predictions: Floats
    """By cell. They sum to 1 in every report, whether or not `joint` sends it."""
    value: float
    """The worst expected loss of the predictions."""
    gap: float
    """`value` less the least loss that any update achieves against `joint`."""


def target_error(cells: int, p: Floats) -> float:
    """Predictions can be off by the root of the error, so small problems are solved to the last digits.

    A skewed marginal leaves directions so flat that rounding errors take the last three of those.
    """
    if cells > MAX_FULL_PRECISION_CELLS:
        return MAX_GAP / 10
    return 1e-14 if p.min() > 1e-4 else 1e-11


def outermost(cell_outcome: Indices, cell_report: Indices) -> tuple[Mask, Indices]:
    """The cells of the reports that lie strictly inside no other, and those reports renumbered.

    The worst selector can do without the rest, as the larger report tells less. Where comparing the
    reports would cost more than it saves, all are kept.
    """
    sizes = np.bincount(cell_report)
    outer = np.ones(len(sizes), dtype=bool)
    if (np.bincount(cell_outcome) ** 2).sum() <= MAX_COMPARED_OVERLAPS:
        matrix = matrix_of(cell_outcome, cell_report)
        first, second, shared = entries_of(matrix.T @ matrix)
        outer[first[(shared == sizes[first]) & (shared < sizes[second])]] = False
    kept = outer[cell_report]
    return kept, (np.cumsum(outer) - 1)[cell_report[kept]]


def shares(groups: Indices, values: Floats) -> Floats:
    """Each value over the sum of its group, or 0 if that is 0."""
    totals = float_sums(values, groups)
    return values / np.where(totals > 0, totals, 1)[groups]


def certified(
    cell_outcome: Indices,
    cell_report: Indices,
    p: Floats,
    selector: Floats,
    predictions: Floats,
    loss: Callable[[Floats], Floats],
) -> Equilibrium:
    """Judge a selector and predictions, each up to scale, by a proper loss from predictions to cells.

    Raises UndecidedError if the duality gap is above `MAX_GAP`.
    """
    joint = p[cell_outcome] * shares(cell_outcome, selector)
    predictions = shares(cell_report, predictions)
    worst = np.zeros(len(p))
    np.maximum.at(worst, cell_outcome, loss(predictions))
    value = float((p * worst).sum())
    with np.errstate(divide="ignore"):
        least = np.where(joint > 0, loss(shares(cell_report, joint)), 0)
    gap = value - float((joint * least).sum())
    if not gap <= MAX_GAP:
        raise UndecidedError(f"the optimiser stopped at a duality gap of {gap:.2g}, above {MAX_GAP:g}")
    return Equilibrium(joint, predictions, value, max(gap, 0.0))

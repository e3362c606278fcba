"""The game between an update and an unknown selector over a known marginal (van Ommen et al. 2016).

A cell is a possible pair of outcome and report. Cells are sorted by report and then by outcome, and every
outcome and report has one. The task is the whole outcome.
"""

from typing import NamedTuple

import numpy as np

from safeprob_cli.limits.numerics import MAX_COMPARED_OVERLAPS, MAX_FULL_PRECISION_CELLS, MAX_GAP
from safeprob_cli.numerics.optimise.normal_equations import entries_of, matrix_of
from safeprob_cli.numerics.ratios import Floats, Indices, Mask


class Candidate(NamedTuple):
    """A strategy for each side, by cell and up to scale. It is for the caller to certify them."""

    selector: Floats
    """How likely each outcome is to send each of its reports, under the worst member."""
    predictions: Floats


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

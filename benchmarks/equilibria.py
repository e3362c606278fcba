"""A certificate in floats for the classic game, which judges safeprob's solvers and their rivals alike."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_GAP
from safeprob_cli.numerics.indexing import float_shares, float_sums
from safeprob_cli.numerics.optimise.brier import brier_candidates
from safeprob_cli.numerics.optimise.mixture import log_candidates
from safeprob_cli.numerics.ratios import Floats, Indices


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
    joint = p[cell_outcome] * float_shares(cell_outcome, selector)
    predictions = float_shares(cell_report, predictions)
    worst = np.zeros(len(p))
    np.maximum.at(worst, cell_outcome, loss(predictions))
    value = float((p * worst).sum())
    with np.errstate(divide="ignore"):
        least = np.where(joint > 0, loss(float_shares(cell_report, joint)), 0)
    gap = value - float((joint * least).sum())
    if not gap <= MAX_GAP:
        raise UndecidedError(f"the optimiser stopped at a duality gap of {gap:.2g}, above {MAX_GAP:g}")
    return Equilibrium(joint, predictions, value, max(gap, 0.0))


def brier_loss(cell_report: Indices, q: Floats) -> Floats:
    """The loss at each cell, of predictions q by cell."""
    return 1 - 2 * q + float_sums(q * q, cell_report)[cell_report]


def log_equilibrium(cell_outcome: Indices, cell_report: Indices, p: Floats) -> Equilibrium:
    (found,) = log_candidates(cell_outcome, cell_report, p)
    return certified(cell_outcome, cell_report, p, *found, lambda said: -np.log(said))


def brier_equilibrium(cell_outcome: Indices, cell_report: Indices, p: Floats) -> Equilibrium:
    for found in brier_candidates(cell_outcome, cell_report, p):
        with suppress(UndecidedError):
            return certified(cell_outcome, cell_report, p, *found, partial(brier_loss, cell_report))
    raise UndecidedError("no candidate is within the duality gap")

"""The Brier game without a factorisation, for many reports that overlap widely.

It maximises the mean of z subject to f = max over q of (q z - |q|^2 / 2) <= 0 in every report, whose
multiplier is the report's probability. The method is an augmented Lagrangian, minimised by semismooth
Newton steps with conjugate gradients (Zhao, Sun and Toh 2010). It can stall on a very skewed marginal.
"""

from typing import NamedTuple

import numpy as np

from safeprob_cli.limits.numerics import MAX_GAP, MAX_MULTIPLIER_STEPS
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.optimise.normal_equations import conjugate_gradients
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Floats, Indices

_FIRST_PENALTY, _LAST_PENALTY = 10.0, 1000.0


class _LagrangianTrial(NamedTuple):
    """What follows from a z, at the present multipliers and penalty."""

    q: Floats
    """The predictions, by cell."""
    mass: Floats
    """The reports' probabilities, which are the next multipliers."""
    joint: Floats
    shortfall: Floats
    """The marginal less the joint's, which is the direction of steepest gain for z."""


def project(cell_report: Indices, z: Floats) -> Floats:
    """Each report's nearest distribution to z (Michelot 1986), which is the q that attains f."""
    reports, values = cell_report, z
    while True:
        shift = (1 - float_sums(values, reports)) / np.bincount(reports)
        inside = np.flatnonzero(~(values + shift[reports] <= 0))
        if len(inside) == len(values):
            return np.maximum(z + shift[cell_report], 0)
        reports, values = reports[inside], values[inside]


def by_multipliers(outcome: Indices, report: Indices, p: Floats) -> tuple[Floats, Floats]:
    """A candidate for the worst joint, by cell, and for z, by outcome."""
    even = (p / np.bincount(outcome))[outcome]
    mass = scale = float_sums(even, report)
    q = even / mass[report]
    z = float_sums(even * (q - float_sums(q * q, report)[report] / 2), outcome) / p
    penalty = _FIRST_PENALTY

    def trial(z: Floats) -> _LagrangianTrial:
        at_cells = z[outcome]
        q = project(report, at_cells)
        moved = np.maximum(mass + penalty * scale * float_sums(q * (at_cells - q / 2), report), 0)
        joint = moved[report] * q
        return _LagrangianTrial(q, moved, joint, p - float_sums(joint, outcome))

    here = trial(z)
    for steps in range(MAX_MULTIPLIER_STEPS):
        announce(f"Brier loss, Newton step {steps}")
        shortfall, change = np.abs(here.shortfall).sum(), np.abs(here.mass - mass).sum()
        if shortfall <= MAX_GAP / 3 and change / penalty <= MAX_GAP / 100:
            break
        if shortfall < change / 3:
            mass, penalty = here.mass, min(2 * penalty, _LAST_PENALTY)
            here = trial(z)
        step = _newton_step(outcome, report, p, here, penalty * scale)
        # Shorten the step by the secant rule, until it no longer overshoots the greatest value by much.
        slope = (here.shortfall * step).sum()
        for _ in range(30):
            here = trial(z + step)
            ending = (here.shortfall * step).sum()
            if ending >= -slope / 2:
                break
            cut = max(0.1, slope / (slope - ending))
            step, slope = cut * step, cut * slope
        z = z + step
    left_out = float_sums(here.joint, outcome) == 0
    return np.where(left_out[outcome], even, here.joint), z


def _newton_step(outcome: Indices, report: Indices, p: Floats, here: _LagrangianTrial, penalties: Floats) -> Floats:
    """On its support, a report adds mass (I - 1 1' / size) + penalty q q' to the Hessian."""
    from scipy.sparse import csc_array, csr_array

    used = np.flatnonzero(here.joint)
    outcome, report = outcome[used], report[used]
    sizes = np.bincount(report, minlength=len(penalties))
    up, down = here.q[used] * np.sqrt(penalties)[report], np.sqrt(here.mass[report] / sizes[report])
    pattern = np.tile(outcome, 2), np.append(0, np.cumsum(np.tile(sizes, 2)))
    right = csr_array((np.append(up, down), *pattern), shape=(2 * len(sizes), len(p)))
    left = csc_array((np.append(up, -down), *pattern), shape=right.shape[::-1])
    # An outcome that no report predicts has no curvature, so the step is damped in step with the error.
    error = np.abs(here.shortfall)
    damping = 3 * min(1, error.sum()) * p + 5 * np.maximum(here.shortfall, 0)
    plain = float_sums(here.mass[report], outcome, len(p)) + damping
    diagonal = plain + float_sums(up * up - down * down, outcome, len(p))

    def hessian(x: Floats) -> Floats:
        return np.asarray(plain * x + left @ (right @ x))

    # A rough step will do while the error is large: the inexact Newton method.
    return conjugate_gradients(hessian, diagonal, here.shortfall, error.max() / 30, steps=300)[0]

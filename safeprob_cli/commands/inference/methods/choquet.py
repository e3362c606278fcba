"""The action of least upper expected loss under a binomial contour (Martin, arXiv:2112.13247).

The upper expectation is Choquet's: the integral, over heights from 0 to 1, of the worst loss where the contour exceeds
that height. That loss is at one of the level set's two ends. The midpoint rule runs over the square root of the
height, which removes the weighted loss's pole at 0.
"""

import bisect
import math

import numpy as np
from scipy.special import expit

from safeprob_cli.commands.inference.methods.contours import upper_ends
from safeprob_cli.commands.inference.result import Action
from safeprob_cli.model.inference import EstimationLoss, Kind
from safeprob_cli.numerics.ratios import Floats, Indices

_FINE_CELLS = 2**14
"""Of the integral, for an action that is shown. It is then good to about five decimals."""
_COARSE_CELLS = 2**10
"""For the actions behind the chance of an overrun, whose verdict a theorem settles."""
_STEPS = 2**60
"""Between the actions 0 and 1."""
_REFINEMENTS = 4
_PIECES = 64
"""Into which a refinement cuts a cell."""
_REFINED_SWITCHES = 8


def best_action(kind: Kind, n: int, y: int, loss: EstimationLoss, cells: int = _FINE_CELLS) -> Action:
    """The action after `y` successes in `n` trials, with its upper expected loss.

    Where the loss is flat, the action hangs on the heights at which the worse end switches, so those are refined.
    """
    edges = np.linspace(0, 1, cells + 1)
    level_sets = _level_sets(kind, n, y, _heights(edges))
    if loss is EstimationLoss.WEIGHTED_SQUARED and min(y, n - y) <= 1:
        return _forced_action(n, y, level_sets, _widths(edges))
    action, switches = _least_expected_loss(loss, level_sets, _widths(edges))
    for _ in range(_REFINEMENTS):
        near_switches = np.add.outer(switches[:_REFINED_SWITCHES], [-1, 0, 1, 2])
        cut_cells = np.unique(near_switches.clip(0, len(edges) - 2))
        finer_edges = np.union1d(edges, np.linspace(edges[cut_cells], edges[cut_cells + 1], _PIECES + 1))
        parents = np.searchsorted(edges, finer_edges[:-1], side="right") - 1
        is_new = np.isin(parents, cut_cells)
        edges, level_sets = finer_edges, level_sets[:, parents]
        level_sets[:, is_new] = _level_sets(kind, n, y, _heights(edges)[is_new])
        action, switches = _least_expected_loss(loss, level_sets, _widths(edges))
    return action


def action_for_each_count(kind: Kind, n: int, loss: EstimationLoss) -> list[Action]:
    """For 0 to `n` successes. The second half is the mirror image of the first."""
    actions = [best_action(kind, n, y, loss, _COARSE_CELLS) for y in range(n // 2 + 1)]
    for y in range(n // 2 + 1, n + 1):
        value, expected_loss = actions[n - y]
        actions.append(Action(None if value is None else 1 - value, expected_loss))
    return actions


def _heights(edges: Floats) -> Floats:
    """The height at the middle of each cell, whose `edges` are square roots of heights."""
    return ((edges[:-1] + edges[1:]) / 2) ** 2


def _widths(edges: Floats) -> Floats:
    return np.diff(edges**2)


def _level_sets(kind: Kind, n: int, y: int, heights: Floats) -> Floats:
    """Two rows: the least and the greatest log-odds at which the contour exceeds each height."""
    upper = upper_ends(kind, n, np.full(len(heights), y), heights)
    lower = -upper_ends(kind, n, np.full(len(heights), n - y), heights)
    return np.array([lower, upper])


def _forced_action(n: int, y: int, level_sets: Floats, widths: Floats) -> Action:
    """The action under the weighted loss after a count at or next to 0 or n.

    With one success or none, 1 / θ has an infinite integral. Only the action 0 cancels it, and that loses the odds.
    """
    lower, upper = level_sets
    if y <= 1 and n - y <= 1:
        return Action(None, math.inf)
    if y <= 1:
        return Action(0.0, float(widths @ np.exp(upper)))
    return Action(1.0, float(widths @ np.exp(-lower)))


def _least_expected_loss(loss: EstimationLoss, level_sets: Floats, widths: Floats) -> tuple[Action, Indices]:
    """The best action, and the cells after which the other end of the level set is the worse for it."""
    ends = expit(level_sets)
    power = 1 if loss is EstimationLoss.ABSOLUTE else 2
    weights = 1 / (ends * expit(-level_sets)) if loss is EstimationLoss.WEIGHTED_SQUARED else np.ones_like(ends)
    # Both ends lose the same at one action between them. Above it the lower end is the worse.
    balance = np.average(ends, axis=0, weights=weights ** (1 / power))

    def slope(action: float) -> float:
        from_lower, from_upper = weights * abs(action - ends) ** (power - 1)
        return float((widths * np.where(action > balance, from_lower, -from_upper)).sum())

    # The loss is convex, but can be too flat to compare its values, so the sign of its slope is bisected.
    step = bisect.bisect_left(range(1, _STEPS), 0.0, key=lambda step: slope(step / _STEPS))
    low, high = step / _STEPS, (step + 1) / _STEPS
    worst_losses = (weights * abs(low - ends) ** power).max(axis=0)
    switches = np.flatnonzero(np.diff(low > balance) | np.diff(high > balance))
    return Action(low, float((widths * worst_losses).sum())), switches

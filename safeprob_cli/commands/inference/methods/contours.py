"""The two binomial methods that give a possibility contour in place of a posterior.

Clopper-Pearson's contour is twice the smaller tail, whose level sets are its intervals.
"""

import math
from fractions import Fraction

import numpy as np
from scipy.special import expit

from safeprob_cli.commands.inference.methods import likelihood_ratio
from safeprob_cli.commands.inference.methods.posterior import quantiles
from safeprob_cli.commands.inference.methods.results import Action
from safeprob_cli.commands.inference.methods.search import convex_minimum
from safeprob_cli.commands.inference.methods.tails import at_most, log_odds
from safeprob_cli.model.inference import Hypothesis, Kind, Loss
from safeprob_cli.numerics.ratios import Floats, Indices

CHOQUET_LEVELS = 2**14
_REFINEMENTS, _PIECES, _SWITCHES = 4, 64, 8


def upper_ends(kind: Kind, n: int, y: Indices, alpha: Floats | float) -> Floats:
    if kind is Kind.POSSIBILITY:
        return likelihood_ratio.upper_ends(n, y, alpha)
    return -quantiles(((Fraction(0), Fraction(1)),), n, n - y, alpha / 2)


def plausibility(kind: Kind, n: int, y: Indices, low: Floats | float, high: Floats | float) -> Floats:
    """The contour's maximum over a closed range of log-odds, which may be one point."""
    return np.minimum(_upper_side(kind, n, y, low, high), _upper_side(kind, n, n - y, -high, -low))


def _upper_side(
    kind: Kind, n: int, y: Indices, low: Floats | float, high: Floats | float, *, open_low: bool = False
) -> Floats:
    if kind is Kind.POSSIBILITY:
        return likelihood_ratio.greatest(n, y, low, high, open_low=open_low)
    return np.minimum(1, 2 * at_most(n, y, low))


def doubts(kind: Kind, n: int, hypothesis: Hypothesis) -> Floats:
    """For each count, the contour's supremum over the parameters at which the hypothesis is false."""
    y = np.arange(n + 1)
    low, high = log_odds(hypothesis.low), log_odds(hypothesis.high)
    if hypothesis.low > 1 or hypothesis.high < 0:
        return np.full(n + 1, float(hypothesis.inside))
    if not hypothesis.inside:
        return plausibility(kind, n, y, low, high)
    doubt = np.zeros(n + 1)
    for count, end in ((y, high), (n - y, -low)):
        if end < math.inf:
            doubt = np.maximum(doubt, _upper_side(kind, n, count, end, math.inf, open_low=True))
    return doubt


def choquet_action(kind: Kind, n: int, y: int, loss: Loss) -> Action:
    """The action of least upper expected loss (Martin, arXiv:2112.13247).

    That is the integral over alpha of the worst loss where the contour exceeds alpha, which is at one of that
    set's ends. The midpoint rule runs over sqrt(alpha), which removes the weighted loss's pole at 0.
    Where the loss is flat, the action hangs on the heights at which the worse end switches, so those are refined.
    """
    edges = np.linspace(0, 1, CHOQUET_LEVELS + 1)
    t = _level_sets(kind, n, y, _middles(edges))
    if loss is Loss.WEIGHTED_SQUARED and min(y, n - y) <= 1:
        # With one success or none, 1 / theta has an infinite integral, and only the action 0 cancels it.
        if max(y, n - y) <= 1:
            return Action(None, math.inf)
        return Action(float(y > 1), float(np.diff(edges**2) @ np.exp(-t[0] if y > 1 else t[1])))
    action, switches = _least_risk(loss, t, np.diff(edges**2))
    for _ in range(_REFINEMENTS):
        cells = np.unique(np.add.outer(switches[:_SWITCHES], [-1, 0, 1, 2]).clip(0, len(edges) - 2))
        finer = np.union1d(edges, np.linspace(edges[cells], edges[cells + 1], _PIECES + 1))
        parents = np.searchsorted(edges, finer[:-1], side="right") - 1
        edges, t, new = finer, t[:, parents], np.isin(parents, cells)
        t[:, new] = _level_sets(kind, n, y, _middles(edges)[new])
        action, switches = _least_risk(loss, t, np.diff(edges**2))
    return action


def _middles(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2


def _level_sets(kind: Kind, n: int, y: int, root: Floats) -> Floats:
    """Two rows: the least and greatest log-odds at which the contour exceeds each `root` squared."""
    upper, lower = (upper_ends(kind, n, np.full(len(root), count), root**2) for count in (y, n - y))
    return np.array([-lower, upper])


def _least_risk(loss: Loss, t: Floats, weights: Floats) -> tuple[Action, Indices]:
    """The best action, and the heights after which the other end is the worse for it."""
    ends = expit(t)
    scale = 1 / (ends * expit(-t)) if loss is Loss.WEIGHTED_SQUARED else np.ones_like(ends)
    power = 1 if loss is Loss.ABSOLUTE else 2
    # Both ends lose the same at one action between them. Above it the lower end is the worse.
    balance = np.average(ends, axis=0, weights=scale ** (1 / power))

    def slope(action: float) -> float:
        pulls = scale * abs(action - ends) ** (power - 1)
        return float((weights * np.where(action > balance, pulls[0], -pulls[1])).sum())

    low, high = convex_minimum(slope)
    risk = (weights * (abs(low - ends) ** power * scale).max(axis=0)).sum()
    return Action(low, float(risk)), np.flatnonzero(np.diff(low > balance) | np.diff(high > balance))

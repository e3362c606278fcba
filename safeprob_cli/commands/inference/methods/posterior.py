"""Posteriors for the binomial. Each is an even mixture of Beta(a + y, b + n - y) over some pairs (a, b)."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from scipy.special import expit, logit

from safeprob_cli.commands.inference.methods.coverage import CountIntervals
from safeprob_cli.commands.inference.methods.rounding import roots
from safeprob_cli.commands.inference.methods.tails import at_least, beta_below, log_odds
from safeprob_cli.commands.inference.result import Action, PivotCheck
from safeprob_cli.model.inference import EstimationLoss, Hypothesis, Kind, Method
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Floats, Indices

Priors = tuple[tuple[Fraction, Fraction], ...]
"""A shape that is still 0 after the data puts all of that part's mass at 0, or at 1."""

_ZERO, _HALF, _ONE = Fraction(0), Fraction(1, 2), Fraction(1)
_NAMED: dict[Kind, Priors] = {
    Kind.JEFFREYS: ((_HALF, _HALF),),
    Kind.LAPLACE: ((_ONE, _ONE),),
    Kind.FIDUCIAL: ((_ZERO, _ONE), (_ONE, _ZERO)),
}
_SPREADS = 40
"""A beta is log-concave in log-odds, so under exp(-38) of it lies this many standard deviations out."""
_DISCRETE = "its distribution function takes one value for each count, and so is never exactly uniform"


def priors_of(method: Method) -> Priors:
    """The parts of the mixture, for a method that has a posterior."""
    return (method.prior,) if method.prior else _NAMED[method.kind]


def mirrored(priors: Priors) -> Priors:
    """With successes and failures swapped."""
    return tuple(sorted((b, a) for a, b in priors))


def mass_below(priors: Priors, n: int, y: Indices, t: Floats | float) -> Floats:
    """The posterior's distribution function after `y` successes, at the log-odds `t`."""
    parts = [beta_below(float(a) + y, float(b) + (n - y), t) for a, b in priors]
    return np.asarray(np.mean(parts, axis=0))


def quantiles(priors: Priors, n: int, y: Indices, mass: Floats | float) -> Floats:
    """The log-odds that have `mass`, at most 1/2, below them. Each is a root of the distribution function."""

    def excess(t: Floats, y: Indices, mass: Floats) -> Floats:
        return mass_below(priors, n, y, t) - mass

    ends = np.full(len(y), -np.inf)
    has_point_mass = any(a == 0 for a, _ in priors)
    finite = y > 0 if has_point_mass else np.full(len(y), True)
    mass, y = np.broadcast_to(mass, len(y))[finite], y[finite]
    mean_a, mean_b = np.array(priors, dtype=float).mean(axis=0)
    a, b = mean_a + y, mean_b + (n - y)
    centre, variance = np.log(a / b), 1 / a + 1 / b
    reach = _SPREADS * (np.sqrt(variance) + variance)
    ends[finite] = roots(excess, centre - reach, centre + reach, y, mass)
    return ends


def intervals(priors: Priors, n: int, alpha: float) -> CountIntervals:
    """For each count, the interval that leaves out alpha / 2 of the posterior on each side."""
    y = np.arange(n + 1)
    lower = quantiles(priors, n, y, alpha / 2)
    is_symmetric = mirrored(priors) == priors
    mirrored_lower = lower if is_symmetric else quantiles(mirrored(priors), n, y, alpha / 2)
    return CountIntervals(lower, -mirrored_lower[::-1])


def doubts(priors: Priors, n: int, hypothesis: Hypothesis) -> tuple[Floats, Floats]:
    """For each count the posterior chance that the hypothesis is false, and the size of its largest term.

    The rounding error is in proportion to that term.
    """
    y = np.arange(n + 1)
    under, from_low = _split(priors, n, y, hypothesis.low)
    over, to_high = _split(mirrored(priors), n, n - y, 1 - hypothesis.high)
    if hypothesis.inside:
        return np.minimum(under + over, 1), under + over
    if 0 < hypothesis.low == hypothesis.high < 1:
        return np.zeros(n + 1), np.zeros(n + 1)
    # The mass inside the range is a difference of tails. The smaller pair loses fewer digits.
    inside = np.where(from_low < to_high, from_low - over, to_high - under)
    return np.clip(inside, 0, 1), np.minimum(from_low, to_high)


def _split(priors: Priors, n: int, y: Indices, theta: Number) -> tuple[Floats, Floats]:
    """The mass strictly below `theta`, and the rest, each to full relative precision."""
    if not 0 < theta <= 1:
        return np.full(len(y), float(theta > 1)), np.full(len(y), float(theta <= 0))
    t = log_odds(theta)
    return mass_below(priors, n, y, t), mass_below(mirrored(priors), n, n - y, -t)


def bayes_action(priors: Priors, n: int, y: int, loss: EstimationLoss) -> Action:
    """The estimate of least posterior expected loss after `y` successes, with that loss."""
    shapes = tuple((a + y, b + n - y) for a, b in priors)
    if loss is EstimationLoss.ABSOLUTE:
        t, distance = _median(priors, n, y)
        return Action(float(expit(t)), distance)
    if loss is EstimationLoss.WEIGHTED_SQUARED:
        return _weighted_mean(shapes)
    mean = sum(a / (a + b) for a, b in shapes) / len(shapes)
    mean_square = sum(a * (a + 1) / ((a + b) * (a + b + 1)) for a, b in shapes) / len(shapes)
    return Action(float(mean), float(mean_square - mean**2))


def _median(priors: Priors, n: int, y: int) -> tuple[float, float]:
    """Its log-odds, and the mean distance from it: the mean less twice the partial mean below it."""
    if 2 * y > n:
        t, distance = _median(mirrored(priors), n, n - y)
        return -t, distance
    t = float(quantiles(priors, n, np.array([y]), 0.5)[0])
    shapes = [(float(a + y), float(b + n - y)) for a, b in priors]
    return t, float(np.mean([a / (a + b) * (1 - 2 * beta_below(a + 1, b, t)) for a, b in shapes]))


def _weighted_mean(shapes: Priors) -> Action:
    """The loss of x is x^2 / theta + (1 - x)^2 / (1 - theta) - 1, so two inverse moments decide.

    Where one is infinite, only the action that cancels its term has a finite expected loss.
    """
    at_zero, at_one = _inverse_moment(shapes), _inverse_moment(mirrored(shapes))
    if at_zero is not None and at_one is not None:
        total = at_zero + at_one
        return Action(float(at_one / total), float(at_zero * at_one / total - 1))
    if at_one is not None:
        return Action(0.0, float(at_one - 1))
    if at_zero is not None:
        return Action(1.0, float(at_zero - 1))
    return Action(None, math.inf)


def _inverse_moment(shapes: Priors) -> Fraction | None:
    """The mean of 1 / theta; None where it is infinite."""
    if any(a <= 1 for a, _ in shapes):
        return None
    return sum(((a + b - 1) / (a - 1) for a, b in shapes), _ZERO) / len(shapes)


def pivot(priors: Priors, n: int, thetas: Iterable[float]) -> PivotCheck:
    """Fiducial safety (Grünwald, Safe probability, slides of 2015, Example 3), with the distances at `thetas`.

    A posterior is fiducially safe if its distribution function F, taken at the true parameter, is uniform under every
    parameter value. It then predicts rightly whatever F determines, such as whether a quantile lies above the
    parameter.
    """
    distances = tuple((theta, _kolmogorov_distance(priors, n, theta)) for theta in thetas)
    return PivotCheck(distances, Verdict.UNSAFE, _DISCRETE)


def _kolmogorov_distance(priors: Priors, n: int, theta: float) -> float:
    """The greatest gap between P(F <= u) and u. It lies just before or after a jump, at some count's value of F."""
    t = logit(theta)
    values = mass_below(priors, n, np.arange(n + 1), t)
    # F falls as the count rises, so it is at most its value at y just when the count is at least y.
    tails = at_least(n, np.arange(n + 2), t)
    after_jump, before_jump = tails[:-1], tails[1:]
    return float(max((after_jump - values).max(), (values - before_jump).max()))

"""Beta and binomial probabilities as functions of the log-odds `t`.

In log-odds an interval's end keeps its precision however near 0 or 1 it lies, and swapping successes with
failures is exact negation. So each one-sided routine serves the other side as well.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincc, expit, gammaln, xlogy

from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Floats, Indices

FAR = 100.0
"""Past these log-odds a beta's tail is exponential to within rounding."""
_NEAR_ONE = 4.0
"""Past these log-odds the parameter's float loses digits, which is worth the slower complement routine."""


def log_odds(theta: Number) -> float:
    """Infinite at 0 and 1, and beyond them."""
    if not 0 < theta < 1:
        return math.inf if theta >= 1 else -math.inf
    numerator, denominator = Fraction(theta).as_integer_ratio()
    return math.log(numerator) - math.log(denominator - numerator)


def beta_below(a: ArrayLike, b: ArrayLike, t: ArrayLike) -> Floats:
    """The distribution function of Beta(a, b). For any `t` it is 1 if a <= 0, and else 0 if b <= 0."""
    a, b, t = np.broadcast_arrays(*np.atleast_1d(a, b, t))
    mass = np.where(a <= 0, 1.0, 0.0)
    proper = (a > 0) & (b > 0)
    a, b, t = a[proper], b[proper], t[proper]
    edge = np.clip(t, -FAR, FAR)
    at_edge = betainc(a, b, expit(edge))
    near_one = edge > _NEAR_ONE
    at_edge[near_one] = betaincc(b[near_one], a[near_one], expit(-edge[near_one]))
    # Beyond the edges, the lower tail shrinks at the rate a, and the upper one at the rate b.
    below = at_edge * np.exp(a * np.minimum(t - edge, 0))
    mass[proper] = below - (1 - below) * np.expm1(-b * np.maximum(t - edge, 0))
    return np.asarray(mass)


def at_least(n: int, k: Indices | int, t: Floats | float) -> Floats:
    """The chance of `k` or more successes in `n` trials."""
    return beta_below(k, n - k + 1, t)


def at_most(n: int, k: Indices | int, t: Floats | float) -> Floats:
    """The chance of `k` or fewer successes in `n` trials."""
    return at_least(n, n - k, -t)


def within(n: int, first: int, last: int, t: Floats) -> Floats:
    """The chance of `first` to `last` successes, from the smaller tails so that little cancels."""
    up, down = at_least(n, first, t), at_most(n, last, t)
    return np.where(up < down, up - at_least(n, last + 1, t), down - at_most(n, first - 1, t))


def log_choose(n: int, k: Indices | int) -> Floats:
    return np.asarray(gammaln(n + 1) - (gammaln(k + 1) + gammaln(n - k + 1)))


def log_likelihood(n: int, k: Indices, theta: float) -> Floats:
    """Of one sequence with `k` successes."""
    return np.asarray(xlogy(k, theta) + xlogy(n - k, 1 - theta))


def best_log_likelihood(n: int, k: Indices) -> Floats:
    """At the parameter k/n. It is the same float for k and n - k."""
    return np.asarray(xlogy(k, k / n) + xlogy(n - k, (n - k) / n))

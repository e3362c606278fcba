"""Assessing one binomial method, and slow versions of its parts that are built from the definitions."""

import itertools
import math
from fractions import Fraction as F
from functools import cache

import numpy as np
from scipy import stats

from safeprob_cli.commands.inference.analysis import assess
from safeprob_cli.model.inference import Binomial, Hypothesis, Kind, Method, Study

JEFFREYS = Method("jeffreys", Kind.JEFFREYS)
LAPLACE = Method("laplace", Kind.LAPLACE)
FIDUCIAL = Method("fiducial", Kind.FIDUCIAL)
CLOPPER = Method("clopper-pearson", Kind.CLOPPER_PEARSON)
POSSIBILITY = Method("possibility", Kind.POSSIBILITY)
NAMED = [JEFFREYS, LAPLACE, FIDUCIAL, CLOPPER, POSSIBILITY]
SKEWED = Method("skewed", Kind.BETA, (F(5, 2), F(1, 3)))
POSTERIORS = {JEFFREYS: [(0.5, 0.5)], LAPLACE: [(1, 1)], FIDUCIAL: [(0, 1), (1, 0)], SKEWED: [(2.5, 1 / 3)]}
GRID = np.linspace(0, 1, 2001)


def name(method):
    return method.name


def assessed(n, method, level="0.95", y=None, **parts):
    """The other `parts` are fields of the study."""
    return assess(Study(Binomial(n), (method,), F(level), None if y is None else F(y), **parts), method)


def inside(low, high):
    return Hypothesis(True, *(end if end in (-math.inf, math.inf) else F(end) for end in (low, high)))


def outside(low, high):
    return inside(low, high)._replace(inside=False)


def pmf(n, thetas):
    return stats.binom.pmf(np.arange(n + 1)[:, None], n, thetas)


def slow_contour(method, n, thetas):
    """One row a count."""
    chances = pmf(n, thetas)
    if method is CLOPPER:
        return np.minimum(1, 2 * np.minimum(chances.cumsum(0), chances[::-1].cumsum(0)[::-1]))
    ratios = chances / pmf(n, np.arange(n + 1) / n).diagonal()[:, None]
    return np.array([(chances * (ratios <= row * (1 + 1e-12))).sum(0) for row in ratios])


@cache
def fine_grid(n):
    """With both sides of each parameter at which two counts have equal relative likelihood."""
    best = [F(k, n) ** k * F(n - k, n) ** (n - k) for k in range(n + 1)]
    odds = np.array([(best[k] / best[j]) ** (1 / (k - j)) for j, k in itertools.combinations(range(n + 1), 2)])
    return np.sort(np.concatenate([GRID, odds / (1 + odds) - 1e-10, odds / (1 + odds) + 1e-10]))


def slow_cdf(method, n, y, theta, atom_at_theta=True):
    def part(a, b):
        if a and b:
            return stats.beta.cdf(theta, a, b)
        return float(theta >= (b == 0) if atom_at_theta else theta > (b == 0))

    return np.mean([part(a + y, b + n - y) for a, b in POSTERIORS[method]])


def loss_of(loss, action, theta):
    if loss == "absolute":
        return abs(action - theta)
    return (action - theta) ** 2 / (theta * (1 - theta) if loss == "weighted-squared" else 1)

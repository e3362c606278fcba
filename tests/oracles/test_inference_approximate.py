"""Wilson's, Wald's and Agresti and Coull's intervals against SciPy, the textbook formulas and a fine grid."""

import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import stats

from safeprob_cli.commands.inference.analysis import assess
from safeprob_cli.commands.inference.result import Approach
from safeprob_cli.limits.inference import INFERENCE_LEVEL_RANGE
from safeprob_cli.model.inference import APPROXIMATE_INTERVALS, Binomial, Method, Study
from safeprob_cli.model.verdicts import Verdict
from tests.support.binomial import GRID, assessed, inside, name, outside, pmf

WILSON, WALD, AGRESTI_COULL = METHODS = [Method(kind.value, kind) for kind in APPROXIMATE_INTERVALS]


def textbook_interval(method, n, y, level):
    if method is WILSON:
        return tuple(stats.binomtest(y, n).proportion_ci(level, "wilson"))
    z = stats.norm.ppf((1 + level) / 2)
    if method is AGRESTI_COULL:
        n, y = n + z**2, y + z**2 / 2
    margin = z * math.sqrt(y / n * (1 - y / n) / n)
    return max(0, y / n - margin), min(1, y / n + margin)


def textbook_ends(method, n, level):
    return np.array([textbook_interval(method, n, y, level) for y in range(n + 1)]).T


def test_known_worst_coverage_with_30_trials():
    wilson, wald = assessed(30, WILSON).coverage, assessed(30, WALD).coverage
    assert (round(wilson.worst, 4), wilson.verdict) == (0.8371, Verdict.UNSAFE)
    assert wald[:4] == (0, 0, Approach.ABOVE, Verdict.UNSAFE)


@pytest.mark.parametrize("method", METHODS, ids=name)
@pytest.mark.parametrize(("n", "level"), [(1, 0.3), (1, 0.95), (2, 0.9), (7, 0.99), (12, 0.6), (30, 0.95)])
def test_intervals_and_their_coverage(method, n, level):
    lower, upper = textbook_ends(method, n, level)
    for y in range(n + 1):
        assert assessed(n, method, level, y).interval == pytest.approx((lower[y], upper[y]), abs=1e-12)
    thetas = np.concatenate([GRID, lower - 1e-10, upper + 1e-10]).clip(0, 1)
    worst = (pmf(n, thetas) * ((lower[:, None] <= thetas) & (thetas <= upper[:, None]))).sum(0).min()
    found = assessed(n, method, level).coverage
    assert found.worst == pytest.approx(worst, abs=1e-7)
    assert found.verdict is (Verdict.SAFE if worst >= level else Verdict.UNSAFE)


@pytest.mark.parametrize("method", METHODS, ids=name)
@pytest.mark.parametrize("side", [inside, outside])
@pytest.mark.parametrize("n", [1, 9, 40])
def test_false_confidence_of_believing_what_the_interval_shows(method, side, n):
    lower, upper = textbook_ends(method, n, 0.91)
    for low, high in itertools.combinations_with_replacement([0, 0.02, 0.3, 0.45, 0.9, 1], 2):
        thetas = np.concatenate([GRID, [low - 1e-10, low, high, high + 1e-10]]).clip(0, 1)
        within = (low <= thetas) & (thetas <= high)
        if side is inside:
            false, believes = thetas[~within], (low <= lower) & (upper <= high)
        else:
            false, believes = thetas[within], (upper < low) | (high < lower)
        chance = pmf(n, false)[believes].sum(0).max(initial=0)
        found = assessed(n, method, "0.91", 0, hypothesis=side(low, high)).hypothesis
        assert (found.belief, found.false_confidence) == (None, pytest.approx(chance, abs=1e-5))
        assert found.verdict is (Verdict.SAFE if chance <= 0.09 else Verdict.UNSAFE)


def test_an_end_within_rounding_of_the_hypothesis_is_undecided():
    end = assessed(30, WILSON, y=1).interval[0]
    assert assessed(30, WILSON, hypothesis=outside(0, end)).hypothesis.verdict is Verdict.UNDECIDED


@pytest.mark.parametrize("method", METHODS, ids=name)
@pytest.mark.parametrize("level", INFERENCE_LEVEL_RANGE)
@pytest.mark.parametrize("n", [1, 3000])
def test_curves_keep_the_worst_dip_at_the_limits(method, level, n):
    found = assess(Study(Binomial(n), (method,), level, F(n)), method, charts=True)
    assert 0 <= found.interval[0] <= found.interval[1] == 1
    assert min(value for _, value in found.curves.coverage) == pytest.approx(found.coverage.worst, abs=1e-9)

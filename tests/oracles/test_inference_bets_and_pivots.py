"""A bet on the frequency, and the distance of a posterior from a pivot, against sums over every count."""

from fractions import Fraction as F

import numpy as np
import pytest
from scipy import stats

from safeprob_cli.model.inference import Aspect, Payoff
from safeprob_cli.model.verdicts import Verdict
from tests.support.binomial import (
    CLOPPER,
    FIDUCIAL,
    JEFFREYS,
    LAPLACE,
    POSTERIORS,
    SKEWED,
    assessed,
    name,
    pmf,
    slow_cdf,
)

PIVOT = frozenset({Aspect.PIVOT})


def payoff(low, high, gain):
    return Payoff(F(low), F(high), F(gain))


@pytest.mark.parametrize("method", [JEFFREYS, LAPLACE, SKEWED], ids=name)
def test_random_bets(method):
    random, thetas = np.random.default_rng(0), np.linspace(0, 1, 5001)
    for _ in range(15):
        n = int(random.integers(1, 60))
        ranges = np.sort(random.integers(0, 21, (3, 2))).tolist()
        bet = [payoff(F(low, 20), F(high, 20), int(random.integers(-9, 10))) for low, high in ranges]
        gains = np.array([sum(int(gain) for low, high, gain in bet if low <= F(y, n) <= high) for y in range(n + 1)])
        found = assessed(n, method, bet=bet).bet
        assert found.promised == pytest.approx(gains @ stats.betabinom.pmf(range(n + 1), n, *POSTERIORS[method][0]))
        least_on_grid = (gains @ pmf(n, thetas)).min()
        assert least_on_grid - 1e-4 <= found.worst <= least_on_grid + 1e-9
        assert found.worst == pytest.approx(gains @ stats.binom.pmf(range(n + 1), n, found.at or 0), abs=1e-9)
        assert found.verdict is (Verdict.SAFE if np.ptp(gains) == 0 else Verdict.UNSAFE)


def test_the_bet_against_jeffreys_prior():
    """With many trials the frequency has the prior's own arcsine distribution."""
    rare, even = np.diff(stats.arcsine.cdf([[0, 0.05], [0.45, 0.55]]))[:, 0]
    found = assessed(10_000, JEFFREYS, bet=[payoff(0, "0.05", 10), payoff("0.45", "0.55", -90)]).bet
    assert found.promised == pytest.approx(10 * rare - 90 * even, abs=0.01)
    assert (found.worst, found.at) == pytest.approx((-90, 0.5), abs=1e-3)


def test_a_bet_that_gains_the_same_at_every_count_is_safe():
    found = assessed(3, JEFFREYS, bet=[payoff(0, "0.4", 2), payoff("0.6", 1, 2)]).bet
    assert found == (2, 2, None, Verdict.SAFE)


@pytest.mark.parametrize("method", POSTERIORS, ids=name)
@pytest.mark.parametrize("n", [1, 6, 25])
def test_distance_from_a_pivot(method, n):
    found = assessed(n, method, requested=PIVOT).pivot
    assert found.verdict is Verdict.UNSAFE
    for theta, distance in found.distances:
        values = np.array([slow_cdf(method, n, y, theta) for y in range(n + 1)])
        probes = np.concatenate([values, values - 1e-12])
        chances = stats.binom.pmf(range(n + 1), n, theta) @ (values[:, None] <= probes)
        assert distance == pytest.approx(abs(chances - probes).max(), abs=1e-9)


def test_the_fiducial_is_as_near_a_pivot_as_a_count_allows():
    """Its distribution function is the mid-p value, which halves every jump."""
    for theta, distance in assessed(400, FIDUCIAL, requested=PIVOT).pivot.distances:
        assert distance == pytest.approx(stats.binom.pmf(range(401), 400, theta).max() / 2)


def test_only_a_posterior_has_a_pivot_and_only_on_request():
    assert assessed(5, CLOPPER, requested=PIVOT).pivot is None
    assert assessed(5, FIDUCIAL).pivot is None

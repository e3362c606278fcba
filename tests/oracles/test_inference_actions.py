"""The binomial's Bayes and Choquet actions against slow minimisation and known values."""

import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from safeprob_cli.commands.inference.methods.overrun import worst_overrun
from safeprob_cli.commands.inference.result import Action
from safeprob_cli.model.inference import Aspect, EstimationLoss, Kind, Method
from safeprob_cli.model.verdicts import Verdict
from tests.support.binomial import (
    CLOPPER,
    JEFFREYS,
    LAPLACE,
    NAMED,
    POSSIBILITY,
    POSTERIORS,
    SKEWED,
    assessed,
    fine_grid,
    loss_of,
    name,
    pmf,
    slow_contour,
)


@pytest.mark.parametrize("loss", EstimationLoss)
@pytest.mark.parametrize("method", [*NAMED, SKEWED], ids=name)
def test_actions_minimise_the_expected_loss(method, loss):
    n, y = 18, 11 if method is SKEWED else 7
    thetas = np.sort(np.concatenate([fine_grid(n)[1:-1], np.linspace(0, 1, 20_000)[1:-1]]))
    if method in POSTERIORS:
        density = np.mean([stats.beta.pdf(thetas, a + y, b + n - y) for a, b in POSTERIORS[method]], axis=0)

        def risk(action):
            return integrate.trapezoid(density * loss_of(loss, action, thetas), thetas)
    else:
        contour = slow_contour(method, n, thetas)[y]
        order = np.argsort(-contour)

        def risk(action):
            return np.maximum.accumulate(loss_of(loss, action, thetas[order])) @ -np.diff(contour[order], append=0)

    best = optimize.minimize_scalar(risk, bounds=(0, 1), options={"xatol": 1e-7})
    assert assessed(n, method, y=y, loss=loss).action == pytest.approx((best.x, best.fun), abs=5e-5)


@pytest.mark.parametrize("method", NAMED, ids=name)
def test_weighted_loss_forces_an_end_or_leaves_no_action(method):
    none, every = (assessed(9, method, y=y, loss=EstimationLoss.WEIGHTED_SQUARED).action for y in (0, 9))
    assert (none.value, every.value) == (0, 1) and 0 < none.expected_loss == every.expected_loss < 1
    single = assessed(2, method, y=1, loss=EstimationLoss.WEIGHTED_SQUARED).action
    if method in (JEFFREYS, LAPLACE):
        assert single.value == 0.5
    else:
        assert single == (None, math.inf)


@pytest.mark.parametrize(("y", "known"), [(0, 0.25), (1, 0.5), (2, 0.75)])
def test_the_choquet_action_where_the_loss_is_flat(y, known):
    """The action is the median of the level sets' midpoints. With no success the contour flattens to 1/2 at 1/2."""
    assert assessed(2, POSSIBILITY, y=y, loss=EstimationLoss.ABSOLUTE).action.value == pytest.approx(known, abs=1e-6)


def test_clopper_pearsons_upper_expected_odds_with_no_success():
    """Its upper end has odds (2 / alpha)^(1/n) - 1."""
    found = assessed(9, CLOPPER, y=0, loss=EstimationLoss.WEIGHTED_SQUARED).action
    assert found.expected_loss == pytest.approx(2 ** (1 / 9) * 9 / 8 - 1, abs=1e-6)


OVERRUN = frozenset({Aspect.OVERRUN})
STUBBORN = Method("stubborn", Kind.BETA, (F(40), F(40)))


def slow_overrun(actions, loss, alpha):
    """The greatest chance of an overrun on a fine grid."""
    thetas = np.linspace(0, 1, 40_001).clip(1e-9, 1 - 1e-9)
    overruns = np.array([loss_of(loss, value or 0, thetas) > expected / alpha for value, expected in actions])
    return (pmf(len(actions) - 1, thetas) * overruns).sum(0).max()


@pytest.mark.parametrize("loss", EstimationLoss)
@pytest.mark.parametrize("method", [*NAMED, SKEWED, STUBBORN], ids=name)
def test_overruns_against_a_grid(method, loss):
    n, alpha = 4, 0.4
    actions = [assessed(n, method, y=y, loss=loss).action for y in range(n + 1)]
    chance = slow_overrun(actions, loss, alpha)
    found = assessed(n, method, "0.6", loss=loss, requested=OVERRUN).overrun
    assert found.chance == pytest.approx(chance, abs=5e-4)
    assert found.verdict is (Verdict.SAFE if chance <= alpha else Verdict.UNSAFE)
    assert method not in (CLOPPER, POSSIBILITY) or found.verdict is Verdict.SAFE
    assert method is not STUBBORN or found.verdict is Verdict.UNSAFE


def test_uneven_expected_losses_never_give_a_wrong_overrun_verdict():
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(25):
        actions = [Action(y / 4, random.uniform(0.002, 0.1)) for y in range(5)]
        chance, found = (
            slow_overrun(actions, EstimationLoss.SQUARED, 0.2),
            worst_overrun(actions, EstimationLoss.SQUARED, 0.2, None),
        )
        assert found.verdict in (Verdict.UNDECIDED, Verdict.SAFE if chance <= 0.2 else Verdict.UNSAFE)
        verdicts.add(found.verdict)
    assert {Verdict.SAFE, Verdict.UNSAFE} <= verdicts


@pytest.mark.parametrize("loss", EstimationLoss)
@pytest.mark.parametrize("method", [CLOPPER, POSSIBILITY], ids=name)
def test_the_upper_expected_loss_is_at_least_the_contour_times_the_loss(method, loss):
    """The step from a valid contour to valid decisions."""
    thetas = fine_grid(18)[1:-1]
    action, expected = assessed(18, method, y=7, loss=loss).action
    assert 0 < (slow_contour(method, 18, thetas)[7] * loss_of(loss, action, thetas)).max() <= expected

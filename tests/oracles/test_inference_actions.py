"""The binomial's Bayes and Choquet actions against slow minimisation and known values."""

import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from safeprob_cli.model.inference import Loss
from tests.oracles.test_inference_binomial import (
    CLOPPER,
    JEFFREYS,
    LAPLACE,
    NAMED,
    POSSIBILITY,
    POSTERIORS,
    SKEWED,
    fine_grid,
    name,
    one,
    slow_contour,
)


def loss_of(loss, action, theta):
    if loss is Loss.ABSOLUTE:
        return abs(action - theta)
    return (action - theta) ** 2 / (theta * (1 - theta) if loss is Loss.WEIGHTED_SQUARED else 1)


@pytest.mark.parametrize("loss", Loss)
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
    assert one(n, method, y=y, loss=loss).action == pytest.approx((best.x, best.fun), abs=5e-5)


@pytest.mark.parametrize("method", NAMED, ids=name)
def test_weighted_loss_forces_an_end_or_leaves_no_action(method):
    none, every = (one(9, method, y=y, loss=Loss.WEIGHTED_SQUARED).action for y in (0, 9))
    assert (none.value, every.value) == (0, 1) and 0 < none.expected_loss == every.expected_loss < 1
    single = one(2, method, y=1, loss=Loss.WEIGHTED_SQUARED).action
    if method in (JEFFREYS, LAPLACE):
        assert single.value == 0.5
    else:
        assert single == (None, math.inf)


@pytest.mark.parametrize(("y", "known"), [(0, 0.25), (1, 0.5), (2, 0.75)])
def test_the_choquet_action_where_the_loss_is_flat(y, known):
    """The action is the median of the level sets' midpoints. With no success the contour flattens to 1/2 at 1/2."""
    assert one(2, POSSIBILITY, y=y, loss=Loss.ABSOLUTE).action.value == pytest.approx(known, abs=1e-6)


def test_clopper_pearsons_upper_expected_odds_with_no_success():
    """Its upper end has odds (2 / alpha)^(1/n) - 1."""
    found = one(9, CLOPPER, y=0, loss=Loss.WEIGHTED_SQUARED).action
    assert found.expected_loss == pytest.approx(2 ** (1 / 9) * 9 / 8 - 1, abs=1e-6)

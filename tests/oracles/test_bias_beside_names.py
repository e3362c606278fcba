"""`bias` beside `errors` or `independent`, against a scan of all that the gaps and the errors could hide."""

import random

import numpy as np
import pytest

from tests.support.graphs import checked, write_spec

pytestmark = pytest.mark.filterwarnings("error")


def random_case(seed):
    """The zeros, ones and gaps of y at each x; a bias; and the least and greatest share of ones that it allows."""
    rng = random.Random(seed)
    counts = np.array([[rng.randint(40, 60), rng.randint(30, 50), rng.randint(20, 80)] for _ in range(2)])
    bias, (zeros, ones, gaps) = rng.choice([2, 3, 10]), counts.T
    shares = [
        (ones + gaps * odds / (1 + odds)) / counts.sum(axis=1) for odds in (ones / zeros / bias, ones / zeros * bias)
    ]
    return counts, bias, np.linspace(*shares, 201)


def bounds_of(folder, counts, bias, observed=None, **keys):
    rows = {(x, y): counts[x, place] for x in range(2) for place, y in enumerate("01?")}
    keys |= {"message_selector": {"bias": bias}, "claims": {"c": {"event": {"y": 1}}}}
    (claim,) = checked(write_spec(folder, "xy", rows, {"adjust": ["x"], **(observed or {})}, **keys)).claims
    assert claim.sharp
    return float(claim.lower), float(claim.upper)


@pytest.mark.parametrize("seed", range(8))
def test_an_independence_leaves_the_shares_that_the_bias_allows_at_every_x(tmp_path, seed):
    counts, bias, shares = random_case(seed)
    found = bounds_of(tmp_path, counts, bias, assume=[{"independent": ["x", "y"]}])
    assert found == pytest.approx((shares[0].max(), shares[-1].min()))


@pytest.mark.parametrize("seed", range(8))
def test_errors_correct_each_share_of_recorded_ones_that_the_bias_allows(tmp_path, seed):
    """By the formula of Rogan and Gladen (1978)."""
    counts, bias, shares = random_case(seed)
    missed, false_alarm = np.linspace(0.05, 0.15, 11)[:, None, None], 0.02
    true = (shares - false_alarm) / (1 - missed - false_alarm) @ counts.sum(axis=1) / counts.sum()
    errors = {1: {0: [0.05, 0.15]}, 0: {1: false_alarm}}
    found = bounds_of(tmp_path, counts, bias, {"columns": {"y": {"errors": errors}}})
    assert found == pytest.approx((true.min(), true.max()))

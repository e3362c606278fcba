"""Profile-likelihood limits of quotients, on small random tables that often have an empty cell."""

import math

import numpy as np
import pytest
from scipy import special

from tests.support.graphs import checked, write_spec

AT_RANDOM = {"missingness": {"y": ["z"]}}
FLAWLESS = {"columns": {"y": {"errors": {1: {0: 0}, 0: {1: 0}}}}}
"""Rates of error that are 0 change nothing, but send a claim to the profile likelihood."""
SELF_CENSORED = {"missingness": {"y": ["y"]}}
NOISY = {"columns": {"y": {"errors": {1: {0: 0.1}, 0: {1: 0.05}}}}}


def table(seed):
    counts = np.random.default_rng(seed).choice([0, 0, 1, 4, 50], size=(2, 2))
    counts[counts.sum(axis=1) == 0, 0] = 20
    return counts


def limits(folder, counts, compare, keys, observed=None):
    """Of z=0 against z=1, and of the reverse."""
    rows = {place: int(count) for place, count in np.ndenumerate(counts)}
    if keys:
        rows |= {(0, "?"): 5, (1, "?"): 3}
    claims = {
        f"side {side}": {"event": {"y": 1}, "given": {"z": side}, "versus": {"z": 1 - side}, "compare": compare}
        for side in (0, 1)
    }
    path = write_spec(folder, "zy", rows, {"confidence": 0.95, **(observed or {})}, claims=claims, **keys)
    return [claim.deciding_interval for claim in checked(path).claims]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("keys", "observed"), [(AT_RANDOM, None), (SELF_CENSORED, None), ({}, NOISY)])
def test_swapping_the_sides_inverts_the_limits(tmp_path, seed, keys, observed):
    forward, backward = limits(tmp_path, table(seed), ("ratio", "odds ratio")[seed % 2], keys, observed)
    assert forward.lower < forward.upper
    inverted = [1 / end if end else math.inf for end in reversed(backward)]
    assert list(forward) == pytest.approx(inverted, rel=0.02)


@pytest.mark.parametrize("seed", range(8, 20))
def test_limits_hold_every_quotient_on_a_grid_that_fits(tmp_path, seed):
    counts, compare = table(seed), ("ratio", "odds ratio")[seed % 2]
    chances = special.expit(np.linspace(-9, 9, 400))
    first, second = (
        2 * (special.kl_div(ones, (zeros + ones) * chances) + special.kl_div(zeros, (zeros + ones) * (1 - chances)))
        for zeros, ones in counts
    )
    values = chances if compare == "ratio" else chances / (1 - chances)
    fitting = np.divide.outer(values, values)[np.add.outer(first, second) <= special.chdtri(1, 0.05)]
    found, _ = limits(tmp_path, counts, compare, AT_RANDOM, FLAWLESS)
    assert found.lower <= fitting.min() and fitting.max() <= found.upper


@pytest.mark.parametrize("cases", [10**4, 10**7, 10**9])
def test_a_huge_odds_ratio_gets_its_limit(tmp_path, cases):
    """With all events on one side, the two sides share the 3.689 cases that Clopper and Pearson's limit allows."""
    forward, backward = limits(tmp_path, np.array([[0, cases], [cases, 0]]), "odds ratio", AT_RANDOM, FLAWLESS)
    assert [forward.lower, 1 / backward.upper] == pytest.approx([(2 * cases / 3.689) ** 2] * 2, rel=0.01)


def test_a_search_that_cannot_leave_the_fit_errs_wide(tmp_path):
    cases = 3 * 10**11
    forward, backward = limits(tmp_path, np.array([[0, cases], [cases, 0]]), "odds ratio", AT_RANDOM, FLAWLESS)
    expected = (2 * cases / 3.689) ** 2
    assert forward.lower < 1.01 * expected and backward.upper > 0.99 / expected

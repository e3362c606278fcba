"""`standardise` against exact averages over strata, least squares, and every extreme filling of the gaps."""

import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from tests.support.trials import ARMS, ON_ARMS, claims_of, ends, estimates, jackknife, spec_on, standard_error

OUTCOMES = ON_ARMS | {"site": ["a", "b", "c"], "age": {"range": [0, 100]}, "y": {"range": [0, 40], "tails": "light"}}


def confounded(seed, size):
    """Site and age both sway the arm and the outcome. The first six cases put each arm at each site."""
    draw = np.random.default_rng(seed)
    site, age = np.arange(size) % 3, draw.integers(20, 80, size)
    on_drug = draw.random(size) < 0.1 + 0.15 * site + age / 200
    on_drug[:6] = np.arange(6) < 3
    y = np.clip(8 + 3 * site + age / 8 + on_drug * (site - 2) + draw.normal(0, 3, size), 0, 40).round().astype(int)
    arm = np.where(on_drug, "drug", "placebo")
    return pd.DataFrame({"arm": arm, "site": np.array(OUTCOMES["site"])[site], "age": age, "y": y})


def averaged(table, values, arm):
    """Exactly: the arm's mean at each site, with the shares of all cases."""
    total = 0
    for _, site in table.assign(value=values).groupby("site"):
        own = site["value"][site["arm"] == arm]
        total += Fraction(len(site), len(table)) * Fraction(int(own.sum()), len(own))
    return total


def least_squares(table, held):
    """One mean for each arm at each site, a common slope in age, and the mean difference that they predict."""
    site = table["site"].to_numpy()[:, None] == OUTCOMES["site"] if "site" in held else np.ones((len(table), 1))
    age = table[["age"] if "age" in held else []].to_numpy()
    x = np.hstack([site * (table["arm"] == "drug").to_numpy()[:, None], site, age]).astype(float)
    return site.mean(axis=0) @ np.linalg.lstsq(x, table["y"].to_numpy(float))[0][: site.shape[1]]


def spec_of(folder, table, held, claim=None, bias=None, **options):
    claims = {"c": (claim or {"mean": "y"}) | ARMS | {"standardise": held}}
    return spec_on(folder, table, OUTCOMES, claims, bias, adjust=held, **options)


@pytest.mark.parametrize("seed", range(3))
def test_labels_give_the_exact_average_over_strata(seed, tmp_path):
    table, event = confounded(seed, 50), {"event": {"y": {"above": 15}}}
    means, rates = ([averaged(table, own, arm) for arm in ON_ARMS["arm"]] for own in (table["y"], table["y"] > 15))
    odds = [rate / (1 - rate) for rate in rates]
    for claim, expected in [
        ({"mean": "y"}, means[0] - means[1]),
        ({"mean": "y", "times": 2}, means[0] - 2 * means[1]),
        (event | {"compare": "ratio"}, rates[0] / rates[1]),
        (event | {"compare": "odds ratio"}, odds[0] / odds[1]),
    ]:
        (found,) = claims_of(spec_of(tmp_path, table, ["site"], claim))
        assert Fraction(found["lower"]) == Fraction(found["upper"]) == expected


@pytest.mark.parametrize("held", [["age"], ["site", "age"]])
@pytest.mark.parametrize("size", [15, 150])
def test_numbers_give_the_least_squares_figure(held, size, tmp_path):
    table = confounded(size, size)
    assert estimates(spec_of(tmp_path, table, held)) == pytest.approx([least_squares(table, held)], abs=1e-7)


@pytest.mark.parametrize("held", [["site"], ["age"], ["site", "age"]])
@pytest.mark.parametrize("seed", range(3))
def test_the_worst_case_is_that_of_the_extreme_fillings(held, seed, tmp_path):
    """So few cases have no flexible fit, which would widen the bounds."""
    table, gaps = confounded(seed, 13), np.random.default_rng(seed).choice(13, 5, replace=False)
    values = []
    for filling in itertools.product([0, 40], repeat=len(gaps)):
        table.loc[gaps, "y"] = filling
        values.append(least_squares(table, held))
    table["y"] = table["y"].mask(table.index.isin(gaps))
    (claim,) = claims_of(spec_of(tmp_path, table, held))
    assert ends(claim) == pytest.approx([min(values), max(values)], abs=1e-6)


@pytest.mark.parametrize("held", [["site"], ["age"], ["site", "age"]])
def test_the_limits_are_near_a_jackknifes(held, tmp_path):
    table = confounded(9, 240)
    (claim,) = claims_of(spec_of(tmp_path, table, held, confidence=0.95))
    expected = jackknife(lambda rest: least_squares(rest, held), table)
    assert standard_error(claim["confidence"]["estimate"]) == pytest.approx(expected, rel=0.12)

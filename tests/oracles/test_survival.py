"""Censored times against SciPy's Kaplan-Meier curve, and intervals against Turnbull's self-consistency loop."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support.running import answer
from tests.support.trials import ARMS, ON_ARMS, claims_of, ends, estimates, jackknife, number, spec_on, standard_error

TIME = {"time": {"range": [0, "inf"]}}
CENSORED = {"time": {"censored": {"left": 1}}}
SURVIVES = {"event": {"time": {"above": 10}}}
RESTRICTED = {"mean": "time", "up_to": 15}


def censored_trial(seed, size, decimals=1):
    """Censoring is heavier on the drug."""
    draw = np.random.default_rng(seed)
    on_drug = np.arange(size) % 2
    death, leaving = draw.exponential(10 + 4 * on_drug), draw.exponential(45 - 20 * on_drug)
    time = (np.minimum(death, leaving) + 1).round(decimals)
    return pd.DataFrame({"arm": np.where(on_drug, "drug", "placebo"), "time": time, "left": 1 * (leaving < death)})


def curve(table):
    return stats.ecdf(stats.CensoredData.right_censored(table["time"], table["left"] == 1)).sf


def survival(table, time=10):
    return float(curve(table).evaluate(time))


def area(table, start=0, stop=15):
    steps = curve(table)
    edges = np.unique(np.clip([start, *steps.quantiles, stop], start, stop))
    return float(np.diff(edges) @ steps.evaluate(edges[:-1]))


def quantile(table, level):
    steps = curve(table)
    return steps.quantiles[np.argmax(steps.probabilities <= 1 - level + 1e-12)]


def greenwood(table, stop, slope):
    """The variance of a figure, given its slope in the log of the curve from each time on."""
    deaths = table["time"][(table["left"] == 0) & (table["time"] <= stop)].value_counts()
    at_risk = np.array([(table["time"] >= time).sum() for time in deaths.index])
    return np.sum(np.array([slope(time) for time in deaths.index]) ** 2 * deaths / at_risk / (at_risk - deaths))


def arms_of(table):
    return [table[table["arm"] == arm] for arm in ON_ARMS["arm"]]


def spec_of(folder, table, claims, **options):
    return spec_on(folder, table, ON_ARMS | TIME, claims, columns=CENSORED, **options)


@pytest.mark.parametrize(("seed", "size", "decimals"), [(1, 40, 0), (2, 60, 1), (3, 300, 0), (4, 3000, 3)])
def test_the_figures_are_kaplan_and_meiers(seed, size, decimals, tmp_path):
    table = censored_trial(seed, size, decimals)
    quantities = [SURVIVES, RESTRICTED, {"median": "time"}, {"quantile": {"of": "time", "at": 0.25}}]
    claims = {f"c{place}": quantity | ARMS for place, quantity in enumerate(quantities)}
    drug, placebo = (np.array([survival(a), area(a), quantile(a, 0.5), quantile(a, 0.25)]) for a in arms_of(table))
    assert estimates(spec_of(tmp_path, table, claims)) == pytest.approx(drug - placebo, abs=1e-6)


@pytest.mark.parametrize(("seed", "size"), [(1, 200), (2, 200), (3, 200), (4, 1000)])
def test_the_limits_are_near_greenwoods(seed, size, tmp_path):
    table = censored_trial(seed, size)
    claims = {"survives": SURVIVES | ARMS, "restricted": RESTRICTED | ARMS}
    survives, restricted = claims_of(spec_of(tmp_path, table, claims, confidence=0.95))
    of_curve = sum(greenwood(arm, 10, lambda _, arm=arm: survival(arm)) for arm in arms_of(table))
    of_area = sum(greenwood(arm, 15, lambda time, arm=arm: area(arm, time)) for arm in arms_of(table))
    assert standard_error(survives["confidence"]) == pytest.approx(np.sqrt(of_curve), rel=0.15)
    assert standard_error(restricted["confidence"]) == pytest.approx(np.sqrt(of_area), rel=0.15)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_medians_limits_are_where_the_curves_limits_cross_a_half(seed, tmp_path):
    """Brookmeyer and Crowley's interval, from Greenwood's variance."""
    table = censored_trial(seed, 600, 2)
    (claim,) = claims_of(spec_of(tmp_path, table, {"c": {"median": "time", "given": {"arm": "drug"}}}, confidence=0.95))
    steps = curve(arms_of(table)[0].assign(left=lambda own: own["left"] | (own["time"] == own["time"].max())))
    usual = [steps.quantiles[np.argmax(band.probabilities <= 0.5)] for band in steps.confidence_interval()]
    assert ends(claim["confidence"]) == pytest.approx(usual, abs=0.15 * (usual[1] - usual[0]))


def test_remission_on_6_mp(tmp_path):
    """Weeks in remission, from Freireich and others (1963), Blood 21, 699-716."""
    relapsed, left = [6, 6, 6, 7, 10, 13, 16, 22, 23], [6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35]
    table = pd.DataFrame({"time": relapsed + left, "left": [0] * len(relapsed) + [1] * len(left)})
    quantities = [{"event": {"time": {"above": 20}}}, {"mean": "time", "up_to": 20}, {"median": "time"}]
    claims = {f"c{place}": quantity for place, quantity in enumerate([*quantities, {"mean": "time"}])}
    *found, mean = claims_of(spec_on(tmp_path, table, TIME, claims, columns=CENSORED, confidence=0.95))
    assert [number(claim["estimate"]) for claim in found] == pytest.approx([0.627451, 16.1165, 23], rel=1e-5)
    assert 0.11405 <= standard_error(found[0]["confidence"]) <= 0.11405 * 1.25
    assert (mean["estimate"], mean["upper"]) == (None, "inf")


def test_weights_count_like_copies_and_groups_like_their_own_files(tmp_path):
    table = censored_trial(5, 80).assign(w=np.random.default_rng(5).integers(1, 4, 80))
    claims = {"survives": SURVIVES | {"by": ["arm"]}, "restricted": RESTRICTED | {"by": ["arm"]}}
    copies = arms_of(table.loc[table.index.repeat(table["w"])])
    expected = [*map(survival, copies), *map(area, copies)]
    assert estimates(spec_of(tmp_path, table, claims, weight="w")) == pytest.approx(expected)


def test_limits_with_clusters_are_near_a_jackknifes(tmp_path):
    table = censored_trial(6, 400).sort_values("time", ignore_index=True)
    table["centre"] = np.argsort(np.argsort(table.index + np.random.default_rng(6).normal(0, 150, 400))) // 8
    claims = {"c": SURVIVES | {"given": {"arm": "drug"}}}
    (claim,) = claims_of(spec_of(tmp_path, table, claims, cluster="centre", confidence=0.95))
    expected = jackknife(lambda rest: survival(arms_of(rest)[0]), table, table["centre"])
    assert standard_error(claim["confidence"]) == pytest.approx(expected, rel=0.15)


def tilted(table, odds):
    """Survival past 10, with these odds on the curve's chance that each case which left earlier got there."""
    early = table["time"][(table["left"] == 1) & (table["time"] < 10)]
    chance = survival(table) / curve(table).evaluate(early)
    known = (table["time"] > 10) | ((table["time"] == 10) & (table["left"] == 1))
    return (known.sum() + np.sum(odds * chance / (odds * chance + 1 - chance))) / len(table)


def test_bias_and_sweep_tilt_the_odds_of_each_censored_case(tmp_path):
    table = censored_trial(7, 120)
    drug, placebo = arms_of(table)
    spec = spec_of(tmp_path, table, {"c": SURVIVES | ARMS | {"above": 0}}, bias=3, confidence=0.95)
    expected = [tilted(drug, 1 / 3) - tilted(placebo, 3), tilted(drug, 3) - tilted(placebo, 1 / 3)]
    assert ends(claims_of(spec)[0]) == pytest.approx(expected)
    (cell,) = answer(spec, "--given", "0.5", "--versus", "4", command="sweep")["sweep"]
    assert number(cell["value"]) == pytest.approx(tilted(drug, 0.5) - tilted(placebo, 4))


def self_consistent(low, high, points):
    """The masses at which each case, shared out within its interval, gives the masses back."""
    holds = (low[:, None] < points) & (points <= high[:, None])
    mass = np.full(len(points), 1 / len(points))
    for _ in range(20_000):
        mass = mass * ((1 / (holds @ mass)) @ holds) / len(low)
    return mass


@pytest.mark.parametrize("seed", range(4))
def test_intervals_give_turnbulls_estimate(seed, tmp_path):
    draw = np.random.default_rng(seed)
    time = draw.integers(1, 11, 70)
    low, high = np.maximum(time - draw.integers(1, 4, 70), 0), np.minimum(time + draw.integers(0, 3, 70), 10)
    claims = {f"by {end}": {"event": {"time": {"at_most": end}}} for end in (2, 5, 8)} | {"mean": {"mean": "time"}}
    table, columns = pd.DataFrame({"a": low, "b": high}), {"time": {"from": "a", "to": "b", "closed": "right"}}
    *shares, mean = claims_of(spec_on(tmp_path, table, {"time": {"range": [0, 10]}}, claims, columns=columns))
    mass = self_consistent(low, high, np.arange(1, 11))
    assert [number(share["estimate"]) for share in shares] == pytest.approx(mass.cumsum()[[1, 4, 7]], abs=1e-4)
    assert ends(mean) == pytest.approx([mass @ np.arange(10), mass @ np.arange(1, 11)], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_labels_and_a_range_give_the_same_figures(seed, tmp_path):
    draw = np.random.default_rng(seed)
    grade, kind = draw.integers(1, 6, 90), draw.choice(3, 90, p=[0.6, 0.2, 0.2])
    cells = np.choose(kind, [grade.astype(str), np.where(grade < 4, "low", "high"), ""])
    table = pd.DataFrame({"arm": draw.choice(ON_ARMS["arm"], 90), "grade": cells})
    quantities = [{"event": {"grade": {"at_least": 3}}}, {"mean": "grade"}, {"median": "grade"}]
    claims = {f"c{place}": quantity | ARMS for place, quantity in enumerate(quantities)}
    columns = {"grade": {"codes": {"low": "1..3", "high": "4..5"}}}
    as_labels, as_range = (
        estimates(spec_on(tmp_path, table, ON_ARMS | {"grade": declared}, claims, columns=columns))
        for declared in ("1..5", {"range": [1, 5]})
    )
    assert as_range == pytest.approx(as_labels, abs=1e-7)

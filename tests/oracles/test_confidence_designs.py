"""Confidence limits under weights, clusters and strata, against the `svy` package on random designs."""

import numpy as np
import polars as pl
import pytest
import svy
from scipy import stats

from tests.support.sampled import ARMS, MEAN, NUMBER, SHARE, ends_of, limits_of, spec_on

DESIGNS = [("weight",), ("weight", "strata"), ("weight", "cluster"), ("weight", "cluster", "strata")]
COLUMNS = {"weight": "w", "cluster": "c", "strata": "s"}


def survey(seed, numeric=False):
    """Six strata of five to seven clusters, in which cases are alike."""
    random = np.random.default_rng(seed)
    stratum = np.repeat(np.arange(6), random.integers(5, 8, 6))
    cluster = np.repeat(np.arange(len(stratum)), random.integers(14, 22, len(stratum)))
    y = random.normal(size=len(cluster)) + 0.5 * random.normal(size=len(stratum))[cluster]
    y = np.round(y, 2) if numeric else (y > 0.4).astype(int)
    x, weight = random.integers(2, size=len(y)), np.round(random.uniform(1, 6, len(y)), 2)
    return pl.DataFrame({"x": x, "y": y, "w": weight, "c": cluster, "s": stratum[cluster]})


def spec_for(folder, frame, keys, claim, y=(0, 1), observed=None, **rest):
    observed = {key: COLUMNS[key] for key in keys} | (observed or {})
    return spec_on(folder, frame.rows(), claim, y, "x,y,w,c,s", observed, **rest)


def estimation(frame, keys):
    names = {"wgt": "weight", "psu": "cluster", "stratum": "strata"}
    return svy.Sample(frame, svy.Design(**{own: COLUMNS[key] for own, key in names.items() if key in keys})).estimation


@pytest.mark.parametrize("keys", DESIGNS)
@pytest.mark.parametrize(("seed", "in_subgroup"), [(0, False), (1, True), (2, False), (3, True)])
def test_a_proportion_has_korn_and_graubards_limits(tmp_path, keys, seed, in_subgroup):
    frame = survey(seed)
    where = {"where": pl.col("x") == 1} if in_subgroup else {}
    theirs = estimation(frame, keys).prop("y", ci_method="korn-graubard", **where).estimates[1]
    found = limits_of(spec_for(tmp_path, frame, keys, SHARE | ({"given": {"x": 1}} if in_subgroup else {})))
    assert found[1:3] == pytest.approx((theirs.lci, theirs.uci), abs=1e-5)
    assert found.method == "Korn-Graubard"
    assert found.effective_size == pytest.approx(theirs.est * (1 - theirs.est) / theirs.se**2, rel=1e-5)


@pytest.mark.parametrize("keys", DESIGNS)
@pytest.mark.parametrize("seed", range(2))
def test_a_mean_has_the_t_limit_on_the_side_away_from_its_skew(tmp_path, keys, seed):
    frame = survey(seed, numeric=True)
    theirs = estimation(frame, keys).mean("y", where=pl.col("x") == 1).estimates[0]
    found = limits_of(spec_for(tmp_path, frame, keys, MEAN | {"given": {"x": 1}}, NUMBER))
    narrower, wider = sorted([theirs.est - found.lower, found.upper - theirs.est])
    assert narrower == pytest.approx(stats.t.isf(0.025, found.degrees_of_freedom) * theirs.se)
    assert narrower == pytest.approx(theirs.uci - theirs.est, rel=1e-3)
    assert wider < 1.1 * narrower


@pytest.mark.parametrize("keys", DESIGNS)
def test_a_difference_has_the_error_of_a_regression_slope(tmp_path, keys):
    """The arms share their clusters, so their errors partly cancel."""
    frame = survey(0, numeric=True)
    x, y, weight = (frame[name].to_numpy() for name in "xyw")
    influence = sum(
        sign * (x == arm) * (y - np.average(y, weights=weight * (x == arm))) / weight[x == arm].sum()
        for arm, sign in ((1, 1), (0, -1))
    )
    theirs = estimation(frame.with_columns(u=influence), keys).total("u").estimates[0]
    lower, upper = ends_of(spec_for(tmp_path, frame, keys, MEAN | ARMS, NUMBER))
    assert 0.99 < (upper - lower) / (theirs.uci - theirs.lci) < 1.06


def test_a_median_has_about_woodruffs_limits(tmp_path):
    frame, keys = survey(0, numeric=True), DESIGNS[-1]
    theirs = estimation(frame, keys).median("y").estimates[0]
    found = ends_of(spec_for(tmp_path, frame, keys, {"median": "y"}, NUMBER))
    assert found == pytest.approx((theirs.lci, theirs.uci), abs=0.04)


def test_a_subgroup_keeps_the_whole_design_however_it_is_named(tmp_path):
    frame, keys = survey(0).with_columns(x=(pl.col("c") % 3 > 0).cast(int)), DESIGNS[-1]
    given = limits_of(spec_for(tmp_path, frame, keys, SHARE | {"given": {"x": 1}}))
    assert limits_of(spec_for(tmp_path, frame, keys, SHARE, observed={"where": {"x": 1}}))[1:3] == given[1:3]
    assert given[1:3] != limits_of(spec_for(tmp_path, frame.filter(x=1), keys, SHARE))[1:3]


@pytest.mark.parametrize("rest", [{}, {"message_selector": {"bias": 2}}, {"assume": [SHARE | {"at_least": 0.35}]}])
def test_neither_the_order_of_rows_nor_the_unit_of_weights_matters(tmp_path, rest):
    y = pl.when(pl.int_range(pl.len()) % 5 > 0).then(pl.col("y").cast(str)).otherwise(pl.lit(""))
    frame, keys = survey(0).with_columns(y=y), DESIGNS[-1]
    found = ends_of(spec_for(tmp_path, frame, keys, SHARE | ARMS, **rest))
    other = frame.reverse().with_columns(w=(pl.col("w") / 10).round(3))
    assert ends_of(spec_for(tmp_path, other, keys, SHARE | ARMS, **rest)) == found


@pytest.mark.parametrize("claim", [SHARE, MEAN])
def test_without_events_each_cluster_counts_as_one_case(tmp_path, claim):
    rows = [(0, 0, 50, cluster) for cluster in range(20)]
    found = limits_of(spec_on(tmp_path, rows, claim, header="x,y,n,c", observed={"cluster": "c"}))
    assert found.upper == pytest.approx(1 - 0.025 ** (1 / 20), rel=0.01)
    assert "each cluster as one case" in found.remarks[-1]


def test_a_subgroup_in_one_cluster_is_one_case(tmp_path):
    rows = "1,1,90,a 1,0,10,a 0,0,50,b 0,1,50,c"
    for y in ((0, 1), {"range": [0, 1]}):
        lower, upper = ends_of(spec_on(tmp_path, rows, MEAN | {"given": {"x": 1}}, y, "x,y,n,c", {"cluster": "c"}))
        assert lower < 0.1 and upper > 0.99

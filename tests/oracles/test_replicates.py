"""Limits from replicate weights and lone strata, against the `svy` package and against the design itself."""

import numpy as np
import polars as pl
import pytest
import svy
from scipy import linalg, stats

from tests.support.running import answer
from tests.support.sampled import ARMS, MEAN, SHARE, ends_of, limits_of, spec_on

STRATA = 31
LIGHT = {"range": ["-inf", "inf"], "tails": "light"}
SVY = {"jackknife": svy.JackknifeWgts, "sdr": svy.SdrWgts, "brr": svy.BrrWgts, "bootstrap": svy.BootstrapWgts}


def survey(method, numeric=True):
    """Invented strata of two clusters, in which cases are alike, with replicate weights r1, r2, ..."""
    random = np.random.default_rng(3)
    cluster = np.repeat(np.arange(2 * STRATA), random.integers(14, 22, 2 * STRATA))
    y = random.normal(size=len(cluster)) + 0.6 * random.normal(size=2 * STRATA)[cluster]
    signs = np.repeat(linalg.hadamard(STRATA + 1)[1:], 2, axis=0) * np.tile([1, -1], STRATA)[:, None]
    factors = {
        "brr": 1 + signs,
        "sdr": 1 + signs / 2,
        "jackknife": (1 - np.eye(2 * STRATA)) * 2 * STRATA / (2 * STRATA - 1),
        "bootstrap": random.multinomial(2 * STRATA, [0.5 / STRATA] * 2 * STRATA, 40).T,
    }[method]
    weight = np.round(random.uniform(1, 6, len(y)), 2)
    columns = {"x": random.integers(2, size=len(y)), "y": np.round(y, 2) if numeric else (y > 0.2).astype(int)}
    columns |= {"w": weight, "c": cluster, "s": cluster // 2}
    return pl.DataFrame(columns | {f"r{k}": np.round(weight * own[cluster], 4) for k, own in enumerate(factors.T, 1)})


def spec_for(folder, frame, design, claim, y=(0, 1), **keys):
    rows = [["" if cell is None else cell for cell in row] for row in frame.rows()]
    return spec_on(folder, rows, claim, y, ",".join(frame.columns), {"weight": "w", **design}, **keys)


def replicates(method):
    return {"replicates": {"columns": "r*", "method": method}}


def standard_error(limits, estimate):
    """Of the t limit on the side away from the skew."""
    return min(estimate - limits.lower, limits.upper - estimate) / stats.t.isf(0.025, limits.degrees_of_freedom)


@pytest.mark.parametrize("method", SVY)
@pytest.mark.parametrize("in_subgroup", [False, True])
def test_a_mean_has_svys_standard_error(tmp_path, method, in_subgroup):
    frame = survey(method)
    design = svy.Design(wgt="w", rep_wgts=SVY[method](prefix="r", n_reps=frame.width - 5))
    where, given = ({"where": pl.col("x") == 1}, {"given": {"x": 1}}) if in_subgroup else ({}, {})
    estimation = svy.Sample(frame, design).estimation
    (theirs,) = estimation.mean("y", method="replication", variance_center="estimate", **where).estimates
    found = limits_of(spec_for(tmp_path, frame, replicates(method), MEAN | given, LIGHT))
    assert standard_error(found, theirs.est) == pytest.approx(theirs.se, rel=0.01)


@pytest.mark.parametrize(
    ("claim", "y"),
    [
        (SHARE, (0, 1)),
        (SHARE | ARMS, (0, 1)),
        (SHARE | ARMS | {"compare": "ratio"}, (0, 1)),
        (SHARE | ARMS | {"compare": "odds ratio"}, (0, 1)),
        (SHARE | {"minus": {"event": {"x": 1}}}, (0, 1)),
        ({"f1": {"predicted": {"x": 1}, "actual": {"y": 1}}}, (0, 1)),
        (MEAN, {"range": [-6, 6]}),
        (MEAN | ARMS, LIGHT),
        ({"median": "y"}, LIGHT),
        ({"quantile": {"of": "y", "at": 0.8}} | ARMS, LIGHT),
    ],
)
@pytest.mark.parametrize("keys", [{}, {"message_selector": {"bias": 2}}], ids=["complete", "gaps"])
def test_half_samples_give_the_limits_of_their_own_strata_and_clusters(tmp_path, claim, y, keys):
    frame = survey("brr", numeric=isinstance(y, dict))
    if keys:
        frame = frame.with_columns(y=pl.when(pl.int_range(pl.len()) % 20 > 0).then("y"))
    found = ends_of(spec_for(tmp_path, frame, replicates("brr"), claim, y, **keys))
    lower, upper = ends_of(spec_for(tmp_path, frame, {"cluster": "c", "strata": "s"}, claim, y, **keys))
    assert found == pytest.approx((lower, upper), abs=0.04 * (upper - lower))


def test_a_lone_cluster_is_centred_on_the_grand_mean(tmp_path):
    frame = survey("brr").filter(pl.col("c") != 0).select("x", "y", "w", "c", "s")
    y, weight, cluster = (frame[name].to_numpy() for name in "ywc")
    mean = np.average(y, weights=weight)
    _, lone, *paired = np.bincount(cluster, weight * (y - mean)) / weight.sum()
    variance = lone**2 + (np.diff(np.reshape(paired, (-1, 2))) ** 2).sum()
    spec = spec_for(tmp_path, frame, {"cluster": "c", "strata": "s"}, MEAN, LIGHT)
    assert standard_error(limits_of(spec), mean) == pytest.approx(np.sqrt(variance), rel=1e-3)
    assert "centred on the grand mean" in str(answer(spec)["assumptions"])

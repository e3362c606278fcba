"""The linear fit of a trial's visits, against a general optimiser on the normal likelihood."""

import functools

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from tests.support.running import answer
from tests.support.trials import ARMS, ON_ARMS, claims_of, ends, estimates, jackknife, number, spec_on, standard_error

VISITS = ["v1", "v2", "v3"]
SPREADS = np.array([1, 3, 8])
OUTCOMES = ON_ARMS | {name: {"range": [-200, 200], "tails": "light"} for name in ["base", *VISITS]}
CRUDE = {"mean": "v3", **ARMS}
ADJUSTED = CRUDE | {"standardise": ["base"]}
METHODS = [None, "jump to reference", "copy reference", "copy increments"]


def trial(seed, size=120, skipped=0.0):
    """Patients leave after a high score, some before the first visit. `skipped` of the earlier visits are missed."""
    draw = np.random.default_rng(seed)
    on_drug, base = np.arange(size) % 2, draw.normal(0, 1, size)
    table = pd.DataFrame({"arm": np.where(on_drug, "drug", "placebo"), "base": (20 + 5 * base).round(2), "w": 1})
    score, stays = base, np.ones(size, dtype=bool)
    for visit, spread in zip(VISITS, SPREADS, strict=True):
        stays &= draw.random(size) > np.where(score > 0, 0.2, 0.06)
        score = 0.6 * score + 0.2 * base - 0.5 * on_drug + draw.normal(0, 0.7, size)
        is_seen = stays & (draw.random(size) >= skipped * (visit != "v3"))
        table[visit] = np.where(is_seen, (spread * score).round(2), np.nan)
    return table


def design(table):
    return np.column_stack([np.ones(len(table)), table["arm"] == "drug", (table["base"] - 20) / 5])


def likeliest(table):
    """The coefficients of each visit, and the covariance of the visits."""
    x, y, weight = design(table), table[VISITS].to_numpy() / SPREADS, table["w"].to_numpy()
    patterns = [(seen, (~np.isnan(y) == seen).all(axis=1)) for seen in np.unique(~np.isnan(y), axis=0)]

    def unpacked(values):
        root = np.zeros((3, 3))
        root[np.tril_indices(3)] = values[9:]
        return values[:9].reshape(3, 3), root @ root.T

    def deviance(values):
        coefficients, covariance = unpacked(values)
        total = 0
        for seen, rows in patterns:
            errors, part = (y - x @ coefficients)[rows][:, seen], covariance[seen][:, seen]
            total += weight[rows] @ ((errors @ np.linalg.inv(part) * errors).sum(axis=1) + np.linalg.slogdet(part)[1])
        return total / weight.sum()

    start = np.append(np.zeros(9), np.eye(3)[np.tril_indices(3)])
    coefficients, covariance = unpacked(optimize.minimize(deviance, start, jac="3-point", tol=1e-8).x)
    return coefficients * SPREADS, covariance * np.outer(SPREADS, SPREADS)


def sequential(table):
    """The same where nobody skips a visit: least squares of each visit on those before it."""
    coefficients, covariance = np.zeros((3, 0)), np.zeros((0, 0))
    x, y, root = design(table), table[VISITS].to_numpy(), np.sqrt(table["w"].to_numpy())
    for place in range(3):
        seen = ~np.isnan(y[:, place])
        regressors = (np.hstack([x, y[:, :place]]) * root[:, None])[seen]
        solved, (squares,), *_ = np.linalg.lstsq(regressors, (y[:, place] * root)[seen])
        own, on_earlier = np.split(solved, [3])
        coefficients = np.column_stack([coefficients, own + coefficients @ on_earlier])
        cross = covariance @ on_earlier
        variance = squares / (root[seen] ** 2).sum() + cross @ on_earlier
        covariance = np.block([[covariance, cross[:, None]], [cross, variance]])
    return coefficients, covariance


def last_visit(table, fit, method=None):
    """Each patient's value or its conditional mean, as Carpenter, Roger and Kenward (2013) define the methods."""
    coefficients, covariance = fit
    values, x, y = table["v3"].to_numpy().copy(), design(table), table[VISITS].to_numpy()
    for row in np.flatnonzero(np.isnan(values)):
        own, reference, seen = x[row] @ coefficients, x[row] * [1, 0, 1] @ coefficients, ~np.isnan(y[row])
        attended = max(np.flatnonzero(seen) + 1, default=0)
        gain = own[attended - 1] - reference[attended - 1] if attended else 0
        means = {
            None: own,
            "jump to reference": np.append(own[:attended], reference[attended:]),
            "copy reference": reference,
            "copy increments": np.append(own[:attended], reference[attended:] + gain),
        }[method]
        values[row] = means[2] + covariance[2, seen] @ np.linalg.solve(
            covariance[seen][:, seen], (y[row] - means)[seen]
        )
    return values


def effects(table, method=None, fit=sequential, added=0):
    """The crude difference and the ANCOVA's."""
    root = np.sqrt(table["w"].to_numpy())
    x, y = design(table) * root[:, None], (last_visit(table, fit(table), method) + added) * root
    return [np.linalg.lstsq(x[:, :columns], y)[0][1] for columns in (2, 3)]


def spec_of(folder, table, method=None, claims=None, **options):
    if method:
        options["dropouts"] = {"method": method, "reference": {"arm": "placebo"}, "visits": VISITS}
    claims = claims or {"crude": CRUDE, "adjusted": ADJUSTED}
    return spec_on(folder, table, OUTCOMES, claims, adjust=["base", "v1", "v2"], **options)


@functools.cache
def fitted_trial(seed, skipped):
    table = trial(seed, skipped=skipped)
    return table, likeliest(table)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("seed", "skipped"), [(1, 0), (2, 0.15), (3, 0.3)])
def test_the_estimate_is_that_of_the_likeliest_normal_model(seed, skipped, method, tmp_path):
    table, fit = fitted_trial(seed, skipped)
    assert estimates(spec_of(tmp_path, table, method)) == pytest.approx(effects(table, method, lambda _: fit), abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_the_limits_are_near_a_jackknifes(method, tmp_path):
    table = trial(4, 200)
    found = claims_of(spec_of(tmp_path, table, method, confidence=0.95))
    expected = jackknife(lambda rest: effects(rest, method), table)
    assert [standard_error(claim["confidence"]["estimate"]) for claim in found] == pytest.approx(expected, rel=0.12)


@pytest.mark.parametrize("method", METHODS[:2])
def test_weights_and_clusters_enter_the_fit_and_the_limits(method, tmp_path):
    draw = np.random.default_rng(5)
    table = trial(5, 360).assign(w=draw.integers(1, 5, 360), centre=np.arange(360) // 6)
    table["v3"] += (draw.normal(0, 5, 60)[table["centre"]] * (table["arm"] == "drug")).round(2)
    found = claims_of(spec_of(tmp_path, table.round(2), method, confidence=0.95, weight="w", cluster="centre"))
    expected = jackknife(lambda rest: effects(rest, method), table, table["centre"])
    assert [number(claim["estimate"]) for claim in found] == pytest.approx(effects(table, method), abs=1e-5)
    assert [standard_error(claim["confidence"]["estimate"]) for claim in found] == pytest.approx(expected, rel=0.12)


@pytest.mark.parametrize("method", METHODS[:2])
def test_a_sweep_adds_its_deltas_to_the_conditional_means(method, tmp_path):
    table = trial(6)
    spec = spec_of(tmp_path, table, method, {"c": ADJUSTED | {"below": 0}})
    (cell,) = answer(spec, "--given", "4", "--versus=-3", command="sweep")["sweep"]
    added = (np.where(table["arm"] == "drug", 4, -3) * table["v3"].isna()).to_numpy()
    assert number(cell["value"]) == pytest.approx(effects(table, method, added=added)[1], abs=1e-5)


def test_groups_share_one_fit(tmp_path):
    table = trial(7)
    means = pd.Series(last_visit(table, sequential(table))).groupby(table["arm"]).mean()
    spec = spec_of(tmp_path, table, claims={"c": {"mean": "v3", "by": ["arm"]}})
    assert estimates(spec) == pytest.approx(list(means), abs=1e-5)


def test_bias_tilts_the_odds_of_the_residuals(tmp_path):
    """With 24 complete cases in all there is no flexible fit of six numbers, and one last visit has one regression."""
    table = trial(8, 200).dropna().head(26).reset_index(drop=True)
    table.loc[16:, "v3"] = np.nan
    x, seen = np.hstack([design(table), table[["v1", "v2"]]]), table["v3"].notna()
    residuals = table["v3"] - x @ np.linalg.lstsq(x[seen], table["v3"][seen])[0]

    def reach(arm, sign):
        ordered = np.sort(sign * residuals[seen & (table["arm"] == arm)])
        tilted = (np.average(ordered, weights=np.where(ordered >= least, 3, 1)) for least in ordered)
        return sign * max(tilted) * (~seen)[table["arm"] == arm].mean()

    expected = [effects(table)[0] + reach("drug", sign) - reach("placebo", -sign) for sign in (-1, 1)]
    (claim,) = claims_of(spec_of(tmp_path, table, claims={"c": CRUDE}, bias=3))
    assert ends(claim) == pytest.approx(expected, abs=1e-5)


def test_one_gap_in_an_earlier_visit_keeps_its_spline(tmp_path):
    """The drug does nothing. Its patients leave after an extreme visit, in which the outcome is curved."""
    draw, size = np.random.default_rng(0), 3000
    on_drug, early = np.arange(size) % 2, draw.normal(0, 1, size)
    leaves = draw.random(size) < np.where(on_drug & (np.abs(early) > 1), 0.7, 0.05)
    late = np.where(leaves, np.nan, early**2 + draw.normal(0, 0.5, size))
    table = pd.DataFrame({"arm": np.where(on_drug, "drug", "placebo"), "v1": early.round(2), "v3": late.round(2)})
    table.loc[0, ["v1", "v3"]] = np.nan
    outcomes = {name: OUTCOMES[name] for name in table}
    spec = spec_on(tmp_path, table, outcomes, {"c": CRUDE | {"below": 0}}, adjust=["v1"], confidence=0.95)
    (claim,) = claims_of(spec)
    assert number(claim["estimate"]) < -0.2 and claim["verdict"] == "unproven"

"""Confidence limits: known values, the float engines against the exact ones, and coverage."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from benchmarks.bench_coverage import SCENARIOS, bounds_of, least_plausible, population_of, simulate
from safeprob_cli.claims.sampling import bootstrap, refit
from safeprob_cli.claims.sampling.confidence import confidence_limits
from safeprob_cli.claims.sampling.sample import Sample, side_of
from safeprob_cli.errors import InputError, UndecidedError
from safeprob_cli.numerics.optimise.likelihood import maximum_likelihood
from tests.support.running import MONTY, answer, solver_of

SHARE = {"event": {"y": 1}}
DIFFERENCE = SHARE | {"given": {"x": 1}, "versus": {"x": 0}}
BIAS = {"message_selector": {"bias": 2}}
NO_BETTER = {"assume": [SHARE | {"given": {"missing": "y"}, "versus": {"not": {"missing": "y"}}, "at_most": 0}]}
TRIAL = "1,1,60 1,0,30 1,,10 0,1,40 0,0,45 0,,15"


@pytest.fixture
def spec(tmp_path):
    def make(rows, claim, level="0.95", y=(0, 1), smoothing=0, **keys):
        (file := tmp_path / "data.csv").write_text("\n".join(["x,y,n", *rows.split()]))
        observed = {"file": str(file), "weight": "n", "confidence": level, "smoothing": smoothing}
        return {"outcomes": {"x": [0, 1], "y": list(y)}, "observed": observed, "claims": {"c": claim}, **keys}

    return make


def limits(spec):
    solver = solver_of(spec)
    problem = solver.problem
    return confidence_limits(solver, problem.claims[0], problem.observed.confidence, *bounds_of(solver))


def clopper_pearson(k, n):
    return tuple(stats.binomtest(k, n).proportion_ci(0.95))


@pytest.mark.parametrize(
    ("rows", "claim", "lower", "upper"),
    [
        ("0,0,20", SHARE, (0, 20), (0, 20)),
        ("0,1,7 0,0,9 0,,4", SHARE, (7, 20), (11, 20)),
        ("1,1,5 1,0,6 ,1,2 ,0,3 ,,4 0,1,9", SHARE | {"given": {"x": 1}}, (5, 18), (11, 17)),
        ("0,1,7 0,0,9 0,,4", {"event": {"missing": "y"}}, (4, 20), (4, 20)),
        ("0,1,7 0,0,9 0,,4", SHARE | {"given": {"not": {"missing": "y"}}}, (7, 16), (7, 16)),
        ("0,1,7 0,0,9 0,,4", SHARE | {"given": {"report": "x=0, y=?"}}, (0, 4), (4, 4)),
    ],
)
def test_proportions_get_exact_binomial_limits(spec, rows, claim, lower, upper):
    found = limits(spec(rows, claim))
    assert found[1:3] == pytest.approx((clopper_pearson(*lower)[0], clopper_pearson(*upper)[1]), abs=1e-9)
    assert found.method == "exact binomial"


def test_no_case_need_be_among_those_given(spec):
    assert limits(spec(",1,5 0,0,5", SHARE | {"given": {"x": 1}}))[1:3] == (0, 1)


def test_binomial_limits_stay_accurate_in_huge_samples(spec):
    found = limits(spec(f"0,1,{4 * 10**11} 0,0,{6 * 10**11}", SHARE))
    assert (0.4 - found.lower, found.upper - 0.4) == pytest.approx([1.959964 * math.sqrt(0.24e-12)] * 2, rel=1e-3)


def test_the_bootstrap_is_just_wider_than_the_binomial_limits_that_it_imitates(spec):
    found, (lower, upper) = limits(spec("0,1,3 0,0,17", {"mean": "y"})), clopper_pearson(3, 20)
    assert lower - 0.01 < found.lower < lower and upper < found.upper < upper + 0.015


def test_a_mean_allows_for_labels_that_were_never_seen(spec):
    found = limits(spec("0,5,10", {"mean": "y"}, y=(-5, 5, 105)))
    unseen = clopper_pearson(0, 10)[1]
    assert (5 - found.lower, found.upper - 5) == pytest.approx((10 * unseen, 100 * unseen), rel=0.04)


def test_a_perfect_trial_gets_the_melded_limit_and_fails_its_gate(spec):
    def beyond(harm):
        return integrate.quad(lambda b: stats.beta.pdf(b, 1, 20) * stats.beta.sf(harm - b, 1, 20), 0, 1)[0]

    melded = 1 - optimize.brentq(lambda harm: beyond(harm) - 0.025, 0.1, 0.5, xtol=1e-4)
    entry = answer(spec("1,1,20 0,0,20", DIFFERENCE | {"above": 0.8}))
    (claim,) = entry["claims"]
    assert melded - 0.01 < claim["confidence"]["lower"] < melded
    assert (claim["lower"], claim["holds"], entry["exit"]) == ("1", False, 1)


@pytest.mark.parametrize("missing", [10**3, 10**9])
def test_under_bias_a_few_complete_cases_stay_few(spec, missing):
    """At random, the missing cases add nothing: these are the limits for 1 of 5."""
    found = limits(spec(f"0,1,1 0,0,4 0,,{missing}", SHARE, message_selector={"bias": 1}))
    assert found[1:3] == pytest.approx(clopper_pearson(1, 5), abs=0.015)


def test_smoothing_is_no_evidence(spec):
    rows = "0,1,9 0,,9"
    assert limits(spec(rows, SHARE, smoothing=0.5, **BIAS))[1:3] == limits(spec(rows, SHARE, **BIAS))[1:3]


def test_an_assumption_passes_on_the_doubt_about_a_zero_cell(spec):
    assert limits(spec("0,0,10 0,,90", SHARE, **NO_BETTER)).upper > clopper_pearson(0, 10)[1]


def test_resamples_that_leave_no_member_still_count():
    """Nearly half of them send `opens c` more than 2/3 of the time. The spec alone caps the claim at 1/2."""
    tail = "observed: {counts: {opens c: 66, opens b: 34}, confidence: 0.95}\n"
    found = limits(MONTY + tail + "claims: {c: {event: a, given: {report: opens c}}}")
    assert found.upper == 0.5
    assert 0.3 < found.lower < 1 - 1 / (3 * clopper_pearson(66, 100)[0])


@pytest.mark.parametrize("keys", [{}, BIAS, NO_BETTER])
def test_row_order_does_not_matter(spec, keys):
    backwards = " ".join(reversed(TRIAL.split()))
    assert limits(spec(TRIAL, DIFFERENCE, **keys)) == limits(spec(backwards, DIFFERENCE, **keys))


def test_limits_are_rounded_outwards():
    found = limits(MONTY + "observed: {counts: {opens c: 5, opens b: 5}, confidence: 0.95}\nclaims: {c: {event: a}}")
    assert found.lower < Fraction(1, 3) < found.upper == math.nextafter(found.lower, 1)


def test_labels_past_the_range_of_floats_give_infinite_limits(spec):
    assert limits(spec("0,0,10", {"mean": "y"}, y=(0, "9" * 320)))[1:3] == (0, math.inf)


@pytest.mark.parametrize(
    ("rows", "claim", "level", "reason"),
    [
        (TRIAL, DIFFERENCE, "0.99999999", "resamples allowed"),
        (TRIAL, SHARE, "0." + "9" * 20, "no level within"),
        (f"0,1,{10**13}", SHARE, "0.95", "at most 1,000,000,000,000 cases"),
        (TRIAL, SHARE | {"given": {"task": "y"}}, "0.95", "mentions `task`"),
    ],
)
def test_past_a_limit_it_is_undecided(spec, rows, claim, level, reason):
    with pytest.raises(UndecidedError, match=reason):
        limits(spec(rows, claim, level, tasks={"y": {"y": 1}}))


def test_refitting_has_a_work_limit(spec, monkeypatch):
    monkeypatch.setattr(refit, "MAX_WORK", 10**5)
    entry = answer(spec(TRIAL, SHARE | {"above": 0.1}, **BIAS))
    assert (entry["claims"][0]["holds"], entry["exit"]) == (None, 3)


def random_spec(rng):
    pairs = list(product(range(2), range(3)))
    sets = [[pair] for pair in pairs] + [rng.sample(pairs, rng.randint(2, 5)) for _ in range(3)]
    messages = {f"m{i}": [{"x": x, "y": y} for x, y in own] for i, own in enumerate(sets)}
    whole = {"message": ["m6", "m7"]}
    claims = [SHARE, {"mean": "y", "given": {"x": 1}}, {"mean": "y", "given": whole, "versus": {}, "times": -2}]
    spec = {
        "outcomes": {"x": [0, 1], "y": [0, 1, 2]},
        "messages": messages,
        "observed": {"counts": {name: rng.choice([0, 20, 30, 50]) for name in messages}},
        "claims": {"c": rng.choice(claims)},
        "message_selector": rng.choice([{}, {"bias": 3}, {"rules": [{"when": {"y": 1}, "choose": {"m1": [0, 0.6]}}]}]),
    }
    assumptions = [
        {"mean": "y", "given": {"x": 0}, "at_least": 0.9},
        SHARE | {"given": whole, "versus": {"not": whole}, "times": 1.5, "equals": 0},
    ]
    marginals = [{x: {y: [0.1, 0.25] for y in range(3)} for x in range(2)}, "uniform"]
    return spec | rng.choice([{}, {"assume": [rng.choice(assumptions)]}, {"marginal": rng.choice(marginals)}])


def test_a_resample_has_the_bounds_that_the_exact_engines_give_its_counts():
    """With the extra case at almost no weight, and beside other resamples that must not disturb it."""
    rng, compared = random.Random(0), 0
    for _ in range(100):
        try:
            solver = solver_of(random_spec(rng))
        except InputError:
            continue
        problem, (claim,) = solver.problem, solver.problem.claims
        large = problem.observed._replace(counts=problem.observed.counts * 10**4)
        engine = bootstrap.Bootstrap(problem, large, claim, not solver.family.spreads)
        weights = np.outer(engine.sample.counts, [1, 1, 1])
        weights[0, 0] *= 3
        for sign, exact in zip((-1, 1), bounds_of(solver) or (), strict=False):
            terms, offset, scale = side_of(claim, sign, engine.sample.cell)
            found = engine._values(terms, weights, np.full((len(terms), 3), 1e-3), [0] * len(terms))
            assert sign * (offset + scale * found[1]) == pytest.approx(exact, abs=1e-5)
            compared += 1
    assert compared > 80


@pytest.mark.parametrize(("outcomes", "coarse_weight"), [(5, 1), (5, 10**6), (60, 3)])
def test_refitting_agrees_with_the_single_fit(outcomes, coarse_weight):
    rng = np.random.RandomState(outcomes)
    sets = [[o] for o in range(outcomes - 1)] + [sorted(rng.choice(outcomes, 3, replace=False)) for _ in range(8)]
    sets.append(range(outcomes))
    report, outcome = np.repeat(np.arange(len(sets)), list(map(len, sets))), np.concatenate(sets)
    weights = rng.standard_gamma(2, (len(sets), 4)) * np.array([[1 if len(s) == 1 else coarse_weight] for s in sets])
    fit = refit.Refit(Sample(weights[:, 0], report, outcome), outcome, outcome >= 0)
    found = fit.odds(weights, np.zeros((outcomes, 4)))[-outcomes:]
    for own, x in zip(weights.T, found.T, strict=True):
        exact = maximum_likelihood(outcome, report, list(map(Fraction, own)), outcomes).weights
        best = np.array([weight / sum(exact) for weight in exact])
        ratios = np.bincount(report, best[outcome]) / np.bincount(report, (x / x.sum())[outcome])
        assert own @ np.log(ratios) < 0.011


@pytest.mark.parametrize(
    ("name", "size", "trials"),
    [
        ("binomial, given", 10, 200),
        ("binomial, rare", 30, 200),
        ("mean, rare top value", 10, 100),
        ("difference, near 1", 10, 100),
        ("bias, rare outcome", 30, 50),
        ("bias 1, thin stratum", 30, 50),
        ("assume, rare outcome", 10, 50),
        ("assume, 2 tied arms", 3000, 25),
        ("rules", 5, 40),
        ("ranged marginal", 30, 50),
    ],
)
def test_coverage(tmp_path, monkeypatch, name, size, trials):
    """At a low level, where misses are common enough for a few trials to show too many."""
    monkeypatch.setattr(bootstrap, "USUAL_WORK", 10**5)
    level = Fraction(4, 5)
    found = simulate(population_of(SCENARIOS[name], tmp_path), size, trials, level)
    assert found.covered >= least_plausible(trials, level) and found.unanswered < 0.5

"""The float bounds and influence values behind confidence limits, against the exact engines and their differences."""

import contextlib
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from benchmarks import bench_coverage
from benchmarks.coverage_scenarios import SCENARIOS
from safeprob_cli.claims.intervals.confidence import QuestionLimits
from safeprob_cli.claims.routes import Routes
from safeprob_cli.errors import InputError
from tests.support.running import compiled
from tests.support.sampled import ARMS, GAP_AGAINST_SEEN, MEAN, SHARE, results_of, spec_on

LABELS, RANGE = (0, 1, 2), {"range": [0, 2]}
CLAIMS = [SHARE, MEAN | {"given": {"x": 1}}, MEAN | ARMS, SHARE | ARMS | {"compare": "odds ratio"}]
CLAIMS += [MEAN | ARMS | {"compare": "ratio"}, {"f1": {"predicted": {"x": 1}, "actual": {"y": 1}}}]
ASSUMPTIONS = [MEAN | {"given": {"x": 0}, "at_least": 1}, MEAN | GAP_AGAINST_SEEN | {"times": 1.1, "equals": 0}]


def question_of(spec):
    spec = compiled(spec)
    return next(Routes(spec).questions(spec.claims[0]))[1]


def exact_bounds(spec):
    question = question_of(spec)
    bias = question.spec.bias
    return np.array([float(question.at(bias).extreme(bias, sign).reach.outer) for sign in (-1, 1)])


@pytest.mark.parametrize(
    ("claim", "keys", "y", "coarse_row"),
    [
        (CLAIMS[0], {"message_selector": {"bias": 3}}, LABELS, ("", 2)),
        (CLAIMS[1], {"message_selector": {"bias": 1}}, RANGE, ("", 2)),
        (CLAIMS[1], {"message_selector": {"bias": 4}, "assume": ASSUMPTIONS[1:]}, RANGE, ("", "")),
        (CLAIMS[1], {"marginal": {x: {y: [0.1, 0.22] for y in LABELS} for x in range(2)}}, LABELS, (1, "1..2")),
        (CLAIMS[2], {"message_selector": {"bias": 3}}, RANGE, (1, "1..2")),
        (CLAIMS[2], {"assume": ASSUMPTIONS[1:]}, LABELS, (1, "1..2")),
        (CLAIMS[2], {}, LABELS, ("", 2)),
        (CLAIMS[3], {"assume": ASSUMPTIONS[:1]}, LABELS, (1, "1..2")),
        (CLAIMS[4], {}, LABELS, ("", 2)),
        (CLAIMS[5], {}, LABELS, ("", 2)),
    ],
)
def test_in_a_huge_sample_the_margin_is_that_of_the_delta_method(tmp_path, claim, keys, y, coarse_row):
    """The slope of the exact bound in each row's count gives its standard error.

    A number's fit takes as known how a case with a gap in its labels is split among them, which costs under 0.6%.
    """
    rows = [*product((0, 1), LABELS), (0, ""), (1, ""), coarse_row]
    counts = 10**6 * np.array([41, 52, 37, 33, 58, 46, 23, 19, 17])

    def spec(counts):
        return spec_on(tmp_path, [(*row, n) for row, n in zip(rows, counts, strict=True)], claim, y, **keys)

    question, bounds = question_of(spec(counts)), exact_bounds(spec(counts))
    slopes = np.array([exact_bounds(spec(counts + step)) - bounds for step in 10**4 * np.eye(len(rows), dtype=int)])
    errors = np.sqrt(counts @ (slopes / 10**4) ** 2)
    limits = np.array([float(QuestionLimits(question).limit(question.spec.bias, sign).value) for sign in (-1, 1)])
    assert limits - bounds == pytest.approx([-1.96, 1.96] * errors, rel=0.006 if y is RANGE else 0.003, abs=1e-7)


def random_spec(rng):
    """Few counts on arbitrary messages, with many zeros."""
    pairs = list(product(range(2), range(3)))
    sets = [[pair] for pair in pairs] + [rng.sample(pairs, rng.randint(2, 5)) for _ in range(3)]
    messages = {f"m{i}": [{"x": x, "y": y} for x, y in own] for i, own in enumerate(sets)}
    coarse = {"message": ["m6", "m7"]}
    assumptions = [ASSUMPTIONS[0], SHARE | {"given": coarse, "versus": {"not": coarse}, "times": 1.5, "equals": 0}]
    marginals = [{x: {y: [0.1, 0.25] for y in range(3)} for x in range(2)}, "uniform"]
    spec = {
        "outcomes": {"x": [0, 1], "y": [0, 1, 2]},
        "messages": messages,
        "observed": {"counts": {name: rng.choice([0, 1, 20, 30, 50]) for name in messages}, "confidence": 0.95},
        "claims": {"c": rng.choice([*CLAIMS[:2], CLAIMS[5], {"median": "y"}, MEAN | {"given": coarse, "versus": {}}])},
        "message_selector": rng.choice([{}, {"bias": 3}, {"rules": [{"when": {"y": 1}, "choose": {"m1": [0, 0.6]}}]}]),
    }
    return spec | rng.choice([{}, {"assume": [rng.choice(assumptions)]}, {"marginal": rng.choice(marginals)}])


@pytest.mark.filterwarnings("error")
def test_limits_lie_outside_the_exact_bounds_whatever_the_spec():
    rng, compared = random.Random(0), 0
    for _ in range(40):
        with contextlib.suppress(InputError):
            spec = random_spec(rng)
            (result,), question = results_of(spec), question_of(spec)
            assert result.confidence is not None, (result.reason, spec)
            bias = question.spec.bias
            limits = question.at(bias).claims[0].limits(0.025, False, None)
            lower, upper = (limits.limit(bias, sign).value for sign in (-1, 1))
            slack = Fraction(1, 10**6)
            assert lower - slack <= result.bounds.lower and result.bounds.upper <= upper + slack, spec
            compared += 1
    assert compared > 15


@pytest.mark.parametrize("name", ["20 clusters, rare", "bias 1, thin stratum", "assume, 6 tied arms"])
def test_coverage_where_a_plain_t_interval_falls_far_short(tmp_path, monkeypatch, name):
    monkeypatch.setattr(bench_coverage, "_POPULATION_SIZE", 200_000)
    scenario = SCENARIOS[name]
    samples = bench_coverage.samples_of(scenario, scenario.sizes[0], range(60), tmp_path)
    misses = bench_coverage.count_misses(samples, bench_coverage.truth_of(scenario))
    assert max(misses.lower, misses.upper) <= 5 and misses.answered > 54

"""The normal mean's closed forms against simulation and brute force."""

import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.stats import kstest, norm

from safeprob_cli.commands.inference import analysis
from safeprob_cli.limits.inference import INFERENCE_LEVEL_RANGE, MAX_INFERENCE_MAGNITUDE, MAX_SAMPLE_SIZE, SD_RANGE
from safeprob_cli.model.inference import (
    KINDS_FOR,
    ON_REQUEST,
    EstimationLoss,
    Hypothesis,
    Kind,
    Method,
    Normal,
    Study,
)
from safeprob_cli.model.verdicts import Verdict

FIDUCIAL, POSSIBILITY = Method("fiducial", Kind.FIDUCIAL), Method("possibility", Kind.POSSIBILITY)
UNIT = Study(Normal(1, F(1)), (FIDUCIAL,), F(19, 20))
INF = math.inf


def assess(study):
    return [analysis.assess(study, method, charts=True) for method in study.methods]


def test_fiducial_covers_exactly_yet_is_always_falsely_confident():
    (found,) = assess(UNIT._replace(data=F(0), hypothesis=Hypothesis(False, F(-1, 20), F(1, 20))))
    assert (found.coverage.worst, found.coverage.verdict) == (0.95, Verdict.SAFE)
    assert (found.hypothesis.false_confidence, found.hypothesis.verdict) == (1, Verdict.UNSAFE)
    means = np.random.default_rng(0).normal(found.hypothesis.at, 1, 200_000)
    low, high = np.add.outer(found.interval, means)
    assert ((low <= found.hypothesis.at) & (found.hypothesis.at <= high)).mean() == pytest.approx(0.95, abs=2e-3)
    assert (norm.cdf(-0.05, means) + norm.sf(0.05, means) >= 0.95).all()


@pytest.mark.parametrize("method", [FIDUCIAL, POSSIBILITY], ids=["fiducial", "possibility"])
@pytest.mark.parametrize("level", [0.3, 0.9])
@pytest.mark.parametrize("inside", [True, False])
@pytest.mark.parametrize("ends", [(F(1), F(1)), (F(0), F(1, 2)), (F(-1), F(1)), (F(1), INF), (-INF, F(0))])
def test_belief_and_false_confidence(method, level, inside, ends):
    low, high = map(float, ends)
    means = np.arange(-60_000, 60_001) / 10_000
    if method is FIDUCIAL:
        mass = norm.cdf(high, means, 0.5) - norm.cdf(low, means, 0.5)
        beliefs = mass if inside else 1 - mass
    else:
        true = ((low <= means) & (means <= high)) == inside
        beliefs = true * (1 - 2 * norm.sf(np.minimum(abs(means - low), abs(means - high)), 0, 0.5))
    thetas = np.concatenate([np.arange(-6, 7) / 2, [low - 1e-9, high + 1e-9]]).clip(-3, 3)
    false = thetas[((low <= thetas) & (thetas <= high)) != inside]
    chance = max(norm.pdf(means[beliefs >= level], theta, 0.5).sum() / 10_000 for theta in false)
    (found,) = assess(Study(Normal(16, F(2)), (method,), F(level), F(3, 10), Hypothesis(inside, *ends)))
    assert found.hypothesis.belief == pytest.approx(beliefs[63_000])
    assert found.hypothesis.false_confidence == pytest.approx(chance, abs=2e-4)
    if abs(chance - (1 - level)) > 2e-4:
        assert found.hypothesis.verdict is (Verdict.SAFE if chance < 1 - level else Verdict.UNSAFE)


def test_theory_settles_what_floats_cannot():
    one_sided, wide = (assess(UNIT._replace(hypothesis=Hypothesis(False, F(0), end)))[0] for end in (INF, F(99)))
    assert one_sided.hypothesis.false_confidence == 0.05 == pytest.approx(wide.hypothesis.false_confidence)
    assert (one_sided.hypothesis.verdict, wide.hypothesis.verdict) == (Verdict.SAFE, Verdict.UNSAFE)


@pytest.mark.parametrize("inside", [True, False])
def test_everything_and_nothing(inside):
    study = UNIT._replace(methods=(FIDUCIAL, POSSIBILITY), data=F(2), hypothesis=Hypothesis(inside, -INF, INF))
    assert [found.hypothesis[:3] for found in assess(study)] == [(inside, 0, None)] * 2


@pytest.mark.parametrize(("loss", "power"), [(EstimationLoss.SQUARED, 2), (EstimationLoss.ABSOLUTE, 1)])
def test_actions_and_contour(loss, power):
    study = Study(Normal(4, F(6)), (FIDUCIAL, POSSIBILITY), F(9, 10), F(5), loss=loss)
    distances = norm.isf((np.arange(100_000) + 0.5) / 200_000, 0, 3)
    for found in assess(study):
        assert found.action == pytest.approx((5, (distances**power).mean()), rel=1e-4)
        assert found.interval == pytest.approx(norm.interval(0.9, 5, 3))
    for line in (found.contour.values, found.curves.contour):
        thetas, values = np.array(line).T
        assert values == pytest.approx(2 * norm.sf(abs(thetas - 5), 0, 3))


def test_at_the_limits():
    methods = tuple(Method(kind, kind) for kind in KINDS_FOR[Normal])
    far = F(MAX_INFERENCE_MAGNITUDE)
    for n, sd, level, inside, ends in itertools.product(
        (1, MAX_SAMPLE_SIZE), SD_RANGE, INFERENCE_LEVEL_RANGE, (True, False), ((-far, far), (far - 1, far), (far, far))
    ):
        for found in assess(
            Study(Normal(n, sd), methods, level, far, Hypothesis(inside, *ends), EstimationLoss.SQUARED)
        ):
            assert 0 <= found.hypothesis.belief <= 1 and 0 <= found.hypothesis.false_confidence <= 1
            assert np.isfinite([*found.interval, *found.action]).all()


@pytest.mark.parametrize("theta", [-3, 0, 40])
def test_the_fiducial_distribution_function_is_a_pivot(theta):
    study = Study(Normal(4, F(6)), (FIDUCIAL,), F(19, 20), hypothesis=Hypothesis(True, -INF, F(theta)))
    means = np.random.default_rng(theta + 3).normal(theta, 3, 2000)
    below = [analysis.assess(study._replace(data=F(mean)), FIDUCIAL).hypothesis.belief for mean in means]
    assert kstest(below, "uniform").pvalue > 0.01
    (found,) = assess(study._replace(requested=frozenset(ON_REQUEST)))
    assert found.pivot.verdict is Verdict.SAFE and {distance for _, distance in found.pivot.distances} == {0}


@pytest.mark.parametrize(("loss", "power"), [(EstimationLoss.SQUARED, 2), (EstimationLoss.ABSOLUTE, 1)])
def test_overruns_recur_in_simulation(loss, power):
    study = Study(Normal(4, F(6)), (FIDUCIAL, POSSIBILITY), F(3, 5), F(5), loss=loss, requested=frozenset(ON_REQUEST))
    losses = abs(np.random.default_rng(0).normal(0, 3, 200_000)) ** power
    for found in assess(study):
        assert found.overrun.chance == pytest.approx((losses > found.action.expected_loss / 0.4).mean(), abs=3e-3)
        assert found.overrun.verdict is Verdict.SAFE

"""The binomial's figures against known answers, simulations, and slow versions built from the definitions."""

import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from safeprob_cli.commands.inference.analysis import assess
from safeprob_cli.commands.inference.methods import contours, tails
from safeprob_cli.commands.inference.methods.binomial import contour_table
from safeprob_cli.commands.inference.methods.rounding import judge
from safeprob_cli.commands.inference.result import Approach
from safeprob_cli.limits.inference import CHANCE_RELATIVE_ERROR, INFERENCE_LEVEL_RANGE, PRIOR_RANGE
from safeprob_cli.model.inference import ON_REQUEST, Binomial, EstimationLoss, Hypothesis, Kind, Method, Payoff, Study
from safeprob_cli.model.verdicts import Verdict
from tests.support.binomial import (
    CLOPPER,
    FIDUCIAL,
    GRID,
    JEFFREYS,
    LAPLACE,
    NAMED,
    POSSIBILITY,
    POSTERIORS,
    SKEWED,
    assessed,
    fine_grid,
    inside,
    name,
    outside,
    pmf,
    slow_cdf,
    slow_contour,
)

DRAWS = 200_000
seeded = settings(derandomize=True, deadline=None, database=None)


def draws(n, theta):
    return np.random.default_rng(0).binomial(n, theta, DRAWS)


def test_clopper_pearson_covers_least_beside_an_end():
    found = assessed(18, CLOPPER).coverage
    assert (round(found.worst, 4), found.side, found.verdict) == (0.9547, Approach.BELOW, Verdict.SAFE)
    covered = slow_contour(CLOPPER, 18, np.array([found.at - 1e-9]))[:, 0] > 0.05
    assert covered[draws(18, found.at)].mean() == pytest.approx(found.worst, abs=2e-3)
    assert (pmf(18, GRID) * (slow_contour(CLOPPER, 18, GRID) > 0.05)).sum(0).min() > found.worst + 1e-6


def test_jeffreys_never_covers_a_small_parameter():
    assert assessed(18, JEFFREYS).coverage[:4] == (0, 0, Approach.AT, Verdict.UNSAFE)
    y = np.unique(draws(18, 1e-5))
    assert (stats.beta.ppf(0.025, y + 0.5, 18.5 - y) > 1e-5).all()


@pytest.mark.parametrize(("theta", "known"), [(0.2, 0.0693), (0.5, 0.4807)])
def test_known_contour(theta, known):
    contour = assessed(18, POSSIBILITY, y=7).contour
    assert round(dict(contour.values)[theta], 4) == known
    ratios = np.array([stats.binom.pmf(k, 18, theta) / stats.binom.pmf(k, 18, k / 18) for k in range(19)])
    assert (ratios[draws(18, theta)] <= ratios[7]).mean() == pytest.approx(known, abs=4e-3)


def forecasts(a, b, sequences):
    """The chance that the predictive gave to each trial's result."""
    seen = sequences.cumsum(axis=-1) - sequences
    success = (a + seen) / (a + b + np.arange(sequences.shape[-1]))
    return np.where(sequences, success, 1 - success)


@pytest.mark.parametrize(("method", "known"), [(LAPLACE, 4.6151), (JEFFREYS, 2.8762), (SKEWED, None)])
def test_regret_and_capital_by_playing_every_count(method, known):
    found = assessed(100, method, y=70).gambling
    y = np.arange(101)
    sequences = np.random.default_rng(0).permuted(np.arange(100) < y[:, None], axis=1)
    said = forecasts(*POSTERIORS[method][0], sequences)
    regrets = np.log(np.where(sequences, y[:, None], 100 - y[:, None]) / 100 / said).sum(axis=1)
    assert found.worst_regret == pytest.approx(regrets.max()) == regrets[found.worst_successes]
    assert found.capital == pytest.approx((2 * said[70]).prod()) == math.exp(found.log_capital)
    assert known is None or round(found.worst_regret, 4) == known
    assert method is not LAPLACE or round(found.capital, 1) == 427.3


@pytest.mark.parametrize(
    ("method", "theta", "known"),
    [(JEFFREYS, 0.5, 3.1797), (JEFFREYS, 0.1, 3.1794), (LAPLACE, 0.5, 2.7291), (LAPLACE, 0.1, 3.2405)],
)
def test_known_redundancy(method, theta, known):
    assert round(dict(assessed(1000, method).gambling.redundancy)[theta], 4) == known
    sequences = np.random.default_rng(0).random((2000, 1000)) < theta
    excess = np.log(np.where(sequences, theta, 1 - theta) / forecasts(*POSTERIORS[method][0], sequences))
    assert excess.sum(axis=1).mean() == pytest.approx(known, abs=0.06)


def test_capital_past_a_float_keeps_its_log():
    rich = assessed(2000, LAPLACE, y=2000).gambling
    assert (rich.capital, rich.log_capital) == (math.inf, pytest.approx(2000 * math.log(2) - math.log(2001)))
    poor = assessed(2000, Method("sure", Kind.BETA, (F(10**6), F(1))), y=0).gambling
    assert poor.capital == 0 and -math.inf < poor.log_capital < -1000


@pytest.mark.parametrize("method", [*NAMED, SKEWED], ids=name)
@pytest.mark.parametrize(("n", "level"), [(1, 0.3), (2, 0.9), (7, 0.99), (12, 0.6), (18, 0.95)])
def test_intervals_and_their_coverage(method, n, level):
    lower, upper = np.array([assessed(n, method, level, y).interval for y in range(n + 1)]).T
    if method in POSTERIORS:
        for y in range(n + 1):
            assert lower[y] == 0 or slow_cdf(method, n, y, lower[y]) == pytest.approx((1 - level) / 2)
            assert upper[y] == 1 or slow_cdf(method, n, y, upper[y]) == pytest.approx((1 + level) / 2)
    probes = np.concatenate([fine_grid(n), lower - 1e-10, lower + 1e-10, upper - 1e-10, upper + 1e-10])
    probes = probes.clip(0, 1)
    if method not in POSTERIORS:
        kept = slow_contour(method, n, probes) > 1 - level
        assert lower == pytest.approx(np.where(kept, probes, 1).min(axis=1), abs=1e-9)
        assert upper == pytest.approx(np.where(kept, probes, 0).max(axis=1), abs=1e-9)

    def coverage(thetas):
        return (pmf(n, thetas) * ((lower[:, None] <= thetas) & (thetas <= upper[:, None]))).sum(0)

    found = assessed(n, method, level).coverage
    beside = found.at + {Approach.AT: 0, Approach.BELOW: -1e-10, Approach.ABOVE: 1e-10}[found.side]
    assert found.worst == pytest.approx(coverage(probes).min(), abs=1e-7)
    assert found.worst == pytest.approx(coverage(np.array([beside]))[0], abs=1e-7)
    assert found.verdict is (Verdict.SAFE if found.worst > level - 1e-12 else Verdict.UNSAFE)


ends = st.sampled_from([F(-1), F(0), F(1, 50), F(1, 5), F(1, 3), F(9, 20), F(1, 2), F(4, 5), F(1), F(2)])


@settings(seeded, max_examples=200)
@given(st.sampled_from([*NAMED, SKEWED]), st.integers(1, 14), st.booleans(), ends, ends, st.data())
def test_belief_and_false_confidence(method, n, is_inside, a, b, data):
    level, y = data.draw(st.sampled_from([0.1234, 0.6123, 0.9123])), data.draw(st.integers(0, n))
    hypothesis = Hypothesis(is_inside, min(a, b), max(a, b))
    low, high = float(min(a, b)), float(max(a, b))
    thetas = np.concatenate([fine_grid(n), [low - 1e-10, low, high, high + 1e-10]]).clip(0, 1)
    false = thetas[((low <= thetas) & (thetas <= high)) != is_inside]
    if method in POSTERIORS:
        mass = np.array([slow_cdf(method, n, k, high) - slow_cdf(method, n, k, low, False) for k in range(n + 1)])
        beliefs = mass if is_inside else 1 - mass
    else:
        beliefs = 1 - slow_contour(method, n, false).max(axis=1, initial=0)
    chance = pmf(n, false)[beliefs >= level].sum(0).max(initial=0)
    found = assessed(n, method, level, y, hypothesis=hypothesis).hypothesis
    assert found.belief == pytest.approx(beliefs[y], abs=1e-7)
    assert found.false_confidence == pytest.approx(chance, abs=1e-5)
    assert found.verdict is (Verdict.SAFE if chance <= 1 - level else Verdict.UNSAFE)
    if chance:
        assert stats.binom.pmf(np.flatnonzero(beliefs >= level), n, found.at).sum() == pytest.approx(chance, 1e-4)
    else:
        assert found.at is None


def test_false_confidence_can_peak_away_from_the_hypothesis():
    """A strong prior makes counts near 0 believe in a range far above them."""
    method = Method("high", Kind.BETA, (F(200), F(50)))
    found = assessed(100, method, "0.8", hypothesis=inside("0.58", "0.68")).hypothesis
    y = np.arange(101)
    believes = np.diff(stats.beta.cdf([[0.58], [0.68]], 200 + y, 150 - y), axis=0)[0] >= 0.8
    chances = pmf(100, GRID)[believes].sum(0)
    assert found.at == pytest.approx(GRID[chances.argmax()], abs=1e-3) and 0.1 < found.at < 0.3
    assert found.false_confidence == pytest.approx(chances.max(), abs=1e-4)


def test_an_open_end_leaves_out_the_contours_jump():
    closed = assessed(18, POSSIBILITY, y=7, hypothesis=outside("1/2", math.inf)).hypothesis.belief
    opened = assessed(18, POSSIBILITY, y=7, hypothesis=inside(-math.inf, "1/2")).hypothesis.belief
    assert round(1 - closed, 4) == 0.4807 and opened > closed + 0.1


def test_a_verdict_that_rests_on_rounding_is_undecided():
    """After one success Laplace believes [1/2, 1] to exactly 3/4, and a success has chance up to 1/2."""
    levels = ("0.7499", "0.75", "0.7501")
    found = [assessed(1, LAPLACE, level, hypothesis=inside("1/2", 1)).hypothesis for level in levels]
    assert [each.verdict for each in found] == [Verdict.UNSAFE, Verdict.UNDECIDED, Verdict.SAFE]
    assert found[1].false_confidence == 0.5
    assert "after 1 success is within rounding of the level" in found[1].reason
    assert "~0.5 if it reaches the level but ~0 if not" in found[1].reason


def test_a_figure_that_ties_with_its_limit_blames_no_count():
    found = assessed(1, FIDUCIAL, hypothesis=inside("0.05", 1)).hypothesis
    assert found.verdict is Verdict.UNDECIDED and found.reason.startswith("the figure is within rounding of its limit")


def test_fiducial_coverage_equals_the_level_while_its_intervals_overlap():
    assert assessed(4, FIDUCIAL, F(15, 16)).coverage.verdict is Verdict.SAFE
    assert assessed(4, FIDUCIAL).coverage.worst == pytest.approx(0.95)
    assert assessed(4, FIDUCIAL, F(15, 16) - F(1, 10**15)).coverage.verdict is Verdict.UNDECIDED
    assert assessed(5, FIDUCIAL).coverage.verdict is Verdict.UNSAFE


def test_a_theorem_never_overrules_the_figures():
    assert judge(0.06, 0.06, 0.05, "a theorem", "a tie")[0] is Verdict.UNDECIDED


@pytest.mark.parametrize("n", [26, 1000, 10_000])
@pytest.mark.parametrize("share", [0, 0.01, 0.37, 1])
def test_the_contours_table_shows_the_contour(n, share):
    thetas, values = np.array(contour_table(n, int(share * n), 0.05).values).T
    assert 4 <= len(thetas) <= 13 and values.max() > 0.1 and values.min() > 1e-5
    assert (thetas == thetas.round(5)).all()


@settings(seeded, max_examples=15)
@given(st.integers(1, 40), st.sampled_from([0.37, 0.8123, 0.99]))
def test_the_contour_is_valid(n, level):
    contour = assessed(n, POSSIBILITY, level, n // 3).contour
    thetas, alarms = np.array(contour.false_alarms).T
    slow = slow_contour(POSSIBILITY, n, thetas)
    assert np.array(contour.values)[:, 1] == pytest.approx(slow[n // 3])
    assert alarms == pytest.approx((pmf(n, thetas) * (slow <= 1 - level + 1e-13)).sum(0))
    assert contour.validity is Verdict.VALID and alarms.max() <= 1 - level + 1e-12


def test_the_contours_peaks_fall_outwards():
    cases = [(n, y) for n in range(1, 50) for y in range(n)]
    for n, y in [*cases, *((10**5, y) for y in (0, 1, 30, 50_000, 99_900))]:
        k, count = np.arange(y + 1, n + 1), np.array([y])
        peaks = contours.height(n, count, k, contours.jump(n, count, k))
        assert (np.diff(peaks[peaks > 1e-200]) < 0).all()


@pytest.mark.parametrize(("top", "bottom", "k"), [(1, 2, 5100), (1, 2, 5350), (1, 1000, 40), (999, 1000, 9999)])
def test_tails_are_well_within_the_allowed_error(top, bottom, k):
    n = 10_000
    term = total = top**n
    for count in range(n, k, -1):
        term = term * count * (bottom - top) // ((n - count + 1) * top)
        total += term
    found = tails.at_least(n, k, tails.log_odds(F(top, bottom)))[0]
    assert found == pytest.approx(total / bottom**n, rel=CHANCE_RELATIVE_ERROR / 1000, abs=0)


def test_a_tail_too_small_for_a_float_parameter():
    """Beta(a, 1) has the distribution function theta^a, and Beta(1, b) is its mirror."""
    assert expit(-5000) == 0
    assert tails.beta_below(1e-3, 1, -5000)[0] == pytest.approx(math.exp(-5), rel=1e-12)
    assert tails.beta_below(1, 1e-9, 5000)[0] == pytest.approx(-math.expm1(-5e-6), rel=1e-9)


def floats_in(value):
    if isinstance(value, tuple):
        return [number for part in value for number in floats_in(part)]
    return [value] if isinstance(value, float) else []


EXTREME = [Method(f"{a} {b}", Kind.BETA, (a, b)) for a, b in itertools.product(PRIOR_RANGE, repeat=2)]


@pytest.mark.parametrize("method", [*NAMED, *EXTREME], ids=name)
@pytest.mark.parametrize(
    ("n", "y", "level", "loss"),
    [
        (1, 0, 0, EstimationLoss.ABSOLUTE),
        (1, 1, 1, EstimationLoss.WEIGHTED_SQUARED),
        (300, 300, 1, EstimationLoss.SQUARED),
        (300, 0, 0, None),
    ],
)
def test_at_the_limits(method, n, y, level, loss):
    study = Study(Binomial(n), (method,), INFERENCE_LEVEL_RANGE[level], F(y), inside(F(1, 10**900), "0.7"), loss)
    requested = frozenset(ON_REQUEST if n == 1 else ())
    found = assess(study._replace(bet=(Payoff(F(0), F(1, 3), F(10**50)),), requested=requested), method, charts=True)
    assert not np.isnan(floats_in(found)).any()
    assert 0 <= found.interval[0] <= found.interval[1] <= 1
    assert all(0 <= chance <= 1 for chance in (found.coverage.worst, *found.hypothesis[:2]))
    if method in (CLOPPER, POSSIBILITY):
        assert found.coverage.verdict is found.hypothesis.verdict is Verdict.SAFE
    elif method is not FIDUCIAL:
        assert found.coverage.verdict is Verdict.UNSAFE


@pytest.mark.parametrize("n", [18, 3000])
def test_curves_are_short_and_keep_the_worst_dip(n):
    study = Study(Binomial(n), (JEFFREYS, FIDUCIAL, POSSIBILITY), F(19, 20), F(n // 3))
    found = [assess(study, method, charts=True) for method in study.methods]
    lines = [result.curves for result in found]
    for result, each in zip(found, lines, strict=True):
        thetas, coverage = np.array(each.coverage).T
        assert len(thetas) <= 2000 and (thetas[0], thetas[-1]) == (0, 1) and (np.diff(thetas) >= 0).all()
        assert coverage.min() == pytest.approx(result.coverage.worst)
    assert dict(lines[0].redundancy)[0.5] == dict(found[0].gambling.redundancy)[0.5]
    assert len(lines[2].contour) <= 2000 and max(value for _, value in lines[2].contour) == 1
    theta = 0.5 if n == 18 else 0.35
    assert np.interp(theta, *np.array(lines[2].contour).T) == pytest.approx(dict(found[2].contour.values)[theta], 1e-3)

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.optimise import normal_equations
from safeprob_cli.numerics.optimise.likelihood import determines, maximum_likelihood
from tests.support.games import cells, force_sparse, message_lists, weights_of

# Rubin, Stern and Vehovar (1995): attendance by independence, each yes, no or not known.
SLOVENIA = (
    [[0], [1], [0, 1], [2], [3], [2, 3], [0, 2], [1, 3], [0, 1, 2, 3]],
    [1439, 78, 159, 16, 16, 32, 144, 54, 136],
)
MONOTONE = [[0], [1], [0, 1], [2], [3], [2, 3]]


def fit(messages, counts, outcomes=None, smoothing=0):
    outcomes = outcomes or max(map(max, messages)) + 1
    estimate = maximum_likelihood(*cells(messages), list(map(Fraction, counts)), outcomes, Fraction(smoothing))
    total = sum(estimate.weights)
    return estimate, [Fraction(weight, total) for weight in estimate.weights]


def check_optimal(messages, counts, estimate, p, smoothing=0):
    """The optimality conditions, in fractions."""
    total = sum(counts) + smoothing * len(p)
    gradient = [smoothing / (total * chance) if smoothing else 0 for chance in p]
    for message, count in zip(messages, counts, strict=True):
        pull = Fraction(count) / total / sum(p[x] for x in message)
        for x in message:
            gradient[x] += pull
    slack = 0 if estimate.exact else 1e-15
    for slope, chance in zip(gradient, p, strict=True):
        assert slope - 1 <= slack and (chance == 0 or 1 - slope <= slack)


@st.composite
def samples(draw, skew):
    messages = draw(message_lists())
    return messages, draw(weights_of(len(messages), skew))


def test_slovenia():
    estimate, p = fit(*SLOVENIA)
    assert float(p[0]) == pytest.approx(0.891959, abs=5e-7)
    assert estimate.unique and not estimate.exact
    check_optimal(*SLOVENIA, estimate, p)


def test_liver_scans():
    """Drum and Christacopoulos (1972)."""
    estimate, p = fit(MONOTONE, [231, 32, 166, 27, 54, 140])
    assert estimate.exact
    assert float(p[0] / (p[0] + p[2])) == pytest.approx(0.83647, abs=5e-6)


def test_long_fractions_are_proved():
    counts = [2310017, 320009, 1660003, 270001, 540041, 1400017]
    estimate, p = fit(MONOTONE, counts)
    assert estimate.exact
    assert p[0] == Fraction(counts[0], sum(counts[:2])) * Fraction(sum(counts[:3]), sum(counts))


def test_what_was_never_seen_gets_nothing():
    assert fit([[0], [0, 1]], [9, 1], outcomes=3)[0][:3] == ([1, 0, 0], True, True)


def test_a_zero_with_no_slack_is_still_exactly_zero():
    assert fit([[0], [2], [0, 1], [1, 2]], [1, 1, 1, 1])[0][:3] == ([1, 0, 1], True, True)


def test_smoothing_reaches_outcomes_in_no_report():
    assert fit([[0], [1, 2]], [3, 2], outcomes=5, smoothing="1/2")[0][:3] == ([7, 3, 3, 1, 1], True, True)


def test_rare_complete_cases_decide_the_odds():
    assert fit([[0], [1], [0, 1]], [1, 2, 10**12])[0][:3] == ([1, 2], True, True)


def test_outcomes_that_no_report_tells_apart_share_evenly():
    estimate, _ = fit([[0], [1, 2, 3]], [1, 1])
    assert estimate[:3] == ([3, 1, 1, 1], True, False)
    assert determines(estimate, np.array([5.0, 2, 2, 2]))
    assert not determines(estimate, np.array([0.0, 1, 0, 0]))
    assert not determines(estimate, 1e12 + np.array([0.0, 1, 2, 3]))


def test_variables_never_seen_together_come_out_independent():
    estimate, _ = fit([[0, 1], [2, 3], [0, 2], [1, 3]], [1, 2, 3, 4])
    assert estimate[:3] == ([3, 4, 6, 8], True, False)
    assert determines(estimate, np.array([1.0, 1, 0, 0]))
    assert not determines(estimate, np.array([1.0, 0, 0, 1]))


@pytest.mark.parametrize("large", [10**40, 10**400])
def test_counts_too_uneven_to_certify_are_undecided(large):
    with pytest.raises(UndecidedError):
        fit([[0], [1], [0, 1]], [1, 2, large])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(samples(skew=11), st.sampled_from([0, 0, Fraction(1, 2)]))
def test_optimality_conditions(sample, smoothing):
    check_optimal(*sample, *fit(*sample, smoothing=smoothing), smoothing)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(samples(skew=0))
def test_the_optimal_face_agrees_with_linear_programming(sample):
    estimate, p = fit(*sample)
    matrix = np.array([[x in message for x in range(len(p))] for message in [*sample[0], range(len(p))]], float)
    face = {"A_eq": matrix, "b_eq": matrix @ np.array(p, float)}
    pinned = []
    for function, chance in zip(np.eye(len(p)), p, strict=True):
        low, high = linprog(function, **face).fun, -linprog(-function, **face).fun
        pinned.append(high - low < 1e-7)
        assert determines(estimate, function) == pinned[-1]
        assert (chance > 0) == (high > 1e-7)
    assert estimate.unique == all(pinned)


@pytest.mark.parametrize("budget", [0, 200, 10**9])
@pytest.mark.parametrize("smoothing", [0, Fraction(1, 100)])
def test_sparse_methods_agree_with_the_dense_one(monkeypatch, budget, smoothing):
    """Two variables of 12 values that are seen together only once, so there are few rows and many ties."""
    grid = np.arange(144).reshape(12, 12)
    sample = [*grid.tolist(), *grid.T.tolist(), [5]], range(1, 26)
    dense, expected = fit(*sample, smoothing=smoothing)
    force_sparse(monkeypatch)
    monkeypatch.setattr(normal_equations, "CHEAP_FLOPS_A_CELL", budget)
    sparse, p = fit(*sample, smoothing=smoothing)
    assert sparse.unique == dense.unique == bool(smoothing)
    assert np.array(p, float) == pytest.approx(np.array(expected, float), rel=1e-9)


def test_small_problems_do_not_import_scipy():
    script = (
        "import sys, numpy; from safeprob_cli.numerics.optimise.likelihood import maximum_likelihood;"
        "maximum_likelihood(numpy.array([0, 0, 1]), numpy.array([0, 1, 1]), [9, 1], 2);"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", script]) == 0

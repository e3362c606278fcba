import cvxpy as cp
import numpy as np
import pytest
from hypothesis import example, given, settings

from benchmarks.equilibria import log_equilibrium
from benchmarks.instances import overlapping
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.optimise import interior, normal_equations
from tests.support.games import CHAIN, DICE, FOUR, MONTY, check, force_sparse, game, games, greatest_entropy, log_loss


def rcar_vector(cell_outcome, equilibrium):
    """It sums to at most 1 over every report just if the selector is worst (van Ommen et al. 2016)."""
    return np.array([equilibrium.predictions[cell_outcome == x].min() for x in range(cell_outcome.max() + 1)])


@pytest.mark.parametrize(
    ("case", "value"), [(MONTY, 0.6365142), (DICE, 1.3296613), (FOUR, 0.8675632), (CHAIN, 0.6591674)]
)
def test_known_values(case, value):
    found = log_equilibrium(*game(*case))
    check(game(*case), found, log_loss, 1e-13)
    assert found.value == pytest.approx(value, abs=5e-8)


def test_monty_hall_predicts_thirds():
    case = game(*MONTY)
    found = log_equilibrium(*case)
    assert found.predictions == pytest.approx([1 / 3, 2 / 3] * 2, abs=1e-13)
    assert rcar_vector(case[0], found) == pytest.approx([1 / 3, 2 / 3, 2 / 3], abs=1e-13)


def test_a_report_that_is_never_sent_still_has_a_prediction():
    found = log_equilibrium(*game(*CHAIN))
    assert found.joint[2:4].tolist() == [0, 0]
    assert found.predictions[2:4] == pytest.approx([3 / 5, 2 / 5], abs=1e-12)


def test_a_tight_report_that_is_never_sent():
    found = log_equilibrium(*game(CHAIN[0], [1] * 4))
    assert found.joint[2:4].tolist() == [0, 0]
    assert found.predictions == pytest.approx([1 / 2] * 6, abs=2e-7)


def test_equally_bad_selectors_give_the_symmetric_one():
    square_with_a_copy = [[0, 1], [1, 2], [2, 3], [0, 3]] * 2
    assert log_equilibrium(*game(square_with_a_copy, [1] * 4)).joint == pytest.approx([1 / 16] * 16, abs=1e-9)


def test_tiny_probabilities_are_as_accurate_as_large_ones():
    found = log_equilibrium(*game([[0, 1], [2, 3], [2, 4]], [10**12, 10**12, 1, 1, 1]))
    assert found.predictions[2:] == pytest.approx([1 / 3, 2 / 3] * 2, abs=1e-9)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(games(skew=1))
def test_value_agrees_with_cvxpy(case):
    def entropy(joint):
        return -cp.sum(cp.rel_entr(joint, cp.sum(joint) * np.ones(joint.size)))

    assert log_equilibrium(*case).value == pytest.approx(greatest_entropy(case, entropy), abs=1e-6)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(games(skew=14))
@example(game([[0, 1], [1, 2]], [2, 1, 3 * 10**12]))
@example(game([[0, 1], [1, 2]], [1, 10**250, 10**250]))
def test_skewed_marginals_are_certified(case):
    found = log_equilibrium(*case)
    check(case, found, log_loss, 1e-10)
    assert np.bincount(case[1], rcar_vector(case[0], found)[case[0]]).max() <= 1 + 1e-12


@pytest.mark.parametrize("layout", ["scattered", "ranges"])
@pytest.mark.parametrize("budget", [0, 10**9])
def test_direct_and_iterative_methods_agree(monkeypatch, layout, budget):
    case = game(*overlapping(200, layout, seed=1))
    dense = log_equilibrium(*case)
    force_sparse(monkeypatch)
    monkeypatch.setattr(normal_equations, "CHEAP_FLOPS_A_CELL", budget)
    found = log_equilibrium(*case)
    check(case, found, log_loss, 1e-10)
    assert found.predictions == pytest.approx(dense.predictions, abs=1e-8)


def test_no_certificate_is_undecided(monkeypatch):
    monkeypatch.setattr(interior, "MAX_BARRIER_STEPS", 1)
    with pytest.raises(UndecidedError, match="duality gap"):
        log_equilibrium(*game(*CHAIN))

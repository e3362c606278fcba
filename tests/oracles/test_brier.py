import cvxpy as cp
import numpy as np
import pytest
from hypothesis import example, given, settings

from benchmarks.equilibria import brier_equilibrium, log_equilibrium
from benchmarks.instances import overlapping
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.optimise import brier, brier_multipliers, normal_equations
from tests.support.games import CHAIN, DICE, FOUR, MONTY, brier_loss, check, game, games, greatest_entropy


@pytest.mark.parametrize(("case", "value"), [(MONTY, 4 / 9), (DICE, 13 / 18), (CHAIN, 7 / 15)])
def test_known_values(case, value):
    found = brier_equilibrium(*game(*case))
    check(game(*case), found, brier_loss, 1e-13)
    assert found.value == pytest.approx(value, abs=1e-13)


def test_the_worst_selector_can_depend_on_the_loss():
    found = brier_equilibrium(*game(*FOUR))
    assert found.value == pytest.approx(0.5595443, abs=5e-8)
    assert found.joint[1] == pytest.approx(11 / 3 - 2 * 3**0.5, abs=1e-12)
    assert log_equilibrium(*game(*FOUR)).joint[1] == pytest.approx(1 / 6, abs=1e-12)


def test_on_a_graph_it_does_not():
    case = game([[0, 1], [0, 2], [1, 2], [2, 3], [3, 4]], [3, 4, 5, 2, 7])
    assert brier_equilibrium(*case).joint == pytest.approx(log_equilibrium(*case).joint, abs=1e-10)


def test_a_tight_report_that_is_never_sent():
    found = brier_equilibrium(*game(CHAIN[0], [1] * 4))
    assert found.joint[2:4].tolist() == [0, 0]
    assert found.predictions == pytest.approx([1 / 2] * 6, abs=2e-7)


def test_equally_bad_selectors_give_the_symmetric_one():
    square_with_a_copy = [[0, 1], [1, 2], [2, 3], [0, 3]] * 2
    found = brier_equilibrium(*game(square_with_a_copy, [1] * 4))
    assert found.joint == pytest.approx([1 / 16] * 16, abs=1e-9)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(games(skew=1))
def test_value_agrees_with_cvxpy(case):
    expected = greatest_entropy(case, lambda joint: cp.sum(joint) - cp.quad_over_lin(joint, cp.sum(joint)))
    assert brier_equilibrium(*case).value == pytest.approx(expected, abs=1e-6)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(games(skew=14))
@example(game([[1, 2, 3], [0, 1, 4], [2, 4], [0, 3, 4]], [3, 20000, 3, 10000, 10000]))
@example(game([[0, 1], [1, 2]], [1, 10**250, 10**250]))
def test_skewed_marginals_are_certified(case):
    check(case, brier_equilibrium(*case), brier_loss, 1e-10)


def test_ranges_with_a_skewed_marginal():
    messages, weights = overlapping(400, "ranges", seed=1)
    case = game(messages, [weight**6 for weight in weights])
    check(case, brier_equilibrium(*case), brier_loss, 1e-10)


def test_a_few_large_reports():
    weights = (10 ** np.random.default_rng(0).uniform(0, 12, 600)).tolist()
    case = game([list(range(400)), list(range(200, 600)), list(range(0, 600, 2))], weights)
    check(case, brier_equilibrium(*case), brier_loss, 1e-10)


def test_the_direct_method_takes_over_where_the_iterative_one_stalls(monkeypatch):
    case = game(*overlapping(300, "scattered", seed=1))
    monkeypatch.setattr(brier, "CHEAP_FLOPS_A_CELL", 0)
    with monkeypatch.context() as patch:
        patch.setattr(normal_equations, "MAX_FACTOR_ENTRIES", 0)
        iterative = brier_equilibrium(*case)
        check(case, iterative, brier_loss, 1e-8)
        monkeypatch.setattr(brier_multipliers, "MAX_MULTIPLIER_STEPS", 1)
        with pytest.raises(UndecidedError, match="did not converge"):
            brier_equilibrium(*case)
    assert brier_equilibrium(*case).predictions == pytest.approx(iterative.predictions, abs=1e-6)

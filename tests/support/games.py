"""Small random games over arrays, and the checks that every equilibrium must pass."""

import cvxpy as cp
import numpy as np
from hypothesis import strategies as st

from safeprob_cli.numerics.optimise import normal_equations

MONTY = [[0, 1], [0, 2]], [1, 1, 1]
DICE = [[0, 1, 2, 3], [2, 3, 4, 5]], [1] * 6
FOUR = [[0, 1], [1, 2, 3]], [2, 2, 1, 1]
CHAIN = [[0, 1], [1, 2], [2, 3]], [1, 1, 1, 2]


def cells(messages):
    return np.concatenate(messages), np.repeat(np.arange(len(messages)), [len(m) for m in messages])


def game(messages, weights):
    return *cells(messages), np.array([weight / sum(weights) for weight in weights])


def weights_of(count, skew):
    weight = st.builds(lambda digit, power: digit * 10**power, st.integers(1, 3), st.integers(0, skew))
    return st.lists(weight, min_size=count, max_size=count)


@st.composite
def message_lists(draw):
    """Messages, often nested or repeated, that cover the outcomes from 0 up."""
    drawn = draw(st.lists(st.sets(st.integers(0, 6), min_size=1, max_size=4), min_size=1, max_size=8))
    used = sorted(set().union(*drawn))
    return [sorted(map(used.index, message)) for message in drawn]


@st.composite
def games(draw, skew):
    messages = draw(message_lists())
    return game(messages, draw(weights_of(max(map(max, messages)) + 1, skew)))


def force_sparse(patch):
    patch.setattr(normal_equations, "MAX_DENSE_ENTRIES", 0)


def log_loss(q, place):
    return -np.log(q[place])


def brier_loss(q, place):
    return ((q - np.eye(len(q))[place]) ** 2).sum()


def check(case, found, loss, gap):
    """Recompute the certificate from its definition, one cell at a time."""
    outcome, report, p = case
    assert found.joint.min() >= 0 and found.predictions.min() >= 0
    np.testing.assert_allclose(np.bincount(outcome, found.joint), p, rtol=1e-12)
    np.testing.assert_allclose(np.bincount(report, found.predictions), 1, rtol=1e-12)
    worst, least = np.zeros(len(p)), 0
    for r in range(report[-1] + 1):
        said, joint = found.predictions[report == r], found.joint[report == r]
        for place, x in enumerate(outcome[report == r]):
            worst[x] = max(worst[x], loss(said, place))
            least += joint[place] * loss(joint / joint.sum(), place) if joint[place] else 0
    assert abs(found.value - p @ worst) <= 1e-13
    assert abs(found.value - least - found.gap) <= 1e-13
    assert found.gap <= gap


def greatest_entropy(case, entropy):
    """The value of the game by CVXPY, from the selector's side."""
    outcome, report, p = case
    joint = cp.Variable(len(outcome), nonneg=True)
    total = sum(entropy(joint[report == r]) for r in range(report[-1] + 1))
    marginal = np.eye(len(p))[outcome].T @ joint == p
    return cp.Problem(cp.Maximize(total), [marginal]).solve("CLARABEL")

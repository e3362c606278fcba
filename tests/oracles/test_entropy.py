"""The marginal of greatest entropy, against closed forms and CVXPY."""

import math
import random
from fractions import Fraction as F
from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.lp.polytope import Polytope, Row
from safeprob_cli.numerics.lp.program import LinearProgram
from safeprob_cli.numerics.optimise import entropy
from safeprob_cli.numerics.optimise.logarithms import coprime_basis

TINY = F(1, 10**400)


def event(columns, low, high):
    return Row(dict.fromkeys(columns, 1), low, high)


def mean(faces, value):
    return Row({j: j + 1 for j in range(faces)}, value, value)


def distributions(columns, rows):
    return Polytope(columns, [event(range(columns), 1, 1), *rows])


def solve(owners, rows):
    found = entropy.max_entropy(distributions(len(owners), rows), np.array(owners), max(owners) + 1)
    whole = sum(found.weights)
    return [F(weight, whole) for weight in found.weights], found.exact


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], [1]),
        ([event([0], F(1, 10), F(1, 2))], [F(1, 3)] * 3),
        ([event([0, 1], F(9, 10), F(9, 10))], [F(9, 20), F(9, 20), F(1, 20), F(1, 20)]),
        ([event([0], F(1, 3), F(1, 3))], [F(1, 3)] * 3),
        ([event([0], F(28, 100), F(70, 100))], [F(1, 2)] * 2),
        ([event([0], F(1, 2), 1)], [F(1, 2)] * 2),
        ([event([0], F(1, 2), 1), event([1], 0, F(1, 10))], [F(1, 2), F(1, 10), F(1, 5), F(1, 5)]),
        ([event([0], F(1, 2) + F(1, 10**30), 1)], [F(1, 2) + F(1, 10**30), F(1, 2) - F(1, 10**30)]),
        ([event([0, 1], F(0.9), 1)], [F(0.9) / 2, F(0.9) / 2, 1 - F(0.9)]),
        ([event([1, 2], 0, TINY)], [1 - TINY, TINY / 2, TINY / 2]),
        ([mean(3, 3)], [0, 0, 1]),
        ([mean(3, F(17, 7))], [F(1, 7), F(2, 7), F(4, 7)]),
        (
            [event([0, 1], F(3, 10), F(3, 10)), event([0, 2], F(2, 5), F(2, 5))],
            [F(3, 25), F(9, 50), F(7, 25), F(21, 50)],
        ),
    ],
)
def test_rational_answers_are_proved(rows, expected):
    assert solve(range(len(expected)), rows) == (expected, True)


@pytest.mark.parametrize(("faces", "value"), [(6, F(9, 2)), (300, 2), (3, F(17, 7) + F(1, 10**25))])
def test_a_die_with_a_known_mean_is_geometric(faces, value):
    steps = np.arange(faces)
    rate = brentq(lambda t: np.exp(t * steps) @ (steps + 1 - float(value)), -2, 2, xtol=1e-16)
    marginal, exact = solve(range(faces), [mean(faces, value)])
    assert not exact
    expected = np.exp(rate * steps) / np.exp(rate * steps).sum()
    assert np.array(marginal, float) == pytest.approx(expected, rel=1e-10, abs=1e-90)


def test_only_impossible_outcomes_get_zero():
    marginal, exact = solve(range(8), [mean(6, F(9, 2)), event([6], 0, TINY), event([7], 0, 0)])
    assert not exact
    assert round(marginal[5], 4) == F("0.3475")
    assert 0 < marginal[6] < 1e-25
    assert marginal[7] == 0


def test_cells_auxiliaries_and_outcomes_without_columns():
    rows = [event([0, 1, 2], 1, 1), Row({2: 1, 3: -1}, None, 0), Row({3: 5}, None, 1), Row({4: 1}, 2, None)]
    assert entropy.max_entropy(Polytope(5, rows), np.array([0, 0, 2, -1, -1]), 3) == ([4, 0, 1], True)


def test_many_ranges_are_proved_without_a_program_for_each(monkeypatch):
    monkeypatch.setattr(entropy, "MAX_ENTROPY_PROOF_SIZE", 0)
    caps = [F(1, prime) for prime in (101, 103, 107, 109)]
    marginal, exact = solve(range(6), [event([j], 0, cap) for j, cap in enumerate(caps)])
    assert exact
    assert marginal == caps + [(1 - sum(caps)) / 2] * 2


@pytest.mark.parametrize("wrong", [[0.2, 0.3, 0.5], [0.25 + 1e-6, 0.25 - 1e-6, 0.5], [1 / 3] * 3])
def test_a_wrong_guess_is_never_returned(monkeypatch, wrong):
    monkeypatch.setattr(entropy, "log_marginals", lambda *_: [np.log(wrong).tolist()])
    with pytest.raises(UndecidedError, match="greatest entropy"):
        solve(range(3), [event([2], F(1, 2), 1)])


def random_case(seed):
    rng = random.Random(seed)
    outcomes = rng.randint(2, 8)
    owners = [*range(outcomes), *rng.choices(range(outcomes), k=rng.choice([0, 0, 5, 15]))]
    counts = [1] + [rng.choice([0, 1, 1, 2, 5, 17]) for _ in owners[1:]]
    rows = []
    for _ in range(rng.randint(1, 6)):
        numbers = rng.choice([[0, 1], [0, 0, 0, 1], [0, 1, -1, 2, 7]])
        terms = {j: rng.choice(numbers) for j in range(len(owners))}
        middle = F(sum(a * counts[j] for j, a in terms.items()), sum(counts))
        rows.append(Row(terms, *(rng.choice([None, middle, middle, middle + F(s, 20)]) for s in (-1, 1))))
    return owners, rows


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**9))
def test_agrees_with_cvxpy(seed):
    owners, rows = random_case(seed)
    marginal, _ = solve(owners, rows)
    sums = np.equal.outer(range(len(marginal)), owners).astype(int)
    program = LinearProgram(distributions(len(owners), rows))
    possible = [program.maximize(dict(enumerate(own))).value > 0 for own in sums.tolist()]
    assert [p > 0 for p in marginal] == possible
    x = cp.Variable(len(owners), nonneg=True)
    constraints = [cp.sum(x) == 1]
    for terms, low, high in rows:
        total = np.array(list(terms.values())) @ x
        constraints += [s * total <= float(s * b) for s, b in ((-1, low), (1, high)) if b is not None]
    cp.Problem(cp.Maximize(cp.sum(cp.entr(sums[possible] @ x))), constraints).solve(cp.CLARABEL)
    assert np.array(marginal, float) == pytest.approx(sums @ x.value, abs=2e-4)


@settings(derandomize=True)
@given(st.lists(st.integers(1, 5000), max_size=8))
def test_a_coprime_basis_builds_every_number(numbers):
    basis = coprime_basis(numbers, 100)
    assert all(math.gcd(a, b) == 1 for a, b in combinations(basis, 2))
    for number in numbers:
        for base in basis:
            while number % base == 0:
                number //= base
        assert number == 1

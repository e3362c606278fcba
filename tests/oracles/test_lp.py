"""Exact linear programs, against vertex enumeration and against their own certificates."""

import random
from fractions import Fraction as F
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.bench_lp import bias, ranges
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits import numerics as limits
from safeprob_cli.numerics.lp import highs, rational_lu
from safeprob_cli.numerics.lp.basis_guess import BasisGuesser
from safeprob_cli.numerics.lp.polytope import Polytope, Row
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram, UnboundedError
from safeprob_cli.numerics.lp.simplex import Basis
from safeprob_cli.numerics.progress import listening

PLAIN = [0, 0, 1, 1, 1, -1, -1, 2, -3, F(1, 2), F(1, 3)]
NASTY = [*PLAIN, 2**70 + 1, -(10**400), F(1, 10**30), F(-1, 10**400), F(0.1), 1 + F(1, 10**20), F(1, 10**10)]


def total(terms, point):
    return sum(a * point.get(j, 0) for j, a in terms.items())


def contains(polytope, point):
    return all(x >= 0 for x in point.values()) and all(
        (low is None or low <= total(terms, point)) and (high is None or total(terms, point) <= high)
        for terms, low, high in polytope.rows
    )


def meet(planes, size):
    table = [[F(terms.get(j, 0)) for j in range(size)] + [F(right)] for terms, right in planes]
    for j in range(size):
        at = next((i for i in range(j, size) if table[i][j]), None)
        if at is None:
            return None
        table[j], table[at] = table[at], table[j]
        lead = [a / table[j][j] for a in table[j]]
        table = [[a - row[j] * b for a, b in zip(row, lead, strict=True)] for row in table]
        table[j] = lead
    return {j: row[-1] for j, row in enumerate(table) if row[-1]}


def vertices(polytope):
    planes = [({j: 1}, 0) for j in range(polytope.columns)]
    planes += [(row.terms, bound) for row in polytope.rows for bound in {row.low, row.high} - {None}]
    points = (meet(chosen, polytope.columns) for chosen in combinations(planes, polytope.columns))
    return [point for point in points if point is not None and contains(polytope, point)]


def rays(polytope):
    cone = [Row(terms, *(None if b is None else 0 for b in bounds)) for terms, *bounds in polytope.rows]
    return vertices(Polytope(polytope.columns, [*cone, Row(dict.fromkeys(range(polytope.columns), 1), 1, 1)]))


def assert_certified(polytope, objective, optimum):
    assert contains(polytope, optimum.point)
    assert all(optimum.point.values()) and all(optimum.duals.values())
    paid, bound = dict.fromkeys(range(polytope.columns), 0), 0
    for i, y in optimum.duals.items():
        row = polytope.rows[i]
        bound += y * (row.high if y > 0 else row.low)
        for j, a in row.terms.items():
            paid[j] += y * a
    assert all(paid[j] >= objective.get(j, 0) for j in paid)
    assert total(objective, optimum.point) == optimum.value == bound


def assert_agrees(polytope, objectives):
    program, corners = LinearProgram(polytope), vertices(polytope)
    directions = rays(polytope) if corners else []
    for objective in objectives:
        if not corners:
            with pytest.raises(InfeasibleError) as caught:
                program.maximize(objective)
            assert not vertices(Polytope(polytope.columns, [polytope.rows[i] for i in caught.value.rows]))
        elif any(total(objective, ray) > 0 for ray in directions):
            with pytest.raises(UnboundedError):
                program.maximize(objective)
        else:
            optimum = program.maximize(objective)
            assert optimum.value == max(total(objective, corner) for corner in corners)
            assert optimum.point in corners
            assert_certified(polytope, objective, optimum)


def small_case(rng, numbers):
    columns = rng.choice([0, 1, 2, 3, 3, 3, 4])

    def terms():
        return {j: rng.choice(numbers) for j in range(columns) if rng.random() < 0.8}

    inside = {j: abs(a) for j, a in terms().items()}
    rows = [Row(dict.fromkeys(range(columns), 1), None, sum(inside.values()))] * rng.randrange(3)
    for _ in range(rng.randrange(4)):
        row = terms()
        middle = total(row, inside) if rng.random() < 0.8 else rng.choice(numbers)
        low, high = (rng.choice([None, middle, middle + s * abs(rng.choice(numbers))]) for s in (-1, 1))
        rows.append(Row(row, low, high))
    return Polytope(columns, rows), [terms() for _ in range(3)]


@settings(derandomize=True, deadline=None, max_examples=250)
@given(st.integers(0, 10**9), st.sampled_from([PLAIN, NASTY]))
def test_agrees_with_vertex_enumeration(seed, numbers):
    assert_agrees(*small_case(random.Random(seed), numbers))


@pytest.mark.parametrize("seed", range(4))
def test_any_guess_is_repaired(monkeypatch, seed):
    rng = random.Random(seed)

    def nonsense(guesser, *_):
        program = guesser._program
        bounds = {~v: b for side in (program.low, program.high) for v, b in side.items() if v < 0}
        columns = {j for j in range(len(program.columns)) if rng.random() < 0.6}
        return Basis(columns, {i: b for i, b in bounds.items() if rng.random() < 0.6})

    monkeypatch.setattr(BasisGuesser, "guess", nonsense)
    monkeypatch.setattr(BasisGuesser, "refine", nonsense)
    for _ in range(30):
        assert_agrees(*small_case(rng, rng.choice([PLAIN, NASTY])))


def test_beale_cycling_example_ends(monkeypatch):
    monkeypatch.setattr(BasisGuesser, "guess", lambda *_: Basis(set(), {}))
    monkeypatch.setattr(BasisGuesser, "refine", lambda *_: Basis(set(), {}))
    rows = [
        Row({0: F(1, 4), 1: -8, 2: -1, 3: 9}, None, 0),
        Row({0: F(1, 2), 1: -12, 2: F(-1, 2), 3: 3}, None, 0),
        Row({2: 1}, None, 1),
    ]
    assert LinearProgram(Polytope(4, rows)).maximize({0: F(3, 4), 1: -20, 2: F(1, 2), 3: -6}).value == F(5, 4)


@pytest.mark.parametrize(
    ("rows", "conflict"),
    [
        ([Row({0: 1}, 0, 1), Row({1: 1}, 1, 1 - F(1, 10**40))], (1,)),
        ([Row({0: 1}, 0, 1), Row({}, F(1, 10**400), None)], (1,)),
        ([Row({0: 1, 1: 1}, 1, 1), Row({2: 1}, 0, 1), Row({0: 1}, 1 + F(1, 10**400), None)], (0, 2)),
    ],
)
def test_names_the_rows_in_conflict(rows, conflict):
    with pytest.raises(InfeasibleError) as caught:
        LinearProgram(Polytope(3, rows)).maximize({})
    assert caught.value.rows == conflict


def test_past_the_work_limit_is_undecided(monkeypatch):
    program = LinearProgram(Polytope(2, [Row({0: 1, 1: 1}, 1, 1)]))
    with monkeypatch.context() as patch:
        patch.setattr(rational_lu, "MAX_EXACT_OPERATIONS", 10)
        with pytest.raises(UndecidedError, match="10 exact operations"):
            program.maximize({0: 1})
    with pytest.raises(UndecidedError, match="20 exact operations"):
        program.maximize({0: 1}, 20)
    assert program.maximize({0: 1}).value == 1


@pytest.mark.parametrize("shape", [ranges, bias])
@pytest.mark.parametrize("decades", [0, 12, 30])
def test_skewed_programs_need_little_exact_work(monkeypatch, shape, decades):
    monkeypatch.setattr(rational_lu, "MAX_EXACT_OPERATIONS", 300_000)
    rng = random.Random(decades)
    polytope = shape(rng, 60, decades)
    program = LinearProgram(polytope)
    near_ties = {j: 1 + F(rng.randrange(1000), 10**18) for j in range(240)}
    event = {j: 1 for j in range(240) if rng.random() < 0.3}
    for objective in near_ties, event:
        optimum = program.maximize(objective)
        assert_certified(polytope, objective, optimum)
    for excess in F(1, 10), F(1, 10**50):
        rows = [*polytope.rows, Row(event, optimum.value + excess, None)]
        with pytest.raises(InfeasibleError) as caught:
            LinearProgram(Polytope(polytope.columns, rows)).maximize({1: 1})
        assert len(polytope.rows) in caught.value.rows


def test_too_many_pivots_are_undecided_and_a_hopeless_program_is_not_begun(monkeypatch):
    polytope = bias(random.Random(0), 30)
    size = polytope.columns + len(polytope.rows)
    monkeypatch.setattr(limits, "MAX_PIVOT_WORK", 40 * size)
    program = LinearProgram(polytope)
    with pytest.raises(UndecidedError, match="more than the 40 pivots"):
        program.maximize({0: 1})
    monkeypatch.setattr(limits, "MAX_PIVOT_WORK", 20 * size)
    with pytest.raises(UndecidedError, match="more than the 20 pivots"):
        LinearProgram(polytope)


def test_a_long_program_announces_its_pivots_and_can_be_interrupted(monkeypatch):
    monkeypatch.setattr(highs, "MIN_WATCHED_PROGRAM", 0)
    monkeypatch.setattr(highs, "_SECONDS_BETWEEN_NEWS", 0)
    polytope = bias(random.Random(0), 300)
    program = LinearProgram(polytope)

    def interrupt(phrase):
        raise KeyboardInterrupt(phrase)

    with listening(interrupt), pytest.raises(KeyboardInterrupt, match="a linear program of 1,264 variables, pivot "):
        program.maximize({0: 1})
    monkeypatch.setattr(highs, "_SECONDS_BETWEEN_NEWS", 1)
    assert_certified(polytope, {0: 1}, program.maximize({0: 1}))

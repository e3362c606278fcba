"""Each closed-form engine against the exact linear program, on seeded random specs."""

import itertools
import random
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest

from safeprob_cli.credal import credal_set
from safeprob_cli.credal.credal_set import OutOfReachError
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.credal.reference import most_even
from safeprob_cli.errors import InputError
from safeprob_cli.limits.credal import MAX_WORK
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.ratios import Ratios, total
from tests.support.running import MONTY, compiled, solver_of

OUTCOMES = [{"x": x, "y": y} for x, y in itertools.product("abc", "de")]
CHANCES = [0, 1, 1, "1/2", "1/3", [0, "1/2"], ["1/2", 1], ["1/4", "3/4"]]
"""Often 0, 1 or halves, so that one rule leaves other messages no room."""


def random_messages(rng):
    listed = {f"m{k}": rng.sample(OUTCOMES, rng.randint(1, 5)) for k in range(rng.randint(1, 3))}
    return listed | {"shown": {"reveal": [rng.choice("xy")]}}


def selector_spec(rng):
    messages = random_messages(rng)
    rules = [
        {"when": rng.choice([{"x": rng.choice("abc")}, rng.choice(OUTCOMES)]), "choose": {name: rng.choice(CHANCES)}}
        for name in rng.choices([*messages, "shown", "shown"], k=rng.randint(1, 3))
    ]
    ties = rng.choice([{}, {"depends_on": ["x"]}, {"depends_on": ["x", "y"]}])
    return {
        "outcomes": {"x": list("abc"), "y": list("de")},
        "marginal": "uniform",
        "messages": messages,
        "message_selector": {"rules": rng.choice([rules, rules, rules, []])} | ties,
        "tasks": {"x": "x", "y": "y"},
    }


def ranges_spec(rng):
    """Ends in twelfths often make sets of outcomes tight. An odd denominator takes the sums past 64 bits."""
    spec = selector_spec(rng)
    shift = rng.choice([0, 0, Fraction(1, 10**30 + 1), Fraction(1, 2**57 + 1)])
    marginal = {}
    for x in "abc":
        lows = {y: Fraction(rng.choice([0, 0, 1, 2, 4]), 12) for y in "de"}
        highs = {y: lows[y] + rng.choice([0, Fraction(1, 12), Fraction(1, 4) + shift, Fraction(2, 3)]) for y in "de"}
        marginal[x] = {y: [lows[y], highs[y]] for y in "de"}
    selector = rng.choice(["unknown", "unknown", {"rules": spec["message_selector"]["rules"]}])
    asking = rng.choice(["fixed", "fixed", "unknown", {"depends_on": ["report"]}])
    marginal = rng.choice([marginal] * 5 + ["unknown"])
    return spec | {"marginal": marginal, "message_selector": selector, "task_selector": asking}


def assuming_spec(rng):
    spec = rng.choice([selector_spec, ranges_spec])(rng)
    assumptions = [
        {
            "event": rng.choice([{"x": rng.choice("abc")}, {"y": "d"}]),
            "given": rng.choice([{}, {"message": "m0"}, {"message": "shown"}]),
            rng.choice(["equals", "at_least", "at_most"]): rng.choice(["1/3", "1/2", "2/7"]),
        }
        for _ in range(rng.randint(1, 3))
    ]
    return spec | {"assume": assumptions, "task_selector": "fixed"}


def solvers(make_spec, seed, count):
    """So many random specs that have a member."""
    rng, found = random.Random(seed), 0
    while found < count:
        try:
            solver = solver_of(make_spec(rng))
        except InputError:
            continue
        found += 1
        yield rng, solver


def table(bounds):
    columns = bounds.group.tolist(), bounds.value.tolist(), bounds.lower.fractions(), bounds.upper.fractions()
    return list(zip(*columns, strict=True))


def assert_agrees_with_the_linear_program(rng, solver):
    closed, linear = solver.credal, solver.family.credal(None, linear=True)
    reports = solver.problem.reports
    assert type(closed.engine) is not type(linear.engine)
    assert closed.engine.possible.tolist() == linear.engine.possible.tolist()

    gains = {ANY_TASK: np.array([rng.randint(-3, 3) for _ in range(reports.cells)])}
    member = closed.maximize(gains)
    assert member.value(gains) == linear.greatest(gains)
    masses = member.mass.fractions()
    assert min(masses) >= 0
    assert all(row.miss(masses) == Fraction(0) for row in linear.polytope().rows)

    each_alone = np.arange(len(reports.labels))
    merged = np.array([rng.randint(-1, 1) for _ in each_alone])
    for group in each_alone, merged:
        task = rng.randrange(len(solver.problem.tasks))
        values = solver.values(task)
        assert closed.bounds(task, group, values, MAX_WORK)
        assert table(closed.bounds(task, group, values)) == table(linear.bounds(task, group, values))


@pytest.mark.parametrize("seed", range(3))
def test_known_marginal(seed):
    for rng, solver in solvers(selector_spec, seed, 20):
        assert_agrees_with_the_linear_program(rng, solver)


@pytest.mark.parametrize("seed", range(3))
def test_ranges_on_the_marginal(seed):
    for rng, solver in solvers(ranges_spec, seed, 20):
        assert_agrees_with_the_linear_program(rng, solver)


def test_decomposition(monkeypatch):
    monkeypatch.setattr("safeprob_cli.credal.family.MIN_DECOMPOSED_CELLS", 0)
    for rng, solver in solvers(assuming_spec, 4, 12):
        assert_agrees_with_the_linear_program(rng, solver)


def test_decomposition_finds_the_same_sets_empty(monkeypatch):
    def is_empty(family, linear):
        try:
            family.credal(None, linear=linear)
        except EmptyError:
            return True
        return False

    monkeypatch.setattr("safeprob_cli.credal.family.MIN_DECOMPOSED_CELLS", 0)
    rng, answers = random.Random(5), []
    while len(answers) < 40:
        with suppress(InputError):
            family = CredalFamily(compiled(assuming_spec(rng)).whole_problem())
            answers.append((is_empty(family, linear=False), is_empty(family, linear=True)))
    assert set(answers) == {(True, True), (False, False)}


def test_water_filling_gives_the_marginal_of_greatest_entropy():
    for _, solver in solvers(ranges_spec, 3, 20):
        general = most_even(solver.problem, solver.credal.polytope())
        ours, theirs = (Ratios(found.weights, total(found.weights)) for found in (solver.family.reference, general))
        assert ours.floats() == pytest.approx(theirs.floats(), abs=1e-7)
        assert not general.exact or ours.fractions() == theirs.fractions()


def test_a_known_marginal_bounds_whole_outcomes_without_a_search():
    spec = {"outcomes": list("abcd"), "marginal": {"weights": dict(zip("abcd", (1, 2, 3, 4), strict=True))}}
    spec |= {"messages": {"m": ["a", "b"], "n": ["b", "c"], "o": ["d"]}, "message_selector": {"bias": 3}}
    solver = solver_of(spec)
    found = table(solver.bounds(0, np.array([0, 0, 1])))
    chances = [(0, 0, Fraction(1, 6)), (0, 1, Fraction(1, 3)), (0, 2, Fraction(1, 2)), (1, 3, 1)]
    assert found == [(*row, row[-1]) for row in chances]
    assert solver.credal.work == 0


def test_a_search_that_would_not_end_is_foreseen(monkeypatch):
    solver = solver_of(MONTY + "message_selector: {bias: 3}")
    monkeypatch.setattr("safeprob_cli.credal.credal_set.MAX_WORK", 15 * solver.credal.engine.cost)
    with pytest.raises(OutOfReachError):
        solver.bounds(0, np.array([0, 1]), credal_set.MAX_WORK)
    assert len(solver.bounds(0, np.array([0, -1]), credal_set.MAX_WORK).group)

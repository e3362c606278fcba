"""Each closed-form engine against the exact linear program, on seeded random specs."""

import itertools
import random
from fractions import Fraction

import numpy as np
import pytest

from safeprob_cli.errors import InputError
from safeprob_cli.model.problem import ANY_TASK
from tests.support.running import solver_of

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
        "message_selector": {"rules": rules} | ties,
        "tasks": {"x": "x", "y": "y"},
    }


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
        assert table(closed.bounds(task, group, values)) == table(linear.bounds(task, group, values))


@pytest.mark.parametrize("seed", range(3))
def test_known_marginal(seed):
    for rng, solver in solvers(selector_spec, seed, 20):
        assert_agrees_with_the_linear_program(rng, solver)

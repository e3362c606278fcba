"""The verdict on complete cases is never wrong: each is checked on whole populations of a random graph."""

import random
from collections import Counter

import pytest

from safeprob_cli.claims.answer import described
from safeprob_cli.claims.complete_cases.answer import with_complete_cases
from safeprob_cli.claims.groups import Group
from safeprob_cli.model.detail import Detail
from tests.support import gap_populations as oracle
from tests.support.graphs import write_spec
from tests.support.running import compiled


def verdict_on(world, folder):
    spec = world.spec()
    if world.pattern is not None:  # `depends_on` needs a file, in which each column has a gap.
        spec = write_spec(folder, world.sizes, {("?",) * len(world.sizes): 1, (0,) * len(world.sizes): 1}, **spec)
    spec = compiled(spec)
    (claim,) = with_complete_cases(spec, [described(Group(spec.claims[0]))], Detail())
    return claim


def is_wrong_in_a_random_population(world, draw):
    population = oracle.random_population(world, draw)
    complete = oracle.complete_cases(world, population)
    groups = [{name: label} for name in world.claim.get("by", ()) for label in range(3)] or [{}]
    return any(oracle.claim_value(world, population, own) != oracle.claim_value(world, complete, own) for own in groups)


def check_counterexample(world, found):
    population = Counter()
    for row in found.rows:
        labels = tuple(int(dict(row.values).get(name, 0)) for name in world.sizes)
        population[labels, frozenset(row.gaps)] += row.cases
    group = {name: int(label) for name, label in found.group}
    assert min(population.values()) > 0
    assert oracle.meets_assumptions(world, population)
    assert found.value == oracle.claim_value(world, population, group)
    assert found.complete_cases == oracle.claim_value(world, oracle.complete_cases(world, population), group)
    assert found.value != found.complete_cases


def tally(seeds, folder):
    """How often each verdict was given, once it has been checked."""
    verdicts = Counter()
    for seed in seeds:
        draw = random.Random(seed)
        world = oracle.random_world(draw)
        claim = verdict_on(world, folder)
        verdicts[claim.complete_cases_safe] += 1
        if claim.complete_cases_safe:
            assert not is_wrong_in_a_random_population(world, draw), world
        elif claim.complete_cases_safe is False:
            check_counterexample(world, claim.complete_cases_counterexample)
    return verdicts


@pytest.mark.parametrize("first_seed", [0, 100])
def test_no_verdict_is_wrong_and_few_are_left_open(first_seed, tmp_path):
    verdicts = tally(range(first_seed, first_seed + 100), tmp_path)
    assert min(verdicts[True], verdicts[False]) >= 20
    assert verdicts[None] <= 12


def test_the_oracle_draws_populations_that_meet_the_assumptions():
    for seed in range(30):
        draw = random.Random(seed)
        world = oracle.random_world(draw)
        if world.pattern is not None or len(world.missingness) == len(world.sizes):
            assert oracle.meets_assumptions(world, oracle.random_population(world, draw))

"""Bounds under named assumptions, on the exact tables of populations that meet them."""

import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from safeprob_cli.claims.assumptions.claim import named_claims
from safeprob_cli.claims.assumptions.factors import Factorisation, factorise
from safeprob_cli.claims.assumptions.fitting import Populations
from safeprob_cli.claims.assumptions.likelihood import Likelihood
from safeprob_cli.claims.assumptions.polytope import NamedFamily
from safeprob_cli.claims.assumptions.recording import record
from tests.support.graphs import checked, write_spec
from tests.support.populations import NAMES, chance, distribution, exact_counts, meets, random_world
from tests.support.running import compiled

SEEDS = range(40)


def population_of(recording, member):
    names = [variable.name for variable in recording.declared]
    columns = dict(zip(names, recording.codes(recording.declared), strict=True))
    for variable, column in recording.table.patterns.axes.items():
        is_gap = [column.choices[choice].bit_count() > 1 for choice in column.choice]
        columns[f"missing {variable.name}"] = [is_gap[report] for report in recording.table.cell_report]
    return {
        tuple((name, int(column[cell])) for name, column in columns.items()): mass
        for cell, mass in enumerate(member.mass.fractions())
        if mass
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_the_truth_is_within_the_bounds_and_sharp_ones_are_attained(seed, tmp_path):
    rng = random.Random(seed)
    keys, population = random_world(rng, zeros=seed % 2)
    assert meets(population, keys)
    case = rng.choice(list(population))
    first, second, third = rng.sample(case[:3], 3)
    event, given = rng.choice([(dict([first]), {}), (dict([first, second]), {}), (dict([first]), dict([third]))])
    counts = exact_counts(population)
    path = write_spec(tmp_path, NAMES, counts, claims={"c": {"event": event, "given": given}}, **keys)
    (claim,) = checked(path).claims
    widest = claim.without_assumptions
    assert widest.lower <= claim.lower <= chance(population, event, given) <= claim.upper <= widest.upper
    if not claim.sharp:
        return
    spec = compiled(path)
    (lowered,) = named_claims(spec.claims[0], Populations(spec._replace(confidence=None), spec.named, None), None)
    recording = lowered.family.recording
    for sign, bound in zip((-1, 1), claim.bounds, strict=True):
        member = population_of(recording, lowered.reach(None, sign).witness())
        assert min(member.values()) > 0 and meets(member, keys)
        assert chance(member, event, given) == bound
        shown = exact_counts(member)
        assert all(shown[row] * counts.total() == count * shown.total() for row, count in counts.items())


@pytest.mark.parametrize("seed", range(10))
def test_a_table_that_meets_the_assumptions_is_fitted_perfectly(seed, tmp_path):
    """And any shares of the factors give a table that meets them."""
    rng = random.Random(seed)
    keys, population = random_world(rng, zeros=False)
    counts = exact_counts(population)
    spec = compiled(
        write_spec(tmp_path, NAMES, counts, {"confidence": 0.95}, claims={"c": {"event": {"a": 1}}}, **keys)
    )
    recording = record(spec, spec.named, with_unseen_rows=True)
    model = factorise(recording, spec.named, ())
    likelihood = Likelihood(model, recording.table.cases / counts.total() * 1000)
    assert likelihood.maxima()[0].loss < 1e-5
    shares = model.normalised(np.array([rng.random() for _ in model.group]))
    NamedFamily(recording, model.exact_reports(shares), spec.named, (), None, exact=False)


@pytest.mark.parametrize("seed", range(10))
def test_error_rates_that_vary_within_their_ranges_never_exclude_the_truth(seed, tmp_path):
    rng = random.Random(seed)
    joint = dict(zip([(x, y) for x in range(2) for y in range(3)], distribution(rng, 6, zeros=True), strict=True))
    rates = {case: distribution(rng, 3, zeros=True) for case in joint}
    seen = [Fraction(rng.randint(1, 4), 4) for _ in range(2)]
    errors = {
        y: {shown: [str(end(rates[x, y][shown] for x in range(2))) for end in (min, max)] for shown in range(2)}
        for y in range(3)
    }
    table = Counter()
    for (x, y), mass in joint.items():
        table[x, "?"] += mass * (1 - seen[x])
        table.update({(x, shown): mass * seen[x] * rates[x, y][shown] for shown in range(3)})
    unit = math.lcm(*(mass.denominator for mass in table.values()))
    path = write_spec(
        tmp_path,
        "xy",
        {row: int(mass * unit) for row, mass in table.items()},
        {"columns": {"y": {"errors": errors}}},
        outcomes={"x": "0..1", "y": "0..2"},
        missingness={"y": ["x"]},
        claims={"c": {"mean": "y"}},
    )
    (claim,) = checked(path).claims
    assert claim.lower <= sum(y * mass for (_, y), mass in joint.items()) <= claim.upper


def test_rounded_shares_add_up_exactly_in_more_groups_than_int64_can_sum():
    index = np.arange(30_000)
    model = Factorisation(index, index // 3, np.ones(30_000), 1 + 0 * index, index[None], index // 3, 30_000, 10_000)
    assert len(set(model.exact_reports(np.full(30_000, 1 / 3)).tolist())) == 1

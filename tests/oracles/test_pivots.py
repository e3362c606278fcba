"""The search for a way to break ties, against trying every way. All data are invented."""

import random
from fractions import Fraction
from itertools import permutations, product

from tests.support.running import answer, result_of


def even_spec(weights):
    """Row x of the weights is reported, and the update gives equal chances to that row's own values."""
    values = [[f"v{x}{y}" for y in range(len(row))] for x, row in enumerate(weights)]
    labels = [value for row in values for value in row]
    return {
        "outcomes": labels,
        "marginal": {"weights": dict(zip(labels, (weight for row in weights for weight in row), strict=True))},
        "messages": {f"m{x}": row for x, row in enumerate(values)},
        "updates": {
            "even": {"table": {f"m{x}": dict.fromkeys(row, Fraction(1, len(row))) for x, row in enumerate(values)}}
        },
    }


def test_ties_are_broken_well_wherever_they_can_be():
    rng, answers = random.Random(0), []
    for _ in range(80):
        groups, ranks = rng.randint(2, 4), rng.randint(2, 3)
        weights = [[rng.randint(1, 4) for _ in range(ranks)] for _ in range(groups)]
        rankings = product(*map(permutations, weights))
        possible = any(len(set(map(sum, zip(*ranking, strict=True)))) == 1 for ranking in rankings)
        assert result_of(answer(even_spec(weights)), "even")["levels"]["pivotal"] is possible, weights
        answers.append(possible)
    assert 10 < sum(answers) < 70


def test_a_search_that_is_too_long_is_undecided():
    """Each row can move 2 between the ranks, and there is an odd number of rows: no bound on a partial sum tells."""
    entry = answer(even_spec([[1, 3]] * 41) | {"expect": {"even": "pivotal"}})
    assert entry["exit"] == 3
    assert "ties" in result_of(entry, "even")["undecided_levels"]["pivotal"]

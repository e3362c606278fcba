"""`coarsen: finest` and the offer of `check`, against a search of all groupings under every extreme member."""

import functools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
import yaml
from scipy.optimize import linprog

from safeprob_cli.updates.finest.exhaustive import all_groupings
from safeprob_cli.updates.finest.fitting import central_prediction
from tests.support.protocols import Protocol
from tests.support.running import answer, is_idle_selector, result_of, run
from tests.support.vertices import SHAPES, EnumeratedSpec

FINEST = {"updates": {"best": {"coarsen": "finest"}}}
TOLERANCES = [Fraction(0), Fraction(1, 50), Fraction(1, 10), Fraction(1, 4)]


def partitions(items):
    if not items:
        yield []
        return
    first, *rest = items
    for partition in partitions(rest):
        yield [(first,), *partition]
        for index, group in enumerate(partition):
            yield [*partition[:index], (first, *group), *partition[index + 1 :]]


class AllGroupings:
    """For members as rows over cells, each cell with a report and a value. With a tolerance there are two values."""

    def __init__(self, members, reports, values, tolerance):
        self.tolerance, self.values = tolerance, sorted(set(values))
        members, cells = np.array(members, dtype=object), list(zip(reports, values, strict=True))
        masses = {
            report: np.array([members @ [cell == (report, value) for cell in cells] for value in self.values]).T
            for report in dict.fromkeys(reports)
        }
        self.masses = {report: mass for report, mass in masses.items() if mass.any()}
        self.losses = functools.cache(self._losses)

    def bounds(self, group):
        mass = sum(self.masses[report] for report in group)
        chances = np.array([row / row.sum() for row in mass if row.any()])
        return chances.min(axis=0), chances.max(axis=0)

    def _losses(self, group):
        """What the group adds to each member's Brier loss, or None if it is not safe."""
        lower, upper = self.bounds(group)
        if (upper - lower).max() > 2 * self.tolerance:
            return None
        said = ((lower + upper) / 2).astype(float)
        return sum(self.masses[report] for report in group).astype(float) @ (1 - 2 * said + said @ said)

    def worst_loss(self, partition):
        parts = [self.losses(tuple(group)) for group in partition]
        return math.inf if any(part is None for part in parts) else sum(parts).max()

    def least_loss(self):
        return min(map(self.worst_loss, partitions(list(self.masses))))

    def assert_safe(self, result):
        for group in result["groups"]:
            said = [Fraction(group["values"].get(value, {"predicted": 0})["predicted"]) for value in self.values]
            lower, upper = self.bounds([report for report in group["reports"] if report in self.masses])
            assert sum(said) == 1
            assert max((upper - said).max(), (said - lower).max()) <= self.tolerance


def assert_finest(spec, task, slow, exact=True):
    spec = spec | {"tolerance": slow.tolerance}
    entry, least = answer(spec | FINEST), slow.least_loss()
    result = result_of(entry, "best", task)
    offer = next(offer for offer in answer(spec)["best_safe"] if offer["task"] == task)
    if least == math.inf:
        assert (result["verdict"], offer["found"], offer["proved_best"]) == ("unsafe", False, True)
        return
    assert result["verdict"] in ("safe", "valid")
    assert result["proved_best"]
    if exact:
        slow.assert_safe(result)
    assert slow.worst_loss(group["reports"] for group in result["groups"]) == pytest.approx(least, abs=1e-9)
    if offer["update"] is None:
        assert offer["brier_loss"] == pytest.approx(least, abs=1e-9)
        assert offer["groups"] == result["groups"]
    elif offer["update"] != "naive":
        assert offer["brier_loss"] <= least + 1e-9


def drawn_protocol(seed):
    """A spec of two to eight reports that can be met, its first task, and all groupings for it."""
    rng = random.Random(seed)
    while True:
        case = Protocol(rng.random(), messages=2 + seed % 7, marginals=("known", "known", "ranges", "unknown"))
        task = next(iter(case.tasks))
        if 0 < case.size() <= 300 and (members := case.members(task)) and not is_idle_selector(answer(case.spec)):
            values = [case.value(task, cell) for cell in case.cells]
            tolerance = rng.choice(TOLERANCES) if len(set(values)) == 2 else Fraction(0)
            return case, task, AllGroupings(members, [message for _, message in case.cells], values, tolerance)


@pytest.mark.parametrize("seed", range(42))
def test_every_selector_up_to_eight_reports(seed):
    case, task, slow = drawn_protocol(seed)
    assert_finest(case.spec, task, slow)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_counts_assumptions_and_bias(shape, seed):
    case = EnumeratedSpec(shape, seed)
    values = ["yes" if outcome in "ac" else "no" for outcome, _ in case.cells]
    slow = AllGroupings(case.members, [report for _, report in case.cells], values, TOLERANCES[seed + seed // 2])
    if case.solver.credal.exact:
        assert_finest(case.spec | {"tasks": {"t": ["a", "c"]}, "updates": {}}, "t", slow)


@pytest.mark.parametrize("seed", range(14))
def test_a_greedy_search_is_safe_and_says_what_it_is(seed, monkeypatch):
    monkeypatch.setattr("safeprob_cli.updates.finest.search.MAX_SEARCHED_REPORTS", 1)
    case, task, slow = drawn_protocol(seed)
    result = result_of(answer(case.spec | FINEST | {"tolerance": slow.tolerance}), "best", task)
    if result["verdict"] == "unsafe":
        assert slow.least_loss() == math.inf
    elif result["verdict"] != "undecided":
        slow.assert_safe(result)
        loss = slow.worst_loss(group["reports"] for group in result["groups"])
        assert not result["proved_best"] or loss == pytest.approx(slow.least_loss(), abs=1e-9)


@pytest.mark.parametrize("seed", range(14))
def test_what_is_offered_is_safe_when_pasted(seed):
    case, _, slow = drawn_protocol(seed)
    spec = case.spec | {"tolerance": slow.tolerance}
    _, offered, snippet = run(spec).stdout.partition("Add this to the spec:\n")
    if offered:
        pasted = spec | yaml.safe_load(snippet.split("\n\n")[0])
        assert answer(pasted)["exit"] == 0
        assert "Add this" not in run(pasted).stdout
    for offer in answer(spec)["best_safe"]:
        if offer["with_tolerance"]:
            entry = answer(spec | FINEST | {"tolerance": offer["with_tolerance"]["tolerance"]})
            assert result_of(entry, "best", offer["task"])["verdict"] in ("safe", "valid")


def test_all_groupings_are_counted_by_the_bell_numbers():
    assert [len(np.unique(all_groupings(size), axis=0)) for size in range(1, 8)] == [1, 2, 5, 15, 52, 203, 877]


@pytest.mark.parametrize("seed", range(60))
def test_a_central_prediction_exists_just_if_a_linear_program_finds_one(seed):
    rng = random.Random(seed)
    size = rng.choice([3, 4, 5, 60])
    rows = np.array([[Fraction(rng.randint(1, 9)) for _ in range(size)] for _ in range(rng.randint(2, 4))])
    rows /= rows.sum(axis=1, keepdims=True)
    lower, upper = rows.min(axis=0), rows.max(axis=0)
    tolerance = (upper - lower).max() * rng.choice([Fraction(49, 100), Fraction(51, 100), Fraction(3, 5), 1])
    said, within = central_prediction(list(lower), list(upper), tolerance)
    ranges = [(float(max(high - tolerance, 0)), float(low + tolerance)) for low, high in zip(lower, upper, strict=True)]
    assert within == linprog([0] * size, A_eq=[[1] * size], b_eq=[1], bounds=ranges).success
    assert sum(said) == 1 and min(said) >= 0
    assert within == (max((upper - said).max(), (said - lower).max()) <= tolerance)

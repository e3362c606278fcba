"""Bounds, verdicts, levels and counterexamples of random specs, against the brute-force enumerator."""

from collections import defaultdict
from fractions import Fraction
from itertools import permutations, product
from unittest import mock

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from tests.support import enumerator as slow
from tests.support.running import answer, is_idle_selector


def expected_groups(game, task, members, forecasts):
    groups = []
    for reports, prediction in forecasts.items():
        if truths := slow.truths(game, task, members, reports):
            values = {
                value: {
                    "predicted": str(prediction.get(value, 0)),
                    "lower": str(min(truth.get(value, 0) for truth in truths)),
                    "upper": str(max(truth.get(value, 0) for truth in truths)),
                }
                for value in set(prediction).union(*truths)
            }
            groups.append({"reports": list(reports), "values": values})
    return groups


def expected_levels(game, task, members, forecasts):
    said = {report: prediction for reports, prediction in forecasts.items() for report in reports}
    said = {report: q for report, q in said.items() if slow.truths(game, task, members, [report])}

    def zero(error, reports=said):
        return all(
            sum(m * error(said[r], slow.value_of(game, task, o)) for (o, _, r), m in member.items() if r in reports)
            == 0
            for member in members
        )

    def right(reports):
        return all(zero(lambda q, y, v=v: (y == v) - q.get(v, 0), reports) for v in [*"abc01", "yes", "no"])

    def mean_error(q, y):
        return int(y) - q.get("1", 0)

    return {
        "valid": all(right([report]) for report in said),
        "calibrated": all(right([r for r in said if said[r] == q]) for q in said.values()),
        "right_on_average": right(said),
        "mean_valid": all(zero(mean_error, [report]) for report in said) if task == "x" else None,
        "unbiased": zero(mean_error) if task == "x" else None,
        "pivotal": is_pivotal(game, task, members, forecasts),
    }


def is_pivotal(game, task, members, forecasts):
    """By trying every way to rank the values of every group."""
    said = {reports: q for reports, q in forecasts.items() if slow.truths(game, task, members, reports)}
    shapes = {tuple(sorted(q.values())) for q in said.values()}
    if len(shapes) != 1:
        return not shapes
    (shape,) = shapes
    rankings = [[own for own in permutations(q) if tuple(q[v] for v in own) == shape] for q in said.values()]

    def fits(chosen, member):
        ranking = {report: own for reports, own in zip(said, chosen, strict=True) for report in reports}
        by_rank = defaultdict(Fraction)
        for (outcome, _, report), mass in member.items():
            value = slow.value_of(game, task, outcome)
            if mass and value in ranking[report]:
                by_rank[ranking[report].index(value)] += mass
        return all(by_rank[rank] == chance * sum(member.values()) for rank, chance in enumerate(shape))

    return any(all(fits(chosen, member) for member in members) for chosen in product(*rankings))


def assert_obeys(classes, ranges, chances):
    """Each point with mass chooses within its ranges, and like the rest of its class."""
    seen = {}
    for point, masses in chances.items():
        own = {option: masses.get(option, 0) / sum(masses.values()) for option in ranges[classes[point]]}
        assert all(low <= own[option] <= high for option, (low, high) in ranges[classes[point]].items())
        assert seen.setdefault(classes[point], own) == own


def assert_counterexample(game, result):
    found, task = result["counterexample"], result["task"]
    cells = {(slow.name_of(cell[0]), cell[2]): cell for cell in slow.cells_of(game)}
    sent, asked, given = (defaultdict(lambda: defaultdict(Fraction)) for _ in range(3))
    for row in found["joint"]:
        cell, mass = cells[row["outcome"], row["report"]], Fraction(row["probability"])
        assert mass > 0
        assert ("task" in row) == (game.task_selector is not None)
        sent[cell[0], None, None][cell[1]] += mass
        asked[cell][row.get("task", task)] += mass
        given[cell[2] in found["reports"] and row.get("task", task) == task][cell[0]] += mass
    whole = sum(game.weights.values())
    assert {p[0]: sum(m.values()) for p, m in sent.items()} == {o: Fraction(w, whole) for o, w in game.weights.items()}
    assert_obeys(*slow.message_ranges(game), sent)
    assert_obeys(*slow.task_ranges(game, slow.joints(game)), asked)
    actual = slow.distribution(game, task, given[True].items()).get(found["value"], 0)
    assert given[True]
    assert actual == Fraction(found["actual"])
    assert abs(actual - Fraction(found["predicted"])) == Fraction(result["gap"] or result["gap_at_least"])


def assert_agrees(game, spec):
    size = slow.size_of(game)
    assume(size <= 300)
    entry = answer(spec)
    assume(not is_idle_selector(entry))
    if entry["errors"]:
        # A rule that cannot be met is an error even where it never applies.
        assert size == 0 or all("chances sum to" in error["message"] for error in entry["errors"])
        return
    assert size > 0
    members = {task: slow.members(game, task) for task in game.tasks}
    for result in entry["results"]:
        task = result["task"]
        forecasts = slow.forecasts(game, result["update"], task)
        assert result["groups"] == expected_groups(game, task, members[task], forecasts)
        gap = max(slow.gap(q, slow.truths(game, task, members[task], reports)) for reports, q in forecasts.items())
        levels = expected_levels(game, task, members[task], forecasts)
        assert Fraction(result["gap"]) == gap
        assert result["levels"] == levels
        assert result["verdict"] == ("unsafe" if gap else "valid" if levels["valid"] else "safe")
        if gap:
            assert_counterexample(game, result)


@settings(max_examples=70)
@given(slow.games(task_selectors=False))
def test_message_selectors(game):
    assert_agrees(game, slow.spec_of(game))


@settings(max_examples=80)
@given(slow.games())
def test_both_selectors(game):
    assert_agrees(game, slow.spec_of(game))


@settings(max_examples=25)
@given(slow.games())
def test_linear_programs(game):
    """An assumption that is always true sends the same problem through the general engine."""
    untied = game.task_selector.depends_on is None
    always = {"event": {"task": list(game.tasks)} if untied else {}, "equals": 1}
    assert_agrees(game, slow.spec_of(game) | {"assume": [always]})


@settings(max_examples=40)
@given(slow.games())
def test_one_counterexample_where_bounds_are_out_of_reach(game):
    assume(0 < slow.size_of(game) <= 300)
    with mock.patch.object(ProblemSolver, "bounds", side_effect=UndecidedError("too long")):
        entry = answer(slow.spec_of(game))
    assume(not entry["errors"])
    members = {task: slow.members(game, task) for task in game.tasks}
    for result in entry["results"]:
        task = result["task"]
        assert (result["verdict"] in ("unsafe", "undecided"), result["gap"]) == (True, None)
        if result["verdict"] == "unsafe":
            assert Fraction(result["gap_at_least"]) > 0
            assert_counterexample(game, result)
            levels = expected_levels(game, task, members[task], slow.forecasts(game, result["update"], task))
            assert all(result["levels"][level] in (None, holds) for level, holds in levels.items())


def averages_within(game, task, member, said, variable, label, score):
    """Of the predicted and the true score over the cells with this label, or None if they have no mass."""
    cells = [(o, r, mass) for (o, _, r), mass in member.items() if mass and o["xy".index(variable)] == label]
    size = sum(mass for _, _, mass in cells)
    predicted = sum(mass * chance * score(value) for _, r, mass in cells for value, chance in said[r].items())
    actual = sum(mass * score(slow.value_of(game, task, o)) for o, _, mass in cells)
    return (predicted / size, actual / size) if size else None


@settings(max_examples=60)
@given(slow.games(), st.sampled_from("xy"), st.sampled_from(["right_on_average", "unbiased"]))
def test_levels_within_a_variable(game, variable, level):
    assume(0 < slow.size_of(game) <= 100)
    gate = {"level": level, "within": variable}
    entry = answer(slow.spec_of(game) | {"expect": dict.fromkeys(["naive", "marginal", *game.updates], gate)})
    assume(not entry["errors"])
    scores = {None: int} if level == "unbiased" else {value: value.__eq__ for value in [*"abc01", "yes", "no"]}
    members = {task: slow.members(game, task) for task in game.tasks}
    for result in entry["results"]:
        task = result["task"]
        if level == "unbiased" and task != "x":
            assert "within" not in result
            continue
        said = {r: q for reports, q in slow.forecasts(game, result["update"], task).items() for r in reports}
        averages = {
            (f"{variable}={label}", value): [
                averages_within(game, task, member, said, variable, label, score) for member in members[task]
            ]
            for label in slow.VARIABLES[variable]
            for value, score in scores.items()
        }
        (found,) = result["within"]
        assert found["holds"] is all(pair[0] == pair[1] for own in averages.values() for pair in own if pair)
        if not found["holds"]:
            example = found["counterexample"]
            pair = Fraction(example["predicted"]), Fraction(example["actual"])
            assert pair[0] != pair[1]
            assert pair in averages[example["given"], example["value"]]


@settings(max_examples=25)
@given(slow.games(task_selectors=False))
def test_the_repair_is_safe(game):
    spec = slow.spec_of(game)
    repair = answer(spec).get("repair")
    assume(repair)
    groups = {str(number): reports for number, reports in enumerate(repair["coarsen"])}
    verdict = answer(spec | {"updates": {"repaired": {"coarsen": groups}}})["verdicts"]["repaired"]
    assert verdict in ("safe", "valid")

"""`safeprob simulate`. All data are invented."""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from safeprob_cli.credal.engines.choices import fill_evenly
from tests.support import enumerator as slow
from tests.support.running import MONTY, answer, run

FAIR = "message_selector: {rules: [{when: [a], choose: {opens b: 1/2}}]}"
TWO_TASKS = MONTY + "tasks: {behind a: [a], car: outcome}\n"


def played(spec, *options):
    entry = answer(spec, *options, command="simulate")
    assert entry["exit"] == 0, entry["errors"]
    page = run(spec, *options, command="simulate")
    assert page.exit_code == 0, page.stderr
    assert "nan" not in page.stdout.split()
    return entry["simulate"] | {"page": " ".join(page.stdout.split())}


def values_of(found, report):
    return next(group["values"] for group in found["groups"] if report in group["reports"])


def test_monty_hall_under_the_counterexample():
    found = played(MONTY, "--rounds", "1e7")
    assert (found["selector"]["kind"], found["selector"]["against"], found["asked"]) == (
        "counterexample",
        "naive",
        10**7,
    )
    row = values_of(found, "opens c")["a"]
    assert (row["predicted"], row["true"], row["count"], row["observed"]) == ("1/2", "0", 0, 0)
    assert 0 == row["interval"][0] < row["interval"][1] < 1e-5
    log = found["losses"]["log"]
    assert [log["promised"], log["real"], log["observed"]] == pytest.approx([math.log(2)] * 3)
    assert log["best"] == pytest.approx(2 / 3 * math.log(2))
    assert "the promise is kept, which does not show" in found["page"]


def test_the_seed_decides_the_output():
    first, again, other = (run(MONTY, *seed, command="simulate").stdout for seed in ([], ["--seed", 0], ["--seed", 1]))
    assert first == again != other.replace("seed 1", "seed 0")


def test_intervals_are_wilsons_and_cover_the_truth():
    spec = "outcomes: 1..400\nmarginal: uniform"
    rows = list(values_of(played(spec, "--rounds", 40_000), "nothing").values())
    assert sum(row["count"] for row in rows) == 40_000
    assert 0.91 < sum(row["interval"][0] <= 1 / 400 <= row["interval"][1] for row in rows) / 400 < 0.99
    assert rows[0]["interval"] == pytest.approx(
        stats.binomtest(rows[0]["count"], 40_000).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize(
    ("spec", "options", "kind", "against", "true"),
    [
        (MONTY + FAIR, [], "spec", None, "1/3"),
        (MONTY, ["--set", "message_selector.bias=2"], "spec", None, "1/3"),
        (MONTY, ["--update", "marginal"], "counterexample", "naive", "1/3"),
        (MONTY, ["--selector", "uniform"], "uniform", None, "1/3"),
        (MONTY, ["--selector", FAIR], "given", None, "1/3"),
        (MONTY, ["--selector", "{rules: [{when: a, choose: {opens c: 1/4}}]}"], "given", None, "1/5"),
        (
            MONTY + "derived: {pick: {mine: [a], other: [b, c]}}",
            ["--selector", "rules: [{when: {pick: mine}, choose: {opens c: 1}}]"],
            "given",
            None,
            "1/2",
        ),
        (
            "outcomes: [a, b]\nmarginal: uniform\nmessages: {opens c: {}, q: {}}\nmessage_selector: {depends_on: []}",
            [],
            "member",
            None,
            "1/2",
        ),
    ],
)
def test_what_is_played(spec, options, kind, against, true):
    found = played(spec, *options)
    assert [found["selector"][key] for key in ("kind", "against", "in_credal_set")] == [kind, against, True]
    assert values_of(found, "opens c")["a"]["true"] == true


@pytest.mark.parametrize(
    ("known", "selector", "line"),
    [
        (FAIR, "rules: [{when: a, choose: {opens c: 1/4}}]", "message_selector.rules.0"),
        ("message_selector: {bias: 3}", "rules: [{when: a, choose: {opens c: 1/4}}]", "message_selector.bias"),
        ("message_selector: {bias: 4}", "rules: [{when: a, choose: {opens c: 1/4}}]", None),
        ("observed: {counts: {opens c: 6, opens b: 4}}", "uniform", "observed"),
        ("assume: [{event: {message: opens c}, at_least: 0.6}]", "uniform", "assume.0"),
        ("", "marginal: {a: 1/2, b: 1/2}", "marginal"),
        ("", "task_selector: {rules: [{when: a, choose: {car: 1}}]}", "task_selector"),
        ("task_selector: unknown", "task_selector: {rules: [{when: a, choose: {car: 1}}]}", None),
        ("task_selector: {rules: [{choose: {car: 0.1}}]}", "task_selector: unknown", "task_selector"),
    ],
)
def test_a_selector_outside_the_credal_set_is_named(known, selector, line):
    found = played(TWO_TASKS + known, "--selector", selector)
    assert (found["selector"]["in_credal_set"], found["selector"]["breaks"]) == (line is None, line)
    assert ("rules it out" in found["page"]) == (line is not None)


@pytest.mark.parametrize(("ends", "chance"), [("[0.8, 0.9]", "4/5"), ("[0.1, 0.2]", "1/5"), ("[0.4, 0.9]", "1/2")])
def test_a_range_is_played_as_evenly_as_it_allows(ends, chance):
    found = played(MONTY, "--selector", f"rules: [{{when: [a], choose: {{opens b: {ends}}}}}]")
    assert f"a opens b {chance}" in found["page"]


@given(st.lists(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 12)), min_size=1, max_size=4), min_size=1))
def test_no_chance_can_move_to_a_smaller_one(blocks):
    blocks = [[(low, min(low + room, 12)) for low, room in block] for block in blocks]
    blocks = [block for block in blocks if sum(low for low, _ in block) <= 12 <= sum(high for _, high in block)]
    assume(blocks)
    low, high, index = np.array([(*ends, k) for k, block in enumerate(blocks) for ends in block]).T
    chances = iter(fill_evenly(low, high, 12, index).fractions())
    for block in blocks:
        own = [(12 * next(chances), *ends) for ends in block]
        assert sum(p for p, _, _ in own) == 12 and all(least <= p <= most for p, least, most in own)
        assert not any(least < p > q < most for p, least, _ in own for q, _, most in own)


def test_exact_losses_are_shown_exactly():
    found = played(MONTY)
    assert (found["losses"]["zero-one"]["best"], found["losses"]["zero-one"]["observed"]) == ("1/3", 0.5)
    assert "zero-one 1/2 1/2 1/2 every round 1/3" in found["page"]


def test_a_selector_file(tmp_path):
    file = tmp_path / "host.yaml"
    file.write_text("message_selector:\n  rules:\n    - when: [a]\n      choose: {opens c: 1}\n")
    assert values_of(played(MONTY, "--selector", file), "opens b")["a"]["true"] == "0"
    assert run(MONTY, "--selector", file, "-o", file, command="simulate").exit_code == 2
    file.write_text(file.read_text().replace("opens c", "open c"))
    result = run(MONTY, "--selector", file, command="simulate")
    assert result.exit_code == 2
    assert f"{file}:4:16: error: unknown message 'open c'" in result.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--rounds", "0"], "from 1 to 1,000,000,000"),
        (["--rounds", "1e10"], "from 1 to 1,000,000,000"),
        (["--rounds", "2.5"], "a whole number"),
        (["--seed", "-1"], "--seed"),
        (["--selector", "missing.yaml"], "neither a selector nor the name of a file"),
        (["--selector", ""], "neither a selector"),
        (["--selector", "{rules: ["], "invalid YAML"),
        (["--selector", "bias: 2"], "use --set"),
        (["--selector", "mesage_selector: unknown"], "did you mean 'message_selector'?"),
        (["--selector", "marginal: unknown"], "one marginal"),
        (["--selector", "assume: [{event: {message: opens c}, at_least: 0.5}]"], "more than one selector"),
        (["--selector", "assume: [{event: {message: opens c}, at_least: 0.9}]"], "--selector:1"),
    ],
)
def test_bad_options(options, words):
    result = run(MONTY, *options, command="simulate")
    assert result.exit_code == 2
    assert words in result.stderr


def test_an_infinite_loss():
    found = played(MONTY + "updates: {sure: {table: {opens c: {b: 1}, opens b: {c: 1}}}}")
    log = found["losses"]["log"]
    assert (log["promised"], log["real"], log["observed"], log["standard_error"]) == (0, "inf", "inf", None)
    assert found["losses"]["zero-one"]["real"] == "1/3"


def test_rounds_that_leave_nothing_to_count():
    one = played(MONTY, "--rounds", 1)
    assert [row["observed"] for group in one["groups"] if not group["rounds"] for row in group["values"].values()] == [
        None
    ] * 2
    assert one["losses"]["brier"]["standard_error"] is None
    never = played(TWO_TASKS + "task_selector: {rules: [{choose: {behind a: 1}}]}", "--task", "car")
    assert (never["asked"], never["groups"], never["losses"]) == (0, [], {})
    silent = played(MONTY + "updates: {u: {table: {opens c: {a: 1}}}}")
    assert (values_of(silent, "opens b")["c"]["predicted"], silent["losses"]) == (None, {})


@settings(max_examples=40)
@given(slow.games())
def test_against_the_joint(game):
    """Chances and losses, worked out again from the printed joint; and the draws lie near them."""
    task = next(iter(game.tasks))
    entry = answer(slow.spec_of(game), "--update", "fair", "--task", task, "--rounds", "1e8", command="simulate")
    assume(not entry["errors"] and entry["simulate"]["asked"])
    found, outcomes = entry["simulate"], {slow.name_of(outcome): outcome for outcome in game.weights}
    said = {report: q for reports, q in slow.forecasts(game, "fair", task).items() for report in reports}
    mass = defaultdict(Fraction)
    for row in found["selector"]["joint"]:
        if row.get("task", task) == task:
            mass[row["report"], slow.value_of(game, task, outcomes[row["outcome"]])] += Fraction(row["probability"])
    asked = sum(mass.values())
    assert abs(found["asked"] / 1e8 - asked) < 3e-4
    for group in found["groups"]:
        whole = sum(m for (report, _), m in mass.items() if report in group["reports"])
        for value, row in group["values"].items():
            assert Fraction(row["true"]) == sum(mass.get((report, value), 0) for report in group["reports"]) / whole
            assert not group["rounds"] or abs(row["observed"] - Fraction(row["true"])) < 3 / math.sqrt(group["rounds"])

    def brier(q, value):
        return sum((q.get(own, 0) - (own == value)) ** 2 for own in {*q, value})

    real = sum(m * brier(said[r], value) for (r, value), m in mass.items()) / asked
    promised = sum(m * p * brier(said[r], own) for (r, _), m in mass.items() for own, p in said[r].items()) / asked
    losses = found["losses"]["brier"]
    assert (Fraction(losses["promised"]), Fraction(losses["real"])) == (promised, real)
    assert (
        Fraction(losses["best"])
        == 1
        - sum(m * m / sum(own for (other, _), own in mass.items() if other == r) for (r, _), m in mass.items() if m)
        / asked
    )
    assert abs(losses["observed"] - real) < 6 / math.sqrt(found["asked"])

"""Published answers, through the shipped examples."""

from fractions import Fraction

import pytest

from tests.support.running import MONTY, SPECS, answer, result_of


def example(name, *options):
    return answer(SPECS / f"{name}.yaml", *options)


def figures(entry, update, report, value, task=None):
    groups = result_of(entry, update, task)["groups"]
    return tuple(next(group for group in groups if report in group["reports"])["values"][value].values())


@pytest.mark.parametrize(
    ("name", "update", "task", "report", "value", "expected"),
    [
        ("monty-hall", "naive", None, "opens c", "yes", ("1/2", "0", "1/2")),
        ("monty-hall", "marginal", None, "opens c", "yes", ("1/3", "1/3", "1/3")),
        ("three-prisoners", "naive", None, "names B", "yes", ("1/2", "0", "1/2")),
        ("overlapping-dice", "naive", None, "3 to 6", "6", ("1/4", "1/4", "1/2")),
        ("overlapping-dice", "naive", None, "3 to 6", "3", ("1/4", "0", "1/3")),
        ("dice-fair-coin", "naive", None, "3 to 6", "3", ("1/4", "1/6", "1/6")),
        ("task-by-outcome", "naive", "is a", "see(x=1)", "yes", ("4/5", "1", "1")),
        ("task-by-hidden", "naive", "is a", "nothing", "yes", ("3/5", "4/5", "4/5")),
        ("tied-outcomes", "naive", None, "r", "a", ("1/3", "0", "1/3")),
        ("two-children", "naive", None, "a boy", "yes", ("1/3", "1/3", "1")),
        ("mumps", "naive", None, "see(sex=f)", "yes", ("9/10", "0", "1")),
        ("mumps", "naive", None, "see(sex=m)", "yes", ("9/10", "0", "1")),
        ("maxent-die", "marginal", None, "nothing", "6", (pytest.approx(0.3475, abs=5e-5), "0", "7/10")),
    ],
)
def test_prediction_and_bounds(name, update, task, report, value, expected):
    assert figures(example(name), update, report, value, task) == expected


def test_monty_hall_counterexample():
    entry = example("monty-hall")
    assert entry["verdicts"] == {"naive": "unsafe", "marginal": "safe"}
    assert result_of(entry, "naive")["counterexample"] == {
        "reports": ["opens c"],
        "value": "yes",
        "predicted": "1/2",
        "actual": "0",
        "joint": [
            {"outcome": "a", "report": "opens b", "probability": "1/3"},
            {"outcome": "b", "report": "opens c", "probability": "1/3"},
            {"outcome": "c", "report": "opens b", "probability": "1/3"},
        ],
    }


def test_pretending_a_fair_coin():
    entry = example("monty-hall-fair-coin")
    door, mine = (result_of(entry, "fair coin", task) for task in ("which door", "car behind a"))
    assert (door["verdict"], door["gap"], mine["verdict"]) == ("unsafe", "1/3", "safe")
    assert [level for level, holds in door["levels"].items() if holds] == ["pivotal"]
    assert [level for level, holds in mine["levels"].items() if holds] == ["calibrated", "right_on_average", "pivotal"]


def test_untied_outcomes_reach_further():
    assert figures(example("tied-outcomes", "--set", "message_selector=unknown"), "naive", "r", "a")[2] == "1/2"


def test_the_die_of_greatest_entropy_has_the_right_mean():
    result = result_of(example("maxent-die"), "marginal")
    assert not result["exact"]
    assert result["levels"]["unbiased"]


def test_slovenia():
    (claim,) = example("slovenia")["claims"]
    assert (Fraction(claim["lower"]), Fraction(claim["upper"])) == (Fraction(1439, 2074), Fraction(1878, 2074))
    assert claim["complete_cases"] == "1439/1549"
    assert claim["estimate"] == pytest.approx(0.891959, abs=5e-7)
    assert claim["tipping"] == {"status": "always", "bias": None}


def test_slovenia_with_bias():
    (claim,) = example("slovenia-landslide")["claims"]
    assert (claim["lower"], claim["upper"]) == pytest.approx((0.880518, 0.898427), abs=5e-7)
    assert claim["tipping"] == {"status": "tips", "bias": pytest.approx(5.662, abs=5e-4)}
    assert not claim["exact"]


def test_liver_scans():
    claim = example("liver-scans")["claims"][0]
    assert (claim["lower"], claim["upper"], claim["complete_cases"]) == ("231/398", "397/424", "77/86")
    assert Fraction(claim["estimate"]) == pytest.approx(0.83647, abs=5e-6)


def test_an_outcome_that_was_never_seen_stays_free_under_bias():
    entry = answer("""
        outcomes: [yes, no]
        messages: {seen: {reveal: [outcome]}, lost: {}}
        observed: {counts: {seen(outcome=yes): 9, lost: 1}}
        message_selector: {bias: 2}
        claims: {share: {event: yes}}
    """)
    assert (entry["claims"][0]["lower"], entry["claims"][0]["upper"]) == ("9/10", "1")
    assert entry["observed"]["free_outcomes"] == ["no"]


def test_monty_hall_needs_a_bias_of_two():
    (error,) = answer(MONTY + "message_selector: {bias: 1.99}")["errors"]
    assert "the least `bias` that works is 2" in error["message"]
    assert figures(answer(MONTY + "message_selector: {bias: 2}"), "naive", "opens c", "a") == ("1/2", "1/3", "1/3")


def test_a_right_mean_does_not_make_the_chances_right():
    for name in ("only-the-mean", "use-the-marginal"):
        levels = result_of(answer(SPECS / f"{name}.yaml"), "even")["levels"]
        assert (levels["unbiased"], levels["right_on_average"]) == (True, False)

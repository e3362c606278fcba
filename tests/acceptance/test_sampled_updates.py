"""With `confidence`, the verdicts on updates and decisions allow for sampling error."""

import pytest

from tests.support.logs import answered, logged
from tests.support.running import result_of, run

BET = {"heads": {"heads": 0, "tails": 1}, "tails": {"heads": 1, "tails": 0}}


def tosses(heads, tails, said, **keys):
    row = {"heads": said, "tails": round(1 - said, 9)}
    return {
        "outcomes": ["heads", "tails"],
        "messages": {"h": ["heads"], "t": ["tails"]},
        "observed": {"counts": {"h": heads, "t": tails}, "confidence": 0.95},
        "updates": {"guess": {"table": {"h": row, "t": row}}},
        "tolerance": 0.05,
    } | keys


@pytest.mark.parametrize(
    ("heads", "tails", "said", "verdict"),
    [(3, 0, 1, "unproven"), (3, 0, 0.5, "unproven"), (5, 5, 0.5, "unproven"), (900, 100, 0.5, "unsafe")],
)
def test_a_verdict_needs_enough_cases(heads, tails, said, verdict):
    spec = tosses(heads, tails, said)
    entry = answered(spec)
    assert (entry["verdicts"]["guess"], entry["exit"]) == (verdict, 1)
    for command in ("check", "explain"):
        assert verdict in run(spec, command=command).stdout


@pytest.mark.parametrize(("each", "marginal"), [(5, "unproven"), (1000, "safe")])
def test_the_marginal_is_fitted_to_the_sample_and_a_report_s_word_is_certain(each, marginal):
    verdicts = answered(tosses(each, each, 0.5))["verdicts"]
    assert (verdicts["marginal"], verdicts["naive"]) == (marginal, "valid")


@pytest.mark.parametrize("gate", ["calibrated", "right_on_average", {"level": "right_on_average", "within": ["side"]}])
@pytest.mark.parametrize(("each", "found"), [(5, "unproven"), (2000, None)])
def test_a_level_needs_enough_cases(gate, each, found):
    spec = tosses(each, each, 0.5, derived={"side": {"any": ["heads", "tails"]}}, expect={"guess": gate})
    (judged,) = answered(spec)["gates"]
    assert judged["found"] == (found or judged["expected"])
    assert (found or "passed") in run(spec, "--format", "markdown").stdout


def test_a_file_that_shows_one_outcome_does_not_rule_out_the_other(tmp_path):
    observed = logged(tmp_path, "outcome", [("heads",)] * 3, confidence=0.95)
    decisions = {"bet": {"loss": BET, "expect": {"marginal": "conservative"}}}
    spec = {
        "outcomes": ["heads", "tails"],
        "observed": observed,
        "expect": {"marginal": "safe"},
        "decisions": decisions,
    }
    assert [gate["found"] for gate in answered(spec)["gates"]] == ["unproven", "unproven"]


def test_what_the_marginal_proves_needs_no_cases():
    entry = answered(tosses(1, 1, 0.5, marginal="uniform", tolerance=1e-9))
    assert result_of(entry, "marginal")["verdict"] == "safe"


@pytest.mark.parametrize("command", ["check", "decide"])
@pytest.mark.parametrize(
    ("heads", "tails", "verdict"),
    [(8, 2, "unproven"), (7, 3, "unproven"), (80000, 20000, "safe"), (900, 100, "conservative"), (600, 400, "unsafe")],
)
def test_a_decision_needs_enough_cases(command, heads, tails, verdict):
    spec = tosses(heads, tails, 0.8, decisions={"bet": {"loss": BET, "expect": {"guess": "safe"}}})
    row = next(line for line in run(spec, command=command).stdout.splitlines() if "decision bet" in line)
    assert row.split()[-1] == verdict


def test_a_few_rows_of_a_file_do_not_show_that_one_variable_tells_another(tmp_path):
    observed = logged(tmp_path, "x,y", [("a", 1), ("b", 0)], confidence=0.95)
    spec = {"outcomes": {"x": ["a", "b"], "y": [0, 1]}, "observed": observed, "updates": {"by x": {"keep": ["x"]}}}
    assert answered(spec)["verdicts"]["by x"] == "unproven"

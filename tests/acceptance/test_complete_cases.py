"""Known verdicts on complete cases, their gate, and how they are told. The small tables are invented."""

import json
from fractions import Fraction as F

import pytest

from tests.support.graphs import write_spec
from tests.support.running import SPECS, answer, run

Y = {"event": {"y": 1}}
Y_GIVEN_X = Y | {"given": {"x": 1}}
Y_BY_SIDE = Y_GIVEN_X | {"versus": {"x": 0}}
ODDS_RATIO = Y_BY_SIDE | {"compare": "odds ratio"}
NUMBER = {"range": [0, "inf"]}
OLD = {"old": {"no": {"x": {"below": 65}}, "yes": {"x": {"at_least": 65}}}}
EITHER = {"d": {0: {"x": 0, "y": 0}, 1: [{"x": 1}, {"y": 1}]}}
ONLY_Y_MISSING = "00:30 01:10 10:10 11:30 0?:20 1?:5"


def without_data(missingness, claim, outcomes=None, **keys):
    outcomes = dict.fromkeys("wxy", "0..1") | (outcomes or {})
    return {"outcomes": outcomes, "missingness": missingness, "claims": {"c": claim}, **keys}


def only_claim(spec):
    entry = answer(spec)
    assert not entry["errors"]
    (claim,) = entry["claims"]
    assert (claim["complete_cases_counterexample"] is not None) == (claim["complete_cases_safe"] is False)
    return claim


def words(spec, *options, command="check"):
    return " ".join(run(spec, *options, command=command).stdout.split())


@pytest.mark.parametrize(
    ("missingness", "claim", "keys", "safe"),
    [
        ({"x": ["x"], "y": ["x"]}, Y_GIVEN_X, {}, True),
        ({"x": ["x"], "y": ["x"]}, Y, {}, False),
        ({"x": ["x"], "y": ["x"]}, Y | {"by": ["x"]}, {}, True),
        ({"x": ["y"], "y": []}, Y_GIVEN_X, {}, False),
        ({"y": ["x"]}, Y_GIVEN_X, {}, False),
        ({"y": ["missing w"]}, Y, {}, False),
        ({"y": ["missing w"], "w": []}, Y, {}, True),
        ({"x": ["x"], "y": ["y"]}, ODDS_RATIO, {}, True),
        ({"x": ["x"], "y": ["y", "missing x"]}, ODDS_RATIO, {}, True),
        ({"x": ["x"], "y": ["y"]}, Y_BY_SIDE, {}, False),
        ({"x": ["x"], "y": ["y"]}, Y_BY_SIDE | {"compare": "ratio"}, {}, False),
        ({"x": [], "y": ["x", "y"]}, ODDS_RATIO, {}, False),
        ({"x": [], "y": ["y"]}, ODDS_RATIO, {"outcomes": {"y": "0..2"}}, False),
        ({"x": [], "w": ["x"], "y": ["y", "missing w"]}, ODDS_RATIO, {}, None),
        ({"x": [], "y": ["x"]}, Y | {"given": {"x": [1, 2]}}, {"outcomes": {"x": "0..2"}}, False),
        ({"y": ["w"]}, Y, {"assume": [{"independent": ["w", "y"]}]}, True),
        ({"y": ["w"]}, Y, {"assume": [{"independent": ["w", "y"], "given": ["x"]}]}, False),
        ({"x": [], "y": ["w"]}, Y_GIVEN_X, {"assume": [{"independent": ["w", "y"]}]}, False),
        ({"x": [], "y": []}, {"event": {"d": 1}}, {"derived": EITHER}, False),
        (
            {"x": [], "y": ["old"]},
            Y | {"given": {"x": {"above": 70}}},
            {"outcomes": {"x": NUMBER}, "derived": OLD},
            True,
        ),
        (
            {"x": [], "y": ["old"]},
            Y | {"given": {"x": {"above": 60}}},
            {"outcomes": {"x": NUMBER}, "derived": OLD},
            False,
        ),
        ({"x": [], "y": ["x"]}, Y | {"given": {"old": "yes"}}, {"outcomes": {"x": NUMBER}, "derived": OLD}, False),
        ({"y": ["y"]}, {"mean": "y"}, {"outcomes": {"y": NUMBER}}, False),
        ({"y": ["y"]}, {"quantile": {"of": "y", "at": 0.99}}, {"outcomes": {"y": ["low", "high"]}}, False),
        ({"x": [], "y": ["x"]}, {"f1": {"predicted": {"x": 1}, "actual": {"y": 1}}}, {}, False),
        ({"x": [], "y": []}, Y | {"minus": {"event": {"x": 1}}}, {}, True),
        ({"y": ["y"]}, Y, {"assume": [Y | {"equals": 0}]}, None),
        ({"y": []}, {"event": {"missing": "y"}}, {}, None),
    ],
)
def test_a_graph_without_data(missingness, claim, keys, safe):
    assert only_claim(without_data(missingness, claim, **keys))["complete_cases_safe"] is safe


def test_a_counterexample_meets_a_linear_assumption():
    spec = without_data({"y": ["y"]}, Y, assume=[Y | {"at_most": 0.1}])
    found = only_claim(spec)["complete_cases_counterexample"]
    cases = [(row["values"]["y"] == "1", row["cases"]) for row in found["population"]]
    share = F(sum(count for is_one, count in cases if is_one), sum(count for _, count in cases))
    assert F(found["actual"]) == share <= F(1, 10)


@pytest.mark.parametrize(
    ("claim", "keys", "safe"),
    [
        ({"event": {"x": 1}}, {}, True),
        (Y_GIVEN_X, {}, False),
        (ODDS_RATIO, {}, False),
        (Y_GIVEN_X, {"missingness": {"y": ["x"]}}, True),
        (Y_GIVEN_X, {"message_selector": {"depends_on": ["x"]}}, True),
        (Y, {"message_selector": {"depends_on": ["x"]}}, False),
        (Y_GIVEN_X, {"message_selector": {"bias": 1}}, None),
        (Y_GIVEN_X, {"observed": {"columns": {"x": {"errors": {0: {1: 0.1}}}}}}, None),
    ],
)
def test_beside_data_an_unlisted_column_without_gaps_is_always_seen(claim, keys, safe, tmp_path):
    assert (
        only_claim(write_spec(tmp_path, "xy", ONLY_Y_MISSING, claims={"c": claim}, **keys))["complete_cases_safe"]
        is safe
    )


def test_a_counterexample_keeps_within_the_bias(tmp_path):
    spec = write_spec(tmp_path, "xy", ONLY_Y_MISSING, claims={"c": Y}, message_selector={"bias": 1.25})
    rows = only_claim(spec)["complete_cases_counterexample"]["population"]
    cases = {(row["values"]["y"], bool(row["missing"])): row["cases"] for row in rows}
    odds = sorted(F(cases[label, True], cases[label, False]) for label in "01")
    assert odds[1] / odds[0] == F(5, 4)


@pytest.mark.parametrize(("gap", "safe"), [("?", True), ("0..1", None)])
def test_a_partial_gap_may_settle_a_derived_variable_in_some_cases_only(gap, safe, tmp_path):
    keys = {"outcomes": {"y": "0..2"}, "derived": {"d": {0: {"y": [0, 1]}, 1: {"y": 2}}}, "missingness": {"y": []}}
    spec = write_spec(
        tmp_path, "y", {(0,): 5, (2,): 5, ("?",): 4, (gap,): 4}, claims={"c": {"event": {"d": 1}}}, **keys
    )
    assert only_claim(spec)["complete_cases_safe"] is safe


@pytest.mark.parametrize(("event", "safe"), [({"y": 1}, True), ({"y1": 1}, False)])
def test_a_derived_column_is_seen_where_its_potential_outcomes_are_not(event, safe, tmp_path):
    derived = {"y": {label: [{"x": 0, "y0": label}, {"x": 1, "y1": label}] for label in (0, 1)}}
    keys = {"outcomes": dict.fromkeys(("x", "y0", "y1"), "0..1"), "derived": derived, "missingness": {"y": ["x"]}}
    columns = {"columns": {"y0": "unobserved", "y1": "unobserved", "y": {}}}
    claim = {"event": event, "given": {"x": 1}} if safe else {"event": event}
    spec = write_spec(tmp_path, "xy", ONLY_Y_MISSING, columns, claims={"c": claim}, **keys)
    assert only_claim(spec)["complete_cases_safe"] is safe


@pytest.mark.parametrize(
    ("causes", "expected", "found", "status"),
    [([], "safe", "safe", 0), ([], "unsafe", "safe", 1), (["y"], "safe", "unsafe", 1), (["y"], "unsafe", "unsafe", 0)],
)
def test_the_gate(causes, expected, found, status):
    entry = answer(without_data({"y": causes}, Y | {"complete_cases": expected}))
    (gate,) = entry["gates"]
    assert (gate["kind"], gate["expected"], gate["found"], entry["exit"]) == ("complete_cases", expected, found, status)


def test_a_gate_that_is_not_proved_either_way_is_undecided():
    spec = without_data({"y": []}, {"event": {"missing": "y"}, "complete_cases": "safe"})
    assert answer(spec)["exit"] == 3
    assert "it speaks of the gaps themselves" in words(spec, "--format", "github")


def test_a_failed_gate_tells_its_counterexample():
    spec = without_data({"y": ["y"]}, Y | {"complete_cases": "safe"})
    told = "2 with y=0, of which 1 lacks y; 2 with y=1. Its value is then 1/2, but complete cases say 2/3."
    assert told in words(spec)
    assert told in words(spec, "--format", "junit")


@pytest.mark.parametrize("options", [["--brief"], ["--format", "github"], ["--format", "junit"]])
def test_a_pass_keeps_the_assumptions_that_it_rests_on(options):
    spec = without_data({"x": [], "y": ["x"], "w": ["w"]}, Y_GIVEN_X | {"complete_cases": "safe"})
    assert "the gap in y is independent of all else given x" in words(spec, *options)
    assert "the gap in w" not in words(spec, *options)
    assert "offered is independent of (untreated, treated)" in words(SPECS / "vitamin-a.yaml", *options)
    assert "a true no as yes with chance 0.05 to 0.15" in words(SPECS / "noisy-judge.yaml", *options)


def test_the_fit_is_refuted_or_not_and_never_confirmed(tmp_path):
    page = words(SPECS / "shadow-income.yaml")
    assert "not refuted: likelihood-ratio statistic 0.21 on 1 df" in page
    assert "confirm" not in page
    counts = "00:30 01:10 10:10 11:30 0?:60 1?:2"
    spec = write_spec(tmp_path, "xy", counts, {"confidence": 0.95}, missingness={"y": []}, claims={"c": Y})
    assert "The assumptions are refuted by the data" in words(spec, "--brief")
    assert "fit assumptions: expected not refuted, found refuted. The data contra" in words(spec, "--format", "github")
    assert answer(spec)["fit"]["df"] == 1


def test_the_bounds_stand_beside_those_without_the_assumptions():
    assert "[-0.1946, 0.0054] [-0.5874, 0.4126]" in words(SPECS / "vitamin-a.yaml")
    (claim,) = answer(SPECS / "lee-bounds.yaml")["claims"]
    # Of the 350 in work after training, 300 would work anyway: 125 to 175 of those have high pay, against 90.
    assert (F(claim["lower"]), F(claim["upper"]), claim["identified"]) == (F(35, 300), F(85, 300), False)
    assert F(claim["without_assumptions"]["lower"]) < 0


def test_a_spec_without_assumptions_by_name_says_nothing_of_safety(tmp_path):
    page = words(write_spec(tmp_path, "xy", ONLY_Y_MISSING, claims={"c": Y}))
    assert not any(word in page for word in ("unsafe", "identified", "refuted", "without assumptions"))


def test_explain_names_the_path():
    spec = without_data({"y": ["missing x"], "x": ["w"]}, Y)
    assert "w -> missing x -> missing y" in words(spec, command="explain")
    (claim,) = answer(spec, command="explain")["explain"]["claims"]
    assert claim["complete_cases_counterexample"]["path"] == {"causes": ["w"], "gaps": ["x", "y"], "unlisted": False}
    assert "may depend on anything" in words(without_data({"y": ["missing x"]}, Y), command="explain")
    assert answer(spec, "--update", "naive", command="explain")["exit"] == 2


def test_html_draws_the_graph_even_if_a_variable_is_named_like_a_gap():
    spec = without_data({"y": ["missing y"]}, Y, outcomes={"missing y": "0..1"})
    page = run(json.dumps(spec), "--format", "html").stdout
    assert "<svg" in page and "(missing y)" in page

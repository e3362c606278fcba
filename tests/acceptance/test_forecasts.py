"""Forecasts in a log: verdicts, levels, decisions and the report."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import expit

from tests.support.logs import FRAUD, OUTCOMES, answered, error_of, logged
from tests.support.running import result_of, run

LOSS = {"look": {"yes": 1, "no": 1}, "pay": {"yes": 5, "no": 0}}
TASKS = {"all": {"predict": FRAUD}, "asked": {"predict": FRAUD, "when": {"consulted": "yes"}}}


def band(forecast, frauds, cases, consulted="yes", unlabelled=0):
    counts = {"yes": frauds, "no": cases - frauds, None: unlabelled}
    return [(consulted, fraud, forecast, count) for fraud, count in counts.items() if count]


SELECTIVE = band(0.1, 250, 1000) + band(0.1, 750, 9000, "no") + band(0.6, 1400, 2000) + band(0.6, 1000, 2000, "no")


@pytest.fixture
def spec_of(tmp_path):
    def make(rows, observed=None, update=None, **keys):
        return {
            "outcomes": OUTCOMES,
            "observed": logged(tmp_path, "consulted,fraud,p,n", rows, **({"confidence": 0.95} | (observed or {}))),
            "tasks": {"all": TASKS["all"]},
            "updates": {"model": {"forecast": "p", **(update or {})}},
            "tolerance": 0.05,
        } | keys

    return make


def text_of(spec, *options):
    return " ".join(run(spec, *options).stdout.split())


@pytest.mark.parametrize("confidence", ["none", 0.95])
def test_a_model_can_be_right_over_all_cases_and_wrong_where_it_is_consulted(spec_of, confidence):
    decisions = {task: {"task": task, "over": ["fraud"], "loss": LOSS, "expect": {"model": "safe"}} for task in TASKS}
    spec = spec_of(SELECTIVE, {"confidence": confidence}, tasks=TASKS, decisions=decisions)
    entry = answered(spec)
    assert (entry["exit"], entry["verdicts"]) == (1, {"model": "unsafe"})
    assert result_of(entry, "model", "all")["verdict"] == "safe"
    asked = result_of(entry, "model", "asked")
    assert [own["lower"] for own in asked["bands"]] == ["3/20", "1/10"]
    assert (asked["verdict"], asked["worst_band"], asked["over_all_cases"]) == ("unsafe", "[0.1, 0.2)", "safe")
    figures = [(own["promise"]["lower"], own["yield"]["upper"]) for own in entry["decisions"]]
    assert figures == [("9/14", "9/14"), ("5/6", "13/12")]
    assert entry["decisions"][1]["verdict"] == "unsafe"
    assert "wrong only where it is consulted" in text_of(spec)
    assert "Reliability of model for asked" in text_of(spec, "--format", "html")
    assert "In the worst band, [0.1, 0.2)" in text_of(spec, "--format", "github")


def test_a_model_that_is_wrong_everywhere_is_told_apart(spec_of):
    rows = band(0.1, 300, 1000) + band(0.1, 300, 1000, "no")
    assert "unsafe over all cases too" in text_of(spec_of(rows, tasks={"asked": TASKS["asked"]}))


@pytest.mark.parametrize("expected", ["safe", "unsafe", "calibrated", "right_on_average"])
def test_unproven_meets_no_expectation(spec_of, expected):
    entry = answered(spec_of(band(0.5, 10, 20), expect={"model": expected}))
    assert (entry["exit"], entry["gates"][0]["found"]) == (1, "unproven")
    assert result_of(entry, "model")["bands"][0]["needs"] == "more cases"


def test_gaps_need_labels_or_an_assumption(spec_of):
    rows = band(0.3, 3000, 10000, unlabelled=5000)
    assert result_of(answered(spec_of(rows)), "model")["bands"][0]["needs"] == "more labels"
    for assumed in ({"message_selector": {"bias": 1.1}}, {"missingness": {"fraud": ["p"]}}):
        assert answered(spec_of(rows, **assumed))["exit"] == 0
        assert "rests on" in text_of(spec_of(rows, **assumed), "--format", "github")
    assert answered(spec_of(rows, message_selector={"bias": 3}))["exit"] == 1


def test_errors_that_cancel_are_right_on_average_and_can_be_merged(spec_of):
    rows = band(0.15, 1500, 10000) + band(0.45, 5500, 10000) + band(0.55, 4500, 10000) + band(0.85, 8500, 10000)
    entry = answered(spec_of(rows, expect={"model": "right_on_average"}))
    result = result_of(entry, "model")
    assert (entry["exit"], result["verdict"]) == (0, "unsafe")
    assert [own["name"] for own in result["safe_merging"]] == ["[0.1, 0.2)", "[0.4, 0.6)", "[0.8, 0.9)"]
    assert answered(spec_of(rows, update={"bands": [0.3, 0.7]}))["exit"] == 0


def test_within_finds_the_group_that_is_off(spec_of):
    entry = answered(spec_of(SELECTIVE, expect={"model": {"level": "right_on_average", "within": ["consulted"]}}))
    assert entry["gates"][0]["found"] == "not right_on_average"
    groups = result_of(entry, "model")["within"][0]["groups"]
    assert [Fraction(own["lower"]) for own in groups] == [Fraction(350, 3000), Fraction(-350, 11000)]


@pytest.mark.parametrize("confidence", ["none", 0.95])
def test_merging_hides_no_tenth_that_is_plainly_wrong(spec_of, confidence):
    entry = answered(spec_of(band(0.02, 400, 20000) + band(0.95, 10, 60), {"confidence": confidence}))
    assert result_of(entry, "model")["verdict"] == "unsafe"


@pytest.mark.parametrize("keys", [{}, {"message_selector": {"bias": 1}}])
def test_merging_does_not_dilute_cases_that_never_get_a_label(spec_of, keys):
    rows = band(0.02, 2000, 100000) + band(0.95, 0, 0, unlabelled=1500)
    assert answered(spec_of(rows, **keys))["verdicts"] == {"model": "unproven"}


def test_a_band_without_labels_does_not_borrow_its_neighbour_s(spec_of):
    rows = band(0.39, 39000, 100000) + band(0.41, 0, 0, unlabelled=20000) + band(0.6, 60000, 100000)
    assert answered(spec_of(rows, message_selector={"bias": 1}))["verdicts"] == {"model": "unproven"}


@pytest.mark.parametrize(("frauds", "verdict"), [(900, "safe"), (1000, "unproven")])
def test_a_large_tenth_must_pass_although_it_is_merged(spec_of, frauds, verdict):
    result = result_of(answered(spec_of(band(0.45, frauds, 2000) + band(0.55, 1100, 2000))), "model")
    assert (result["verdict"], len(result["bands"])) == (verdict, 1 if verdict == "safe" else 2)


def test_light_tails_on_the_score_say_nothing_of_a_rare_event(spec_of):
    rows = [("yes", "no", f"0.00{digits}", 1) for digits in range(10, 40)]
    outcomes = OUTCOMES | {"p": {"range": [0, 1], "tails": "light"}}
    assert answered(spec_of(rows, outcomes=outcomes))["verdicts"] == {"model": "unproven"}


def test_a_missing_forecast_can_be_anything(spec_of):
    rows = [*band(0.1, 1000, 10000), ("yes", "yes", None, 2000)]
    assert answered(spec_of(rows))["exit"] == 1


@pytest.mark.parametrize(
    ("frauds", "verdict"), [(10000, "safe"), (5000, "conservative"), (10950, "unproven"), (15000, "unsafe")]
)
@pytest.mark.parametrize("sense", ["loss", "utility"])
def test_a_decision_allows_a_share_of_the_size_of_its_loss(spec_of, frauds, verdict, sense):
    sign = 1 if sense == "loss" else -1
    tables = {action: {label: sign * loss for label, loss in row.items()} for action, row in LOSS.items()}
    (found,) = answered(spec_of(band(0.1, frauds, 100000), decisions={"d": {sense: tables}}))["decisions"]
    assert (found["verdict"], Fraction(found["promise"]["lower"])) == (verdict, sign * Fraction(1, 2))


def test_tied_actions_are_equally_likely(spec_of):
    (found,) = answered(spec_of(band(0.2, 40, 100), decisions={"d": {"loss": LOSS}}))["decisions"]
    assert (found["promise"]["lower"], found["yield"]["lower"]) == ("1", "3/2")


def test_a_forecast_with_labels_stands_beside_other_updates(spec_of):
    outcomes, expect = OUTCOMES | {"p": [0.1, 0.6]}, {"marginal": "safe", "Model": {"all": "safe"}}
    entry = answered(spec_of(SELECTIVE, {"confidence": "none"}, outcomes=outcomes, expect=expect))
    assert (entry["exit"], len(entry["gates"])) == (0, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tolerance": None}, "needs a `tolerance`"),
        ({"tasks": None}, "a task that is an event"),
        ({"tasks": {"a": FRAUD, "b": {"consulted": "yes"}}}, "different events"),
        ({"tasks": {"a": {"predict": FRAUD, "when": {"p": {"above": 0.9}}}}}, "cannot be tested"),
        ({"outcomes": OUTCOMES | {"p": {"range": [0, 100]}}}, "outside [0, 1]"),
        ({"updates": {"model": {"forecast": "p", "bands": [0.5, 0.2]}}}, "must rise"),
        ({"expect": {"model": "valid"}}, "does not apply"),
        ({"expect": {"modle": "safe"}}, "model"),
        ({"task_selector": "unknown"}, "cannot stand beside a `forecast`"),
        ({"decisions": {"d": {"loss": "log"}}}, "listed actions"),
        ({"decisions": {"d": {"over": ["consulted"], "loss": LOSS}}}, "does not determine"),
        ({"decisions": {"d": {"loss": LOSS, "expect": {"modle": "safe"}}}}, "model"),
    ],
)
def test_a_slip_is_named(spec_of, change, message):
    spec = {key: value for key, value in spec_of(SELECTIVE, **change).items() if value is not None}
    assert message in error_of(spec)


def test_any_looks_widen_the_limits_as_the_mixture_says(tmp_path):
    def margin(**observed):
        rows = logged(tmp_path, "fraud,n", [("yes", 5000), ("no", 5000)], **observed)
        spec = {"outcomes": {"fraud": ["yes", "no"]}, "observed": rows, "claims": {"c": {"event": FRAUD}}}
        return answered(spec)["claims"][0]["confidence"]["upper"] - 0.5

    assert margin(looks="any") / margin(confidence=0.95) == pytest.approx(3.246 / 1.96, rel=0.02)


@pytest.mark.parametrize(
    ("rows", "tolerance"),
    [
        (band(0.05, 1000, 20000) + band(0.9, 7, 41, unlabelled=359), 0.05),
        ([row for tenth in range(2, 8) for row in band(tenth / 10 + 0.05, 33, 66)], 0.1),
    ],
    ids=["a band without labels", "a model without skill"],
)
def test_default_bands_hide_nothing_by_merging(spec_of, rows, tolerance):
    assert answered(spec_of(rows, tolerance=tolerance))["verdicts"]["model"] == "unproven"


def test_filling_a_rare_event_does_not_favour_the_duller_score(tmp_path):
    """Labels are missing completely at random, and `new` is the true probability."""
    draw = np.random.default_rng(0)
    x, z = draw.normal(size=(2, 200_000))
    old, new = (expit(score).clip(0.01, 0.99).round(2) for score in (2.2 * x - 5.3, 2.5 * x + z - 6))
    fraud = draw.random(len(x)) < expit(2.5 * x + z - 6)
    labels = np.where(draw.random(len(x)) < 0.98, "", np.where(fraud, "yes", "no"))
    rows = [(*row, count) for row, count in Counter(zip(labels, old, new, strict=True)).items()]
    of_old, of_new = ({"brier": {"score": score, "actual": FRAUD}} for score in ("old", "new"))
    spec = {
        "outcomes": {"fraud": ["yes", "no"], "old": OUTCOMES["p"], "new": OUTCOMES["p"]},
        "observed": logged(tmp_path, "fraud,old,new,n", rows, confidence=0.95),
        "message_selector": {"bias": 1},
        "claims": {"c": of_old | {"minus": of_new}},
    }
    limits = answered(spec)["claims"][0]["deciding"]
    assert float(limits["lower"]) < np.mean((old - fraud) ** 2 - (new - fraud) ** 2) < float(limits["upper"])

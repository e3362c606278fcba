"""What a tolerance, a slack or a limit may and may not do to the answers of `decide` and `robust`."""

import json
import math
import random

import pytest

from tests.support.decisions import DIE, FAIR, GAME, decided, summary
from tests.support.running import SPECS, answer, run

ABC = {"outcomes": list("abc")}
WRONG = {"updates": {"t": {"table": {"nothing": {"a": 0.9, "b": 0.1}}}}}
UNSENT = ABC | {
    "marginal": "unknown",
    "messages": {"m": ["a", "b"], "n": ["a", "b", "c"]},
    "assume": [{"event": "b", "given": {"message": "m"}, "at_most": 0.05}],
}


def page(spec, *options, command="decide"):
    return " ".join(run(spec, *options, command=command).stdout.split())


@pytest.mark.parametrize("shift", [0, 10**20])
@pytest.mark.parametrize(
    "known",
    [
        {"marginal": {"a": "1/2", "b": "1/2", "c": 0}},
        {"marginal": {"weights": {"a": "1e15", "b": "1e15", "c": 1}}},
        {"marginal": "unknown", "assume": [{"event": "c", "equals": 0}]},
    ],
)
def test_a_huge_entry_that_is_impossible_or_rare_hides_no_miss(known, shift):
    loss = {"s": {"a": shift, "b": shift + 100, "c": shift + 10**14}}
    assert decided(ABC | WRONG | known, {"loss": loss})["updates"]["t"]["decision_safety"] == "unsafe"


def test_a_huge_gain_under_one_member_hides_no_miss_under_another():
    found = decided(ABC | WRONG | {"marginal": "unknown"}, {"loss": {"s": {"a": 0, "b": 100, "c": "-1e20"}}})
    assert found["updates"]["t"]["counterexample"]["actual"] == "100"


def test_a_huge_entry_that_the_rule_avoids_hides_no_miss():
    utility = {"stay": (3, 0, 0), "b": (0, 10, "-1e15"), "c": (0, "-1e15", 1)}
    fair = decided(FAIR, {"utility": {a: dict(zip("abc", row, strict=True)) for a, row in utility.items()}})
    breach = fair["updates"]["fair"]["counterexample"]
    assert (breach["promised"], breach["actual"]) == ("23/6", "10/3")


@pytest.mark.parametrize(("bad", "verdict", "tolerated"), [("0.0099", "unsafe", None), ("0.4998", "safe", "1/100")])
def test_a_wide_tolerance_is_a_share_of_the_expected_size_and_is_shown(bad, verdict, tolerated):
    table = {"a": f"{0.9999 - float(bad):.4f}", "b": bad, "c": "0.0001"}
    spec = ABC | {"marginal": {"a": 0.5, "b": 0.4999, "c": 0.0001}, "tolerance": 0.001}
    spec |= {"updates": {"t": {"table": {"nothing": table}}}}
    decision = {"loss": {"s": {"a": 0, "b": 100, "c": 100000}}}
    found = decided(spec, decision)["updates"]["t"]
    assert (found["decision_safety"], found.get("tolerated")) == (verdict, tolerated)
    assert ("which the tolerance allows" in page(spec | {"decisions": {"d": decision}})) == bool(tolerated)


@pytest.mark.parametrize("decision", [{"loss": "brier"}, {"loss": "log"}, {"loss": "log", "odds": {"a": 2, "b": 2}}])
def test_a_small_score_is_not_safe_by_being_small(decision):
    spec = {"outcomes": ["a", "b"], "marginal": {"a": 0.99995, "b": 0.00005}, "tolerance": 0.001}
    spec |= {"updates": {"t": {"table": {"nothing": {"a": 0.999999, "b": 0.000001}}}}}
    assert decided(spec, decision)["updates"]["t"]["decision_safety"] == "unsafe"


def test_rounding_passes_where_a_member_always_loses_just_the_promise():
    spec = {"outcomes": "1..6", "assume": [{"mean": "outcome", "equals": 4}]}
    found = decided(spec, {"loss": {"roll": {face: face for face in range(1, 7)}}})
    assert found["updates"]["marginal"]["decision_safety"] == "safe"


def test_an_impossible_entry_makes_no_ties_under_an_inexact_forecast():
    spec = {"outcomes": "1..7", "assume": [*DIE["assume"], {"event": [7], "equals": 0}]}
    loss = {"roll": {face: face for face in range(1, 7)} | {7: "1e15"}, "cash": dict.fromkeys(range(1, 8), 4)}
    found = decided(spec, {"loss": loss})
    assert found["updates"]["marginal"]["rule"] == {"nothing": ["cash"]}
    assert found["criteria"]["expected"] == ["cash"]
    loss["roll"][6] = 7
    assert decided(spec, {"loss": loss})["criteria"]["expected"] == ["cash"]
    assert decided(spec, {"loss": {"roll": loss["roll"]}})["updates"]["marginal"]["decision_safety"] == "unsafe"


def test_an_impossible_entry_makes_no_ties_in_an_inexact_credal_set():
    spec = {"outcomes": list("abcd"), "messages": {"a": ["a"], "b": ["b"], "c": ["c"], "ab": ["a", "b"]}}
    spec["messages"] |= {"bc": ["b", "c"], "d": ["d"]}
    spec |= {"observed": {"counts": {"a": 3, "b": 5, "c": 7, "ab": 11, "bc": 13}}, "message_selector": {"bias": 2}}
    loss = {"x": {"a": 1, "b": 2, "c": 3, "d": "1e15"}, "y": {"a": 5, "b": 6, "c": 7, "d": "-1e15"}}
    found = decided(spec, {"loss": loss})
    assert not found["exact"]
    assert [found["criteria"][key] for key in ("expected", "gamma_maximin", "maximal", "e_admissible")] == [["x"]] * 4


def scattered(size, weight):
    rng = random.Random(0)
    messages = {f"m{k}": [k, *rng.sample([x for x in range(size) if x != k], 4)] for k in range(size)}
    return {"outcomes": f"0..{size - 1}", "marginal": {"weights": {x: weight(x) for x in range(size)}}} | {
        "messages": messages
    }


@pytest.mark.parametrize(("loss", "naive"), [("log", False), ("zero-one", True)])
def test_admissibility_on_very_skewed_weights_is_decided(loss, naive):
    found = decided(scattered(15, lambda x: 10**x), {"loss": loss})["updates"]
    assert (found["naive"]["admissible"], found["marginal"]["admissible"]) == (naive, False)


def test_admissibility_has_a_smaller_budget_than_the_minimax_rule(monkeypatch):
    monkeypatch.setattr("safeprob_cli.credal.rules.rule_games.MAX_CONE_OPERATIONS", 1000)
    monkeypatch.setattr("safeprob_cli.credal.rules.rule_games.MAX_CONE_OPERATIONS_A_TERM", 0)
    found = decided(scattered(15, lambda x: 10**x), {"loss": "zero-one"})
    assert found["minimax"]["exact"]
    assert all("1,000 exact operations" in own["undecided"]["admissible"] for own in found["updates"].values())


def test_wrong_guesses_are_worked_out_once_and_hidden_undecided_reports_are_counted(monkeypatch):
    spec = scattered(40, lambda x: 1 + x % 7)
    monkeypatch.setattr("safeprob_cli.credal.credal_set.MAX_WORK", 3 * 10**7)
    for report, found in decided(spec, {"loss": "zero-one"})["given"].items():
        assert set() < set(map(int, found["criteria"]["e_admissible"])) <= set(spec["messages"][report])
    monkeypatch.setattr("safeprob_cli.credal.credal_set.MAX_WORK", 10**6)
    assert "of them partly undecided" in page(spec | {"decisions": {"d": {"loss": "zero-one"}}})


@pytest.mark.parametrize("loss", ["log", "brier", "zero-one"])
def test_robust_is_admissible_for_a_report_that_the_worst_member_never_sends(loss):
    (found,) = answer(UNSENT, "--loss", loss, command="robust")["robust"]
    assert found["predictions"]["m"] == ({"a": "1"} if loss == "zero-one" else {"a": "19/20", "b": "1/20"})
    assert found["exact"] and "may_be_dominated" not in found
    best = decided(UNSENT | {"updates": {"best": {"robust": loss}}}, {"loss": loss})["updates"]["best"]
    assert summary(best)[1:] == (True, True)


def test_robust_says_where_it_may_be_dominated(monkeypatch):
    monkeypatch.setattr("safeprob_cli.updates.robust.unsent.MAX_UNDOMINATED_CELLS", 1)
    assert answer(UNSENT, command="robust")["robust"][0]["may_be_dominated"]
    assert "Only the worst case is guaranteed" in page(UNSENT, command="robust")


def test_a_wrong_task_is_blamed_on_the_option():
    (error,) = answer(GAME, "--task", "zz", command="robust")["errors"]
    assert (error["file"], error["line"]) == ("--task", None)


@pytest.mark.parametrize("spec", [GAME, DIE])
def test_finite_losses_are_never_written_as_infinite(spec):
    loss = {"s": dict.fromkeys("abc" if spec is GAME else range(1, 7), "1e400")}
    spec = spec | {"decisions": {"d": {"loss": loss}}}
    (found,) = json.loads(run(spec, "--format", "json", command="decide").stdout)["specs"][0]["decisions"]
    assert found["minimax"]["value"] == found["updates"]["naive"]["upper"] == "1e+400"
    assert "inf" not in page(spec).split()


def test_a_certain_prediction_is_not_marked_inexact():
    assert "(~1)" not in page(SPECS / "slovenia-landslide.yaml", "--all", command="robust")


@pytest.mark.parametrize("weight", [10**12, 10**15, 10**20])
def test_log_loss_keeps_its_digits_near_certainty(weight):
    spec = {
        "outcomes": ["a", "b"],
        "marginal": {"weights": {"a": weight, "b": 1}},
        "messages": {"m": ["a"], "any": ["a", "b"]},
        "decisions": {"d": {"loss": "log"}},
        "tolerance": 0,
    }
    rare = 1 / (weight + 1)
    entropy = pytest.approx(-rare * math.log(rare) - (1 - rare) * math.log1p(-rare), rel=1e-9, abs=0)
    (decision,) = answer(spec, command="decide")["decisions"]
    assert decision["updates"]["marginal"]["upper"] == entropy
    assert decision["minimax"]["value"] == pytest.approx(entropy.expected, abs=1e-16)  # from an optimiser in floats
    assert decision["updates"]["naive"]["decision_safety"] == "unsafe"

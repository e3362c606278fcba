"""`safeprob decide`: known answers, each kind of update and loss, bad input and limits."""

import math
import textwrap

import pytest

from tests.support.decisions import DIE, DOORS, FAIR, GAME, decided, decisions, summary
from tests.support.running import MONTY, SPECS, answer, run

MUMPS = {
    "outcomes": {"mumps": ["yes", "no"], "sex": ["f", "m"]},
    "messages": {"woman": {"sex": "f"}, "man": {"sex": "m"}},
    "assume": [{"event": {"mumps": "yes"}, "equals": 0.9}],
    "tasks": {"mumps": "mumps"},
}


def test_denoeux():
    found = decisions(SPECS / "denoeux.yaml")["investment"]
    chosen = [found["criteria"][key] for key in ("maximin", "maximax", "minimax_regret", "hurwicz", "expected")]
    assert chosen == [["f1"], ["f3"], ["f2"], ["f4"], ["f2"]]
    assert list(found["expectations"].values()) == ["141/5", "501/10", "247/5", "248/5"]
    assert found["actions"]["f1"] == {"lower": "141/5", "upper": "141/5"}


@pytest.mark.parametrize(("optimism", "chosen"), [("0", "f1"), ("1", "f3")])
def test_optimism_weighs_the_best_case(optimism, chosen):
    found = decisions(SPECS / "denoeux.yaml", "--set", f"decisions.investment.optimism={optimism}")
    assert found["investment"]["criteria"]["hurwicz"] == [chosen]


def test_troffaes():
    found = decisions(SPECS / "troffaes.yaml")["gamble"]
    keys = ("gamma_maximin", "gamma_maximax", "e_admissible", "maximal", "interval_dominance")
    assert ["".join(found["criteria"][key]) for key in keys] == ["5", "2", "123", "1235", "12356"]
    assert found["minimax"] == {"value": "12/5", "exact": True, "rule": {"nothing": {"2": "1/5", "3": "4/5"}}}


def test_ellsberg():
    found = decisions(SPECS / "ellsberg.yaml")
    assert [bet["criteria"]["gamma_maximin"] for bet in found.values()] == [["red"], ["black or yellow"]]


def test_monty_hall():
    found = decisions(SPECS / "monty-hall-decisions.yaml")
    doors, naive = found["which door"], found["which door"]["updates"]["naive"]
    assert naive["rule"] == {"opens c": ["stay", "take b"], "opens b": ["stay", "take c"]}
    assert (naive["lower"], naive["upper"], *summary(naive)) == ("1/2", "1/2", "safe", False, False)
    assert doors["minimax"]["value"] == "2/3"
    assert doors["minimax"]["rule"] == {"opens c": {"take b": "1"}, "opens b": {"take c": "1"}}
    assert doors["given"]["opens c"]["actions"]["stay"] == {"lower": "0", "upper": "1/2"}
    assert {summary(decision["updates"]["fair coin"]) for decision in found.values()} == {("safe", True, True)}
    assert summary(found["forecast"]["updates"]["naive"]) == ("safe", False, False)
    assert found["forecast"]["updates"]["naive"]["upper"] == pytest.approx(math.log(2))
    assert (found["bets"]["kind"], found["bets"]["sense"]) == ("kelly", "loss")
    assert found["bets"]["minimax"]["value"] == pytest.approx(0.6365141683 - math.log(36) / 3)


@pytest.mark.parametrize(("loss", "value"), [("zero-one", "1/3"), ("brier", "4/9")])
def test_monty_hall_scores(loss, value):
    found = decided(FAIR, {"loss": loss})
    assert summary(found["updates"]["fair"]) == ("safe", True, True)
    assert found["updates"]["fair"]["upper"] == found["minimax"]["value"] == value


def test_dearer_car():
    found = decisions(SPECS / "dearer-car.yaml")["dearer car"]
    fair = found["updates"]["fair coin"]
    assert summary(fair) == ("unsafe", False, True)
    assert (fair["counterexample"]["promised"], fair["counterexample"]["actual"]) == ("23/6", "10/3")
    assert {"outcome": "a", "report": "opens c", "probability": "1/3"} in fair["counterexample"]["joint"]
    assert found["minimax"]["value"] == "11/3"


def test_a_dearer_car_is_harmless_while_switching_stays_best():
    found = decided(FAIR, {"utility": DOORS | {"b": {"a": 0, "b": 3, "c": 0}}})
    assert summary(found["updates"]["fair"]) == ("safe", True, True)
    assert found["updates"]["naive"]["decision_safety"] == "conservative"


@pytest.mark.parametrize("over", [["mumps", "sex"], ["sex", "mumps"], ["mumps", "message"], ["message", "mumps"]])
def test_mumps(over):
    assert decided(MUMPS, {"loss": "zero-one", "task": "mumps"})["updates"]["marginal"]["decision_safety"] == "safe"
    costs = dict(zip(["f", "m"] if "sex" in over else ["woman", "man"], (100, 1), strict=True))
    truths = ("yes", "no")
    if over[0] == "mumps":
        loss = {say: {y: {who: cost * (y != say) for who, cost in costs.items()} for y in truths} for say in truths}
    else:
        loss = {say: {who: {y: cost * (y != say) for y in truths} for who, cost in costs.items()} for say in truths}
    found = decided(MUMPS, {"over": over, "loss": loss})
    marginal = found["updates"]["marginal"]
    assert (marginal["lower"], marginal["upper"], marginal["decision_safety"]) == ("1/10", "10", "unsafe")
    assert found["expectations"] == {"yes": "101/20", "no": "909/20"}


def test_no_expectation_where_the_chance_of_a_message_is_unknown():
    loss = {"x": {"opens c": 1, "opens b": 0}, "y": {"opens c": 0, "opens b": 1}}
    found = decided(GAME, {"over": ["message"], "loss": loss})
    assert (found["criteria"]["expected"], found["expectations"]) == ([], None)
    assert found["given"]["opens c"]["criteria"]["expected"] == ["y"]
    counted = {key: GAME[key] for key in ("outcomes", "messages")} | {
        "observed": {"counts": {"opens c": 3, "opens b": 1}}
    }
    assert decided(counted, {"over": ["message"], "loss": loss})["expectations"] == {"x": "3/4", "y": "1/4"}


def test_a_known_selector_gives_the_true_expectations():
    known = GAME | {"message_selector": {"rules": [{"when": ["a"], "choose": {"opens c": "1/2"}}]}}
    assert decided(known, {"utility": DOORS})["given"]["opens c"]["criteria"]["expected"] == ["b"]


def test_belief_function_from_a_data_file(tmp_path):
    """The bounds are Choquet integrals: each focal set's mass times its least or greatest utility."""
    (tmp_path / "masses.csv").write_text("outcome,n\na,3\na|b,2\nb|c,1\nNA,4\n")
    spec = tmp_path / "belief.yaml"
    spec.write_text(
        "outcomes: [a, b, c]\nobserved: {file: masses.csv, weight: n}\n"
        "decisions: {d: {utility: {f: {a: 10, b: 20, c: 50}, g: {a: 21, b: 21, c: 21}}}}"
    )
    found = decisions(spec)["d"]
    assert found["actions"]["f"] == {"lower": "11", "upper": "32"}
    assert found["given"]["outcome=a|b"]["criteria"]["maximal"] == ["g"]
    assert found["minimax"]["value"] == "21"


@pytest.mark.parametrize("loss", ["log", "brier", "zero-one"])
def test_robust_updates_are_minimax_and_never_worse_for_their_own_loss(loss):
    spec = {"outcomes": "1..4", "marginal": {"weights": {1: 2, 2: 2, 3: 1, 4: 1}}}
    spec |= {"messages": {"low": [1, 2], "high": [2, 3, 4]}, "updates": {"best": {"robust": loss}}}
    entry = answer(spec | {"decisions": {"d": {"loss": loss, "expect": {"best": "conservative"}}}}, command="decide")
    assert entry["exit"] == 0
    assert summary(entry["decisions"][0]["updates"]["best"])[1:] == (True, True)


def test_robust_predicts_the_variables_of_listed_actions():
    found = decided(GAME | {"tasks": {"mine": ["a"]}, "updates": {"best": {"robust": "log"}}}, {"utility": DOORS})
    assert found["updates"]["best"]["rule"] == {"opens c": ["b"], "opens b": ["c"]}
    assert summary(found["updates"]["best"]) == ("safe", True, True)


def test_zero_one_loss_on_many_values():
    spec = {"outcomes": "1..300", "marginal": "uniform", "messages": {"low": ["1..200"], "high": ["101..300"]}}
    found = decided(spec, {"loss": "zero-one"})
    naive = found["updates"]["naive"]
    assert (naive["upper"], *summary(naive)) == ("199/200", "safe", False, None)
    assert len(naive["rule"]["low"]) == 200
    assert found["minimax"]["value"] == "149/150"


def test_a_table_for_one_task_serves_only_what_it_determines():
    table = {"task": "mine", "table": {report: {"yes": "1/3", "no": "2/3"} for report in GAME["messages"]}}
    spec = GAME | {"tasks": {"mine": ["a"]}, "updates": {"third": table}}
    bet = {"utility": {"stay": DOORS["a"], "leave": {"a": 0, "b": 1, "c": 1}}}
    assert summary(decided(spec, bet)["updates"]["third"]) == ("safe", True, True)
    assert decided(spec, {"loss": "log", "task": "mine"})["updates"]["third"]["decision_safety"] == "safe"
    assert "third" not in decided(spec, {"utility": DOORS})["updates"]
    for command in ("check", "decide"):
        entry = answer(spec | {"decisions": {"d": {"utility": DOORS, "expect": {"third": "safe"}}}}, command=command)
        assert entry["exit"] == 2
        assert "does not determine" in entry["errors"][0]["message"]


@pytest.mark.parametrize("decision", [{"utility": DOORS}, {"loss": "log"}, {"loss": "brier"}])
def test_no_prediction_is_unsafe(decision):
    half = decided(GAME | {"updates": {"half": {"table": {"opens c": {"b": 1}}}}}, decision)["updates"]["half"]
    assert (half["lower"], half["upper"], *summary(half)) == (None, None, "unsafe", False, False)
    assert half["reason"] == "there is no prediction for 'opens b', which can occur"
    assert list(half["rule"]) == ["opens c"]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_an_infinite_worst_case_is_explained(form):
    spec = GAME | {"updates": {"bold": {"table": {"opens c": {"b": 1}, "opens b": {"a": 0.5, "c": 0.5}}}}}
    bets = {"loss": "log", "odds": {"a": 3, "b": 2, "c": 6}}
    bold = decided(spec, bets)["updates"]["bold"]
    assert (bold["upper"], bold["counterexample"]["actual"], bold["decision_safety"]) == ("inf", "inf", "unsafe")
    assert bold["lower"] == pytest.approx(-math.log(2 * 1.5 * 3) / 3)
    output = " ".join(run(spec | {"decisions": {"d": bets}}, "--format", form, command="decide").stdout.split())
    assert "its worst case is infinite" in output
    assert "nan" not in output.lower().replace("dominance", "")


def test_pasted_floats_pass_unless_the_tolerance_is_strict():
    table = {"opens c": {"a": 1 / 3, "b": 1 - 1 / 3}, "opens b": {"a": 1 / 3, "c": 1 - 1 / 3}}
    spec = FAIR | {"updates": FAIR["updates"] | {"pasted": {"table": table}}}
    money = {"loss": {door: {car: 10**9 * (1 - hit) for car, hit in row.items()} for door, row in DOORS.items()}}
    for decision in (money, {"loss": "brier"}, {"loss": "log"}):
        assert summary(decided(spec, decision)["updates"]["pasted"]) == ("safe", True, True)
        strict = decided(spec | {"tolerance": 0}, decision)["updates"]
        assert strict["fair"]["decision_safety"] == "safe"
        assert strict["pasted"]["decision_safety"] != "safe"


def test_tiny_losses_are_not_safe_by_being_tiny():
    loss = {"red": {"a": "1e-20", "b": 0}, "black": {"a": 0, "b": "2e-20"}, "ruin": {"a": "1e20", "b": 0}}
    found = decided({"outcomes": ["a", "b"], "marginal": "unknown"}, {"loss": loss})
    assert found["updates"]["marginal"]["decision_safety"] == "unsafe"


def test_huge_losses_stay_exact():
    loss = {"x": {"a": "1e400", "b": 0, "c": 0}, "y": {"a": 0, "b": "1e400", "c": "3e400"}}
    spec = GAME | {"decisions": {"d": {"loss": loss}}}
    assert decisions(spec)["d"]["actions"]["x"]["upper"] == f"{10**400}/3"
    assert run(spec, command="decide").exit_code == 0


def test_ties_survive_an_inexact_reference():
    """Under it the mean is 4.5, and so it is under every member."""
    utility = {"roll": {face: face for face in range(1, 7)}, "cash": dict.fromkeys(range(1, 7), 4.5)}
    marginal = decided(DIE, {"utility": utility})["updates"]["marginal"]
    assert marginal["rule"] == {"nothing": ["roll", "cash"]}
    assert (marginal["decision_safety"], marginal["exact"]) == ("safe", False)
    assert decided(DIE, {"loss": "log"})["updates"]["marginal"]["upper"] == pytest.approx(1.6136, abs=1e-4)


def test_a_near_tie_is_marked_and_never_safe():
    utility = {"roll": {face: face for face in range(1, 7)}, "cash": dict.fromkeys(range(1, 7), "4.5000001")}
    entry = answer(DIE | {"decisions": {"d": {"utility": utility, "expect": {"marginal": "safe"}}}}, command="decide")
    marginal = entry["decisions"][0]["updates"]["marginal"]
    assert (marginal["near_ties"], marginal["decision_safety"], entry["exit"]) == (["nothing"], "undecided", 3)


@pytest.mark.parametrize("command", ["check", "decide"])
@pytest.mark.parametrize(("expected", "code"), [("safe", 0), ("conservative", 0), ("unsafe", 1)])
def test_gates(command, expected, code):
    entry = answer(GAME | {"decisions": {"d": {"utility": DOORS, "expect": {"naive": expected}}}}, command=command)
    gate = {"kind": "decision", "name": "d", "update": "naive", "expected": expected, "found": "safe"}
    assert (entry["gates"], entry["exit"]) == ([gate | {"passed": not code}], code)


def test_a_spec_without_decisions():
    result = run(MONTY, command="decide")
    assert result.exit_code == 2
    assert "has no `decisions`" in result.stderr


@pytest.mark.parametrize(
    ("decision", "message", "place"),
    [
        ("loss:\n  x: {a: 1, b: 2}", "there is no entry for 'c'", (9, 7)),
        ("loss:\n  x: {a: 1, b: 2, c: 3, d: 4}", "unknown outcome 'd'", (9, 29)),
        ("loss:\n  x: {a: 1, b: inf, c: 3}", "'inf' is not a number", (9, 20)),
        ("over: [message]\nloss:\n  x: {opens c: 1}", "there is no entry for 'opens b'", (10, 7)),
        ("over: [colour]\nloss:\n  x: {a: 1}", "unknown variable 'colour'", (8, 12)),
        ("utility: {}", "between 1 and 1,000 actions", (8, 14)),
        ("loss: hinge", "unknown loss 'hinge'", (8, 11)),
        ("loss: log\ntask: door", "unknown task 'door'", (9, 11)),
        ("loss: log\nodds: {a: 3, b: 2}", "there is no entry for 'c'", (9, 5)),
        ("loss: log\nodds: {a: 3, b: 0, c: 1}", "odds must be above 0", (9, 21)),
        ("loss: brier\nodds: {a: 3, b: 2, c: 1}", "need `loss: log`", (9, 5)),
        ("loss: log\nexpect: {bayes: safe}", "unknown update 'bayes'", (9, 14)),
    ],
)
def test_faults_have_a_place(decision, message, place):
    (error,) = answer(f"{MONTY}decisions:\n  d:\n{textwrap.indent(decision, '    ')}\n", command="decide")["errors"]
    assert message in error["message"]
    assert (error["line"], error["column"]) == place


def test_ruled_out_outcomes_need_no_entry_unless_they_are_predicted():
    spec = {"outcomes": list("abc"), "marginal": {"a": 0.5, "b": 0.5}}
    spec |= {"updates": {"odd": {"table": {"nothing": {"a": 0.5, "c": 0.5}}}}}
    found = decided(spec, {"loss": {"x": {"a": 1, "b": 3}}})["updates"]
    assert (found["naive"]["decision_safety"], found["odd"]["decision_safety"]) == ("safe", "undecided")
    assert decided(spec, {"loss": {"x": {"a": 1, "b": 3, "c": 0}}})["updates"]["odd"]["decision_safety"] == "unsafe"


def test_parts_past_a_limit_are_undecided_and_the_rest_stands(monkeypatch):
    monkeypatch.setattr("safeprob_cli.credal.rules.rule_games.MAX_RULE_PROGRAM_SIZE", 3)
    monkeypatch.setattr("safeprob_cli.credal.credal_set.MAX_WORK", 100)
    spec = GAME | {"decisions": {"d": {"utility": DOORS, "expect": {"naive": "safe"}}}}
    found = decisions(spec)["d"]
    assert summary(found["updates"]["naive"]) == ("safe", None, None)
    assert "limit" in found["minimax"]["reason"]
    given = found["given"]["opens c"]
    assert (given["criteria"]["maximal"], given["criteria"]["maximax"]) == (None, ["a", "b"])
    assert given["reason"]
    result = run(spec, command="decide")
    assert result.exit_code == 0
    assert "The minimax rule is undecided" in result.stdout


@pytest.mark.parametrize("name", ["dearer-car", "denoeux", "ellsberg", "monty-hall-decisions", "troffaes"])
@pytest.mark.parametrize("options", [("--all", "--exact"), ("--brief",), ()])
def test_pages_fit_80_columns(name, options):
    result = run(SPECS / f"{name}.yaml", *options, command="decide")
    assert result.exit_code == 0
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert ("e_admissible" in result.stdout) == ("--brief" not in options)


def test_the_page_says_why_a_pretence_and_its_table_differ():
    door, by_report = decisions(SPECS / "safety-versions.yaml").values()
    pretended, table = door["updates"]["fair coin"], door["updates"]["written out"]
    assert (pretended["promise"], pretended["versions"]) == ("joint", {"joint": "safe", "conditional": "unsafe"})
    assert (table["promise"], table["versions"]) == ("conditional", {"joint": None, "conditional": "unsafe"})
    assert table["promised"] == {"lower": "10/9", "upper": "14/9"}
    assert by_report["updates"]["fair coin"]["counterexample"] == table["counterexample"]
    text = " ".join(run(SPECS / "safety-versions.yaml", command="decide").stdout.split())
    assert "fair coin is safe in the joint version" in text
    assert "the same predictions as a table are unsafe" in text


@pytest.mark.parametrize("loss", ["log", "brier", "zero-one"])
def test_in_the_conditional_version_a_robust_update_counts_as_its_table(loss):
    spec = {"outcomes": "1..4", "marginal": {"weights": {1: 2, 2: 2, 3: 1, 4: 1}}}
    spec |= {"messages": {"low": [1, 2], "high": [2, 3, 4]}}
    table = answer(spec, "--loss", loss, command="robust")["robust"][0]["predictions"]
    spec |= {"updates": {"best": {"robust": loss}, "table": {"table": table}}}
    found = decided(spec, {"loss": loss, "promise": "conditional"})["updates"]
    assert found["best"]["decision_safety"] == found["table"]["decision_safety"] != "safe"


def test_criteria_that_break_the_axioms_for_lotteries():
    found = {name: own["criteria"] for name, own in decisions(SPECS / "lottery-axioms.yaml").items()}
    assert (found["completeness"]["maximal"], found["completeness"]["expected"]) == (
        ["on heads", "on tails"],
        ["on tails"],
    )
    assert found["independence"]["gamma_maximin"] == ["half of each"]
    assert len(found["independence"]["expected"]) == 3
    rarely = decisions(SPECS / "lottery-axioms.yaml", "--set", "marginal={heads: 0.999, tails: 0.001}")
    assert [rarely["continuity"]["criteria"][key] for key in ("maximin", "expected")] == [["sure 5"], ["10 or 0"]]


def test_too_many_free_classes_leave_only_the_best_rule_undecided(monkeypatch):
    monkeypatch.setattr("safeprob_cli.credal.rules.asked_polytope.MAX_ASKED_COLUMNS", 10)
    spec = GAME | {"tasks": {"one": "outcome", "two": "outcome"}, "task_selector": {"depends_on": ["report"]}}
    found = decided(spec, {"utility": DOORS, "task": "one"})
    assert "leaves 2 classes free" in found["minimax"]["reason"]
    assert summary(found["updates"]["marginal"]) == ("safe", None, None)
    assert answer(spec, command="robust")["exit"] == 3

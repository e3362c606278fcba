"""The forms that a spec may take, and the gates that it implies."""

import pytest

from tests.support.running import MONTY, answer, result_of

DIE = "outcomes: 1..6\nmarginal: uniform\nderived: {parity: {odd: [1, 3, 5], even: [2, 4, 6]}}\n"
PAIR = "outcomes: {x: [0, 1], y: [a, 'b,c']}\nmarginal: uniform\nmessages: {see: {reveal: [y, x]}, lost: {}}\n"


def values(spec, update="marginal"):
    return {name: row["predicted"] for name, row in result_of(answer(spec), update)["groups"][0]["values"].items()}


def test_labels_are_text_as_typed():
    labels = ["yes", "on", "01", "1", "1.0", "1:2", "2024-01-05", "null", "~"]
    assert list(values(f"outcomes: [{', '.join(labels)}]\nmarginal: uniform")) == labels


def test_labels_match_in_any_case_spacing_and_unicode_form():
    spec = {"outcomes": ["Caf\u00e9", "tea"], "marginal": {" CAFE\u0301 ": "25%", "Tea": "7.5e-1"}}
    assert values(spec) == {"Caf\u00e9": "1/4", "tea": "3/4"}


def test_pasted_floats_are_rescaled():
    third = "0.3333333333333333"
    assert set(values(f"outcomes: [a, b, c]\nmarginal: {{a: {third}, b: {third}, c: {third}}}").values()) == {"1/3"}


def test_labels_that_clash_with_keys():
    assert values("outcomes: [file, weights]\nmarginal: {probabilities: {file: 1}}") == {"file": "1"}


@pytest.mark.parametrize(
    ("event", "chance"),
    [
        ("{}", "1"),
        ("[]", "0"),
        ("3..6", "2/3"),
        ("[1, 3..4, 4]", "1/2"),
        ("{not: [1, 2]}", "2/3"),
        ("{parity: odd, outcome: 2..6}", "1/3"),
        ("[{parity: even}, 1]", "2/3"),
        ("{outcome: {not: 6}}", "5/6"),
    ],
)
def test_events(event, chance):
    assert answer(DIE + f"claims: {{c: {{event: {event}}}}}")["claims"][0]["lower"] == chance


def test_anchors_and_merges():
    spec = "outcomes: {x: &bits [0, 1], y: *bits}\nmarginal: {weights: {0: &row {0: 1, 1: 3}, 1: {<<: *row, 1: 5}}}"
    assert list(values(spec).values()) == ["1/10", "3/10", "1/10", "1/2"]


def test_names_of_reports_and_joint_values():
    group = result_of(answer(PAIR), "naive")["groups"][2]
    assert (group["reports"], list(group["values"])) == (['see(y="b,c", x=0)'], ['x=0, y="b,c"'])


def test_a_report_is_found_however_it_is_spaced_or_ordered():
    entry = answer(PAIR + """observed: {counts: {'See(x=1,y = "b,c")': 1, lost: 9}}""")
    assert [group["reports"] for group in result_of(entry, "naive")["groups"]] == [['see(y="b,c", x=1)'], ["lost"]]


def test_an_outcome_that_is_ruled_out_needs_no_message():
    assert answer("outcomes: [a, b]\nmarginal: {a: 1}\nmessages: {m: [a], n: [b]}")["verdicts"]["naive"] == "valid"


def test_a_table_that_predicts_a_ruled_out_outcome_is_unsafe():
    entry = answer("outcomes: [a, b]\nmarginal: {a: 1}\nupdates: {u: {table: {nothing: {a: 0.9, b: 0.1}}}}")
    assert result_of(entry, "u")["groups"][0]["values"]["b"] == {"predicted": "1/10", "lower": "0", "upper": "0"}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (MONTY + "updates: {u: {table: {opens c: {a: 1/3, b: 2/3}}}}", "the table leaves it out"),
        (MONTY + "  rare: [a]\nupdates: {u: {pretend: [{choose: {rare: 0}}]}}", "pretended selector"),
    ],
)
def test_an_update_without_a_prediction_is_unsafe(spec, cause):
    result = result_of(answer(spec), "u")
    assert (result["verdict"], result["gap"], result["counterexample"]["predicted"]) == ("unsafe", None, None)
    assert cause in result["reason"]


def test_a_table_for_one_task_is_checked_for_it_alone():
    row = "{yes: 0.3333333333333333, no: 0.6666666666666666}"
    spec = MONTY + f"tasks: {{s: [a], t: [b]}}\nupdates: {{u: {{task: s, table: {{opens c: {row}, opens b: {row}}}}}}}"
    assert [(r["task"], r["verdict"]) for r in answer(spec)["results"] if r["update"] == "u"] == [("s", "safe")]


def test_pretended_rules_split_the_free_mass_evenly():
    spec = MONTY + "  third: [a]\nupdates: {u: {pretend: {rules: [{when: a, choose: {third: 1/2}}]}}}"
    assert values(spec, "u") == {"a": "1/5", "b": "4/5"}


@pytest.mark.parametrize(("tolerance", "verdict"), [("1/2", "valid"), ("0.499999999999999999999", "unsafe")])
def test_the_tolerance_is_exact(tolerance, verdict):
    assert answer(MONTY + f"tolerance: {tolerance}")["verdicts"]["naive"] == verdict


def test_a_gap_that_floats_cannot_see():
    spec = (
        f"outcomes: [a, b]\nmarginal: {{weights: {{a: {10**40}, b: 1}}}}\nmessages: {{m: {{}}, n: [b]}}\ntolerance: 0"
    )
    assert (
        result_of(answer(spec + "\nmessage_selector: {rules: [{when: b, choose: {n: 1}}]}"), "naive")["gap"]
        == f"1/{10**40 + 1}"
    )


@pytest.mark.parametrize(
    ("lines", "gates", "code"),
    [
        ("", [("naive", "safe", "unsafe", False)], 1),
        ("expect:", [("naive", "safe", "unsafe", False)], 1),
        ("expect: {marginal: valid}", [("marginal", "valid", "safe", False)], 1),
        ("expect: {marginal: unsafe}", [("marginal", "unsafe", "safe", False)], 1),
        ("expect: {marginal: pivotal}", [("marginal", "pivotal", "pivotal", True)], 0),
        ("expect: {naive: calibrated}", [("naive", "calibrated", "not calibrated", False)], 1),
        ("updates: {u: {keep: []}}", [("u", "safe", "safe", True)], 0),
        ("claims: {c: {event: a}}", [], 0),
        ("claims: {c: {event: a, equals: 1/3}}", [("c", "holds", "holds", True)], 0),
        ("claims: {c: {event: a, above: 1/3}}", [("c", "holds", "fails", False)], 1),
    ],
)
def test_gates(lines, gates, code):
    entry = answer(MONTY + lines)
    assert [(g["name"], g["expected"], g["found"], g["passed"]) for g in entry["gates"]] == gates
    assert entry["exit"] == code


def test_too_many_linked_classes_are_undecided_not_guessed():
    entry = answer(
        {
            "outcomes": "0..20",
            "marginal": "uniform",
            "messages": {f"m{index}": [index, index + 1] for index in range(20)},
            "tasks": {"even": list(range(0, 21, 2)), "other": [0]},
            "task_selector": {"depends_on": ["report"], "rules": [{"choose": {"even": [0.2, 0.8]}}]},
            "expect": {"marginal": {"even": "safe"}},
        }
    )
    result = result_of(entry, "marginal", "even")
    assert (entry["exit"], entry["passed"], result["verdict"]) == (3, False, "undecided")
    assert "links 20 classes" in result["reason"]


def test_pasted_floats_that_differ_in_the_last_digit_are_one_prediction():
    table = {"opens c": {"yes": 1 / 3, "no": 2 / 3}, "opens b": {"yes": 1 / 3, "no": 1 - 1 / 3}}
    spec = MONTY + f"tasks: {{t: [a]}}\nupdates: {{u: {{task: t, table: {table}}}}}"
    assert answer(spec)["verdicts"]["u"] == "safe"
    assert answer(spec, "--set", "tolerance=0")["verdicts"]["u"] == "unsafe"


def test_a_far_label_does_not_hide_a_wrong_mean():
    spec = "outcomes: [0, 1, 1e15]\nmarginal: {0: 1/2, 1: 1/2}\nupdates: {u: {table: {nothing: {0: 0.9, 1: 0.1}}}}"
    levels = result_of(answer(spec), "u")["levels"]
    assert (levels["mean_valid"], levels["unbiased"]) == (False, False)

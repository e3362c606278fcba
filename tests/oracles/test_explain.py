"""`safeprob explain`: known answers, and random specs against the brute-force enumerator. All data are invented."""

import itertools
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings

from tests.support import enumerator as slow
from tests.support.running import MONTY, SPECS, answer, run

BEHIND_A = MONTY + "tasks: {behind a: [a]}\n"
FAIR = "message_selector: {rules: [{when: [a], choose: {opens b: 1/2}}]}\n"
SURVEY = "outcomes: [yes, no]\nmessages: {yes: [yes], no: [no], silent: {}}\n"
ASKED_BY_X = """\
outcomes: {x: [0, 1], y: [a, b]}
marginal: {weights: {0: {a: 1, b: 3}, 1: {a: 3, b: 1}}}
messages: {see: {reveal: [x]}}
tasks: {y: y, x: x}
task_selector: {depends_on: [x]}
"""


def explained(spec, *options):
    entry = answer(spec, *options, command="explain")
    assert entry["exit"] == 0, entry["errors"]
    return entry["explain"]


def page(spec, *options):
    result = run(spec, *options, command="explain")
    assert result.exit_code == 0, result.stderr
    return " ".join(result.stdout.split())


def ignorable(found, key="ignorable"):
    return found[key]["message_selector"]["holds"], found[key]["task_selector"]["holds"]


def test_monty_hall():
    found = explained(BEHIND_A)
    assert (found["update"], found["verdict"], found["blame"]) == ("naive", "unsafe", ["message_selector"])
    assert found["overlap"] == {"count": 1, "sets": [{"outcomes": ["a"], "reports": ["opens c", "opens b"]}]}
    assert found["at_random"] == {"possible": False, "always": False, "least_bias": "2"}
    after = {report: {"lower": "0", "upper": "1/2"} for report in ("opens c", "opens b")}
    assert found["dilation"]["values"][0] == {"value": "yes", "before": "1/3", "strict": True, "after": after}
    assert ignorable(found) == (False, True)
    assert found["bet"] == {
        "side": "buys",
        "price": "1/2",
        "expected_loss": "1/2",
        "placed": "1/3",
        "expected_loss_per_round": "1/6",
    }
    text = page(BEHIND_A)
    for words in ("lies with the message selector", "least `bias` is 2", "[0, 1/2]", "choose: {opens b: 1}"):
        assert words in text


def test_a_safe_update_is_explained():
    found = explained(BEHIND_A, "--update", "marginal")
    assert (found["verdict"], found["blame"], found["bet"], found["counterexample"]) == ("safe", [], None, None)
    assert (ignorable(found), ignorable(found, "ignorable_by_group")) == ((False, True), (True, True))
    assert "tells them apart can still win" in page(BEHIND_A, "--update", "marginal")


@pytest.mark.parametrize(
    ("spec", "update", "blame"),
    [
        (ASKED_BY_X, "marginal", ["task_selector"]),
        ("outcomes: [a, b]\nmarginal: {a: [0.2, 0.6], b: [0.4, 0.8]}", "naive", ["marginal"]),
        (MONTY + FAIR, "naive", ["message_selector"]),
        (MONTY + "updates: {u: {pretend: uniform}}", "u", ["message_selector"]),
        (MONTY + FAIR + "updates: {u: {pretend: [{when: [a], choose: {opens b: 0.9}}]}}", "u", ["update"]),
        (MONTY + "updates: {u: {table: {opens c: {a: 1}}}}", "u", ["update"]),
        # The selector is blind, but the union of two overlapping messages counts b once where it is sent twice.
        (
            "outcomes: [a, b, c]\nmarginal: uniform\nmessages: {ab: [a, b], bc: [b, c], ca: [c, a]}\n"
            "message_selector: {bias: 1}\nupdates: {u: {coarsen: {g: [ab, bc]}}}",
            "u",
            ["update"],
        ),
    ],
)
def test_blame(spec, update, blame):
    assert explained(spec, "--update", update)["blame"] == blame


def test_a_task_selector_that_sees_only_the_report_is_ignorable_until_that_is_dropped():
    found = explained(ASKED_BY_X, "--update", "marginal", "--task", "y")
    assert (ignorable(found), ignorable(found, "ignorable_by_group")) == ((True, True), (True, False))


def test_dependence_that_no_vertex_shows():
    """Each vertex puts all mass on one outcome, and a constant is independent of everything."""
    found = explained(SURVEY + "marginal: unknown")
    witness = found["ignorable"]["message_selector"]["witness"]
    assert ignorable(found) == (False, True)
    assert witness["base"] != witness["selected"]


def test_a_pinned_blind_selector_is_ignorable_whatever_the_marginal():
    spec = SURVEY + "marginal: unknown\nmessage_selector: {rules: [{choose: {silent: 1/4}}]}"
    found = explained(spec)
    assert (ignorable(found), found["blame"]) == ((True, True), ["marginal"])


@pytest.mark.parametrize(
    ("spec", "possible", "least"),
    [
        (SURVEY + "marginal: uniform", True, "1"),
        (SURVEY + "observed: {counts: {yes: 5, no: 3, silent: 2}}", True, "1"),
        (SURVEY + "marginal: {yes: 0.7, no: 0.3}\nobserved: {counts: {yes: 5, no: 2, silent: 3}}", False, "7/6"),
        (MONTY + "message_selector: {bias: 5}", False, "2"),
        (MONTY + "message_selector: {rules: [{when: [a], choose: {opens b: 1/4}}]}", False, "4"),
        (MONTY + "message_selector: {rules: [{when: [a], choose: {opens b: 1}}]}", False, "inf"),
        (MONTY.replace("uniform", "{a: [0.2, 0.4], b: [0.2, 0.4], c: [0.2, 0.4]}"), False, "2"),
        (MONTY.replace("uniform", "unknown"), None, "2"),
        ("outcomes: 1..9000\nmarginal: uniform\nmessages: {low: 1..6000, high: 3001..9000}", False, "2"),
    ],
)
def test_coarsening_at_random(spec, possible, least):
    found = explained(spec, "--brief")["at_random"]
    assert (found["possible"], found["least_bias"]) == (possible, least)


def test_data_never_confirm_randomness():
    assert "these data cannot" in page(SURVEY + "observed: {counts: {yes: 5, no: 3, silent: 2}}")


@pytest.mark.parametrize(
    ("rest", "always", "words"),
    [
        ("message_selector: {bias: 1}", True, "is assumed here"),
        ("message_selector: {rules: [{choose: {silent: 1/4}}]}", True, "is implied by the spec"),
        ("message_selector: {rules: [{choose: {silent: 0}}]}", True, "send only one of them, and under this spec"),
        ("message_selector: {bias: 1}\ntasks: {t: [yes]}", True, "gives away nothing more"),
        ("message_selector: {bias: 2}", False, "the spec does not imply it"),
    ],
)
def test_what_is_said_of_overlap_is_true_of_the_spec(rest, always, words):
    spec = f"{SURVEY}marginal: uniform\n{rest}"
    text = page(spec)
    assert explained(spec)["at_random"]["always"] is always
    assert words in text
    assert ("conditioning overlooks" in text) == ("Only knowledge" in text) == (not always)


def test_ignorable_for_one_task_is_not_at_random():
    spec = "outcomes: {x: [0, 1], y: [a, b]}\nmarginal: uniform\nmessages: {p: {}, q: {}}\ntasks: {y: y}\n"
    found = explained(spec + "message_selector: {depends_on: [x]}")
    assert (ignorable(found), found["at_random"]["always"]) == ((True, True), False)


def test_claims_are_left_to_check():
    text = page(MONTY + "claims: {likely: {event: a, at_least: 0.9}}", "--brief")
    assert "not the claim 'likely'. For that, run `safeprob check`" in text
    assert "safeprob check" not in page(MONTY)


def test_a_limit_gives_undecided_and_exits_0(monkeypatch):
    monkeypatch.setattr("safeprob_cli.credal.credal_set.MAX_WORK", 10)
    spec = (
        "outcomes: 1..30\nmarginal: unknown\nmessages: {p: {}, q: {}}\nmessage_selector: {rules: [{choose: {p: 1/2}}]}"
    )
    found = explained(spec)
    assert explained(spec, "--set", "tolerance=0.99")["verdict"] == "undecided"
    assert (found["verdict"], found["gap"], found["gap_at_least"]) == ("unsafe", None, "29/30")
    assert found["ignorable"]["message_selector"]["holds"] is None
    assert "optimisations allowed" in found["ignorable"]["message_selector"]["reason"]
    assert "undecided" in page(spec)


def test_a_failing_gate_is_chosen_first():
    spec = MONTY + "tasks: {behind a: [a], car: outcome}\nupdates: {coin: {pretend: uniform}}\n"
    found = explained(spec)
    assert (found["update"], found["task"], found["fails_gate"]) == ("coin", "car", True)
    assert explained(spec, "--task", "behind a")["update"] == "naive"
    assert explained(spec + "expect: {coin: unsafe}")["update"] == "naive"
    assert explained(spec + "expect: {coin: unsafe, marginal: unsafe}")["update"] == "marginal"


@pytest.mark.parametrize("command", ["explain", "simulate"])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--update", "marginl"], "did you mean 'marginal'?"),
        (["--task", "behind"], "did you mean 'behind a'?"),
        (["--update", "u", "--task", "car"], "only for the task 'behind a'"),
    ],
)
def test_unknown_names(command, options, words):
    spec = MONTY + "tasks: {behind a: [a], car: outcome}\nupdates: {u: {task: behind a, table: {opens c: {yes: 1}}}}"
    result = run(spec, *options, command=command)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_large_spec_has_a_short_page():
    spec = "outcomes: 1..20000\nmarginal: uniform\nmessages: {low: 1..12000, high: 8001..20000}"
    text = run(spec, command="explain").stdout
    assert len(text.splitlines()) < 90
    assert "8002..12000" in text


@pytest.mark.parametrize("command", ["explain", "simulate"])
@pytest.mark.parametrize("form", ["markdown", "html"])
def test_other_formats(command, form):
    result = run(SPECS / "monty-hall.yaml", "--format", form, command=command)
    assert result.exit_code == 0, result.stderr
    assert "opens c" in result.stdout


def brute_force(game, task, groups):
    """Both conditions are quadratic in the joint and linear in the task selector: vertices and midpoints decide."""
    joints = slow.joints(game)
    askings = list(slow.extremes(*slow.task_ranges(game, joints)))
    messages = tasks = True
    for one, other in itertools.combinations_with_replacement(joints, 2):
        joint = {cell: one[cell] + other[cell] for cell in one}
        for reports in groups:
            fits = {cell[0] for cell in joint if cell[2] in reports}
            sent = {cell: mass for cell, mass in joint.items() if mass and cell[2] in reports}
            true = slow.distribution(game, task, [(cell[0], mass) for cell, mass in joint.items() if cell[0] in fits])
            told = slow.distribution(game, task, [(cell[0], mass) for cell, mass in sent.items()])
            messages &= told in ({}, true)
            for asking in askings:
                tasks &= slow.distribution(game, task, [(c[0], m * asking[c][task]) for c, m in sent.items()]) in (
                    {},
                    told,
                )
    return messages, tasks


def dilated(game, task):
    joints, reports = slow.joints(game), dict.fromkeys(cell[2] for cell in slow.cells_of(game))
    after = [truths for report in reports if (truths := slow.truths(game, task, joints, [report]))]
    found = {}
    for value, before in slow.distribution(game, task, [(o, Fraction(w)) for o, w in game.weights.items()]).items():
        ends = [(min(chances), max(chances)) for chances in ([t.get(value, 0) for t in truths] for truths in after)]
        if all(low <= before <= high and low < high for low, high in ends):
            found[value] = all(low < before < high for low, high in ends)
    return found


def assert_agrees(game, spec):
    assume(0 < slow.size_of(game) <= 60 and len(slow.joints(game)) <= 12)
    task = next(iter(game.tasks))
    entry = answer(spec, "--update", "joined", "--task", task, command="explain")
    assume(not entry["errors"])
    found = entry["explain"]
    assert ignorable(found) == brute_force(game, task, slow.forecasts(game, "naive", task))
    assert ignorable(found, "ignorable_by_group") == brute_force(game, task, slow.forecasts(game, "joined", task))
    assert {own["value"]: own["strict"] for own in found["dilation"]["values"]} == dilated(game, task)
    assert bool(found["blame"]) == bool(found["bet"]) == (found["verdict"] == "unsafe")
    for cause in set(found["blame"]) - {"update"}:
        assert found["ignorable_by_group"][cause]["holds"] is False
    if example := found["counterexample"]:
        names, masses = {slow.name_of(outcome): outcome for outcome in game.weights}, Counter()
        for row in example["joint"]:
            if row["report"] in example["reports"] and row.get("task", task) == task:
                masses[slow.value_of(game, task, names[row["outcome"]]) == example["value"]] += Fraction(
                    row["probability"]
                )
        gain = masses[True] - Fraction(found["bet"]["price"]) * masses.total()
        assert (
            Fraction(found["bet"]["expected_loss_per_round"]) == (-gain if found["bet"]["side"] == "buys" else gain) > 0
        )


@settings(max_examples=70)
@given(slow.games())
def test_against_enumeration(game):
    assert_agrees(game, slow.spec_of(game))


@settings(max_examples=20)
@given(slow.games())
def test_linear_programs_against_enumeration(game):
    """An assumption that is always true takes away the closed forms."""
    always = {"event": {"task": list(game.tasks)} if game.task_selector.depends_on is None else {}, "equals": 1}
    assert_agrees(game, slow.spec_of(game) | {"assume": [always]})

"""The finest safe update, false messages, steps and asked tasks, as users meet them."""

import random
from fractions import Fraction

import pytest

from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.compile.tasks import read_stated_tasks
from safeprob_cli.labels import Labels
from safeprob_cli.model.events import Comparison, HasLabel, Labelled, Numeric
from safeprob_cli.spec.sections.selectors import TasksSection
from safeprob_cli.spec.validation import Section, validate
from tests.support.running import MONTY, SPECS, answer, result_of, run

PAGER = SPECS / "lossy-pager.yaml"
UNSURE_PAGER = ("--set", "message_selector.rules.1.choose.quiet=[0.04, 0.06]")
CABS = "outcomes: [blue, green]\nmarginal: {blue: 0.15, green: 0.85}\n"
WITNESS = CABS + "messages:\n  b: {when: [blue], wrong: [0, 0.2]}\n  g: {when: [green], wrong: [0, 0.2]}\n"
FINEST = "updates: {best: {coarsen: finest}}\n"


def words(spec, *options, command="check"):
    return " ".join(run(spec, *options, command=command).output.split())


def chances(result, field="predicted", value="yes"):
    return {tuple(group["reports"]): group["values"].get(value, {}).get(field) for group in result["groups"]}


def test_a_lossy_pager_has_three_safe_groups():
    result = result_of(answer(PAGER), "finest")
    assert (result["verdict"], result["proved_best"]) == ("safe", True)
    assert list(chances(result).values()) == ["9715/118623", "92900/273381", "546875/78342337"]


def test_an_unsure_pager_needs_a_tolerance_and_says_which():
    assert len(result_of(answer(PAGER, *UNSURE_PAGER), "finest")["groups"]) == 1
    assert "With `tolerance: 0.005`, `coarsen: finest` is safe with 3 groups" in words(PAGER, *UNSURE_PAGER)
    result = result_of(answer(PAGER, *UNSURE_PAGER, "--set", "tolerance=0.005"), "finest")
    ends = [float(Fraction(end)) for field in ("lower", "upper") for end in chances(result, field).values()]
    assert ends == pytest.approx([0.080329, 0.335112, 0.006371, 0.083495, 0.344558, 0.007592], abs=1e-6)


def test_a_message_that_overlaps_all_others_by_a_fixed_chance_stays_apart():
    spec = """\
        outcomes: [full, busy, ok]
        marginal: uniform
        messages: {page: [full, busy], mail: [full, busy], lost: {}, green: [ok]}
        message_selector: {rules: [{choose: {lost: 0.05}}]}
        tasks: {full: [full]}
        """
    entry = answer(spec)
    (offer,) = entry["best_safe"]
    assert chances(offer) == {("page", "mail"): "1/2", ("lost",): "1/3", ("green",): None}
    assert (offer["brier_loss"], offer["marginal_brier_loss"]) == pytest.approx((61 / 180, 4 / 9))
    assert entry["repair"] == {"tasks": ["full"], "coarsen": [["page", "mail", "lost", "green"]]}


def test_the_marginal_is_not_offered_again():
    page = words(MONTY)
    assert "Best safe update for outcome: marginal" in page
    assert "coarsen" not in page


def test_a_witness_who_is_wrong_by_a_known_chance_gives_bayes_rule():
    spec = WITNESS.replace("[0, 0.2]", "0.2") + FINEST
    assert chances(result_of(answer(spec), "best"), value="blue") == {("b",): "12/29", ("g",): "3/71"}
    naive = result_of(answer(WITNESS), "naive")
    assert (chances(naive, "lower", "blue")["b",], chances(naive, "predicted", "blue")["b",]) == ("12/29", "1")


def test_a_pretended_selector_can_send_a_false_message():
    rules = "[{when: blue, choose: {g: 0.2}}, {when: green, choose: {b: 0.2}}]"
    result = result_of(answer(WITNESS + f"updates: {{taxi: {{pretend: {rules}}}}}"), "taxi")
    assert chances(result, value="blue")["b",] == "12/29"


def test_stopping_is_harmless_unless_it_sees_ahead():
    spec = SPECS / "optional-stopping.yaml"
    said = chances(result_of(answer(spec), "naive"))
    heads = ["stop 1(t1=h)", "stop 2(t1=h, t2=h)", "stop 3(t1=h, t2=h, t3=h)"]
    assert [said[report,] for report in heads] == ["3/5", "9/13", "27/35"]
    assert answer(spec, "--set", "message_selector.depends_on.stop 1=[t1, t2]")["verdicts"]["naive"] == "unsafe"


def test_the_other_closed_door():
    entry = answer(SPECS / "other-closed-door.yaml")
    fair, naive = result_of(entry, "fair coin"), result_of(entry, "naive")
    assert (fair["verdict"], chances(fair)) == ("safe", {("opens c", "opens b"): "2/3"})
    assert [chances(naive, field)["opens c",] for field in ("predicted", "lower", "upper")] == ["1/2", "1/2", "1"]


def test_finest_for_one_task_serves_no_other():
    spec = MONTY + "tasks: {a: [a], b: [b]}\nupdates: {best: {coarsen: finest, task: b}}"
    assert [result["task"] for result in answer(spec)["results"] if result["update"] == "best"] == ["b"]


def test_finest_is_fitted_to_the_cases_of_each_decision():
    spec = """\
        outcomes: [low, high, broken]
        marginal: uniform
        tasks: {checked: {predict: [broken], when: [high, broken]}}
        updates: {best: {coarsen: finest}}
        decisions:
          always: {loss: {pass: {low: 0, high: 0, broken: 3}}, expect: {best: safe}}
          on request: {task: checked, loss: {pass: {low: 0, high: 0, broken: 3}}, expect: {best: safe}}
        """
    entry = answer(spec, command="decide")
    assert entry["exit"] == 0
    assert [decision["updates"]["best"]["upper"] for decision in entry["decisions"]] == ["1", "3/2"]


def test_no_safe_grouping_is_unsafe_and_a_search_that_gives_up_is_undecided():
    def spec(size):
        return {"outcomes": {"x": f"1..{size}", "y": ["a", "b"]}, "marginal": "unknown", "tasks": {"y": "y"}} | {
            "messages": {"see": {"reveal": ["x"]}},
            "updates": {"best": {"coarsen": "finest"}},
        }

    assert (answer(spec(3))["exit"], answer(spec(30))["exit"]) == (1, 3)
    assert "No grouping of the reports is safe" in words(spec(3))


def chain(size):
    """Messages that overlap their neighbours in one light outcome each."""
    rng = random.Random(0)
    return {
        "outcomes": f"1..{3 * size}",
        "marginal": {"weights": {x: 1 if x % 3 == 0 else rng.randint(5, 50) for x in range(1, 3 * size + 1)}},
        "messages": {f"m{k}": list(range(max(3 * k, 1), 3 * k + 4)) for k in range(size)},
        "tasks": {"first": list(range(1, 3 * size, 3))},
    }


def test_a_greedy_search_is_checked_and_says_that_it_may_not_be_best():
    spec = chain(40) | {"tolerance": 0.015, "updates": {"best": {"coarsen": "finest"}}}
    result = result_of(answer(spec), "best")
    assert (result["verdict"], result["proved_best"]) == ("safe", False)
    assert 5 < len(result["groups"]) < 40
    assert "a finer safe one may exist" in words(spec)


def test_a_counterexample_keeps_the_conditions_that_it_needs():
    spec = """\
        outcomes: {a: [yes, no], b: [yes, no]}
        marginal: uniform
        messages: {see: {reveal: [a]}}
        tasks: {admitted: {b: yes}, home: {b: yes}}
        task_selector:
          rules:
            - {when: {a: no, b: no}, choose: {home: 1}}
            - {choose: {admitted: 1}}
        expect: {naive: {admitted: unsafe}}
        """
    told = "always for 'b=yes', and never for 'a=no, b=no'. Then given 'see(a=no)' and that 'admitted' is asked,"
    assert told in words(spec)


def test_a_counterexample_tells_which_message_is_sent_where_that_matters():
    spec = MONTY + "tasks: {t: {predict: [a], when: {message: opens c}}}\nexpect: {marginal: safe}"
    assert "for 'a' the message is always 'opens b'. Then given that 't' is asked" in words(spec)


LARGE = {
    "outcomes": "1..200",
    "marginal": "uniform",
    "messages": {"red": {}, "blue": {}},
    "tasks": {"odd": list(range(1, 200, 2))},
}


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({}, "the report is 'red' as seldom as the spec allows where 'odd' is 'yes', and as often as it allows"),
        (
            {"assume": [{"event": {"message": "red"}, "equals": 0.75}]},
            "the report is 'blue' never among the cases where 'odd' is 'yes', and with chance 1/2 among the others",
        ),
        (
            {"messages": {"red": {}}, "tasks": LARGE["tasks"] | {"rest": {}}, "task_selector": "unknown"},
            "Suppose that 'odd' is asked never among the cases where 'odd' is 'yes', and always among the others",
        ),
    ],
)
def test_a_large_selector_is_told_by_its_rule(keys, told):
    page = words(LARGE | keys)
    assert told in page
    assert " more the" not in page


def test_a_table_is_not_cut_to_save_one_row():
    assert "1 more row" not in words(MONTY.replace("[a, b, c]", "[a, b, c, d]") + "  other: [d]\ntasks: {t: [a]}")


TWO_TASKS = MONTY + "tasks: {t: {predict: [a], when: [a, b]}, u: [a]}\n"
THREE_COLOURS = "outcomes: [a, b, c]\nmarginal: uniform\nmessages:\n"


@pytest.mark.parametrize(
    ("spec", "line", "phrase"),
    [
        (CABS + "messages: {m: {reveal: [outcome], wrong: 0.1}}", 3, "cannot stand beside `reveal`"),
        (CABS + "messages: {m: {outcome: blue, wrong: 0.1}, n: {}}", 3, "event under `when`"),
        (CABS + "messages: {m: {when: {}, wrong: 0.1}}", 3, "always true"),
        (CABS + "messages: {m: {}, n: {when: [], wrong: 0.1}}", 3, "true of some possible outcome"),
        (THREE_COLOURS + "".join(f"  {x}: {{when: [{x}], wrong: 0.6}}\n" for x in "abc"), 4, "at least 6/5 in all"),
        (WITNESS + "message_selector: {rules: [{when: blue, choose: {g: 0.5}}]}", 6, "its `wrong` rules out"),
        (WITNESS + "message_selector: {rules: [{when: blue, choose: {b: 0.5}}]}", 6, "at most 7/10 in all"),
        (WITNESS + "observed: {counts: {b: 9, g: 1}}", 4, "`wrong` of 'b'"),
        (
            WITNESS.replace("marginal: {blue: 0.15, green: 0.85}", "observed: {counts: {b: 1, g: 1}}")
            + "message_selector: {bias: 2}",
            6,
            "`bias` needs a known marginal",
        ),
        (
            CABS
            + "messages: {b: [blue], g: [green]}\nmessage_selector: {rules: [{when: blue, choose: {g: [0, 0.2]}}]}",
            4,
            "wrong: [0, 0.2]",
        ),
        (MONTY + "message_selector: {depends_on: {opens b: []}}", 6, "'opens b' can never be sent"),
        (MONTY + "message_selector: {depends_on: {opens d: []}}", 6, "opens d"),
        (MONTY.replace("uniform", "unknown") + "message_selector: {depends_on: {opens b: outcome}}", 6, "not linear"),
        (TWO_TASKS + "task_selector: {rules: [{choose: {t: 0.5}}]}", 7, "cannot choose 't'"),
        (MONTY + "tasks: {t: {predict: [a], when: [a, b]}}\ntask_selector: unknown", 7, "no task to choose"),
        (MONTY + "tasks: {t: {predict: [a], when: []}}", 3, "never asked"),
        (MONTY + "tasks: {t: {when: [a]}}", 6, "'predict' is missing"),
        (MONTY + "updates: {u: {coarsen: finer}}", 6, "finest"),
        (MONTY + "updates: {u: {coarsen: {g: [opens b]}, task: outcome}}", 6, "only with `coarsen: finest`"),
    ],
)
def test_what_cannot_be_met_is_an_error_with_its_place(spec, line, phrase):
    entry = answer(spec)
    assert entry["exit"] == 2
    assert any(error["line"] == line and phrase in f"{error['message']} {error['hint']}" for error in entry["errors"])


@pytest.mark.parametrize(
    "keys",
    [
        "marginal: uniform\nmessage_selector: {rules: [{when: green, choose: {b: 0}}]}",
        "marginal: uniform\nmessage_selector: {rules: [{when: [blue, green], choose: {b: [0, 1]}}, {choose: {g: 1}}]}",
        "marginal: {green: 1}\nmessage_selector: {rules: [{choose: {b: [0, 0.5]}}]}",
    ],
)
def test_a_rule_that_is_idle_for_another_reason_is_no_slip(keys):
    assert answer(f"outcomes: [blue, green]\nmessages: {{b: [blue], g: [green]}}\n{keys}")["exit"] == 0


def test_tasks_are_read_without_a_grid():
    class Tasks(Section):
        tasks: TasksSection

    score, fraud = Numeric("score", Fraction(0), Fraction(1)), Labelled("fraud", Labels(["yes", "no"]))
    section = validate(Tasks, {"tasks": {"t": {"predict": {"fraud": "yes"}, "when": {"score": {"above": "0.5"}}}}})
    (task,) = read_stated_tasks(VariableTable([score, fraud]), section.tasks)
    assert isinstance(task.predict, HasLabel) and list(task.predict.codes) == [0]
    assert task.when == Comparison(score, "above", Fraction(1, 2))

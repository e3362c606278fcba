"""A counterexample's YAML loads, in a spec and as `--selector`, and gives the same joint. All data are invented."""

import csv
import itertools
from collections import Counter
from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from safeprob_cli.spec.document import parse_document
from tests.support.running import SPECS, answer, result_of, run

AWKWARD = [
    *("yes", "01", "1:2", "a, b", "- x", "#h", "a: b", "[z]", "{q}", 'say "hi"', "it's", "é", "É", "*", "null", "~"),
    *("file", "weights", "network", "a..c", "x.", " pad ", "two\nlines", "\x1b[0m", "😀", "a|b", "?", "f(x=1)", "\\"),
    *("::warning::", "##[error]", "%", "\u200f"),
]
CELLS = ["yes", "01", "1:2", "a, b", "#h", "a: b", 'say "hi"', "é", "f(x=1)"]


def names(least, most, pool=AWKWARD):
    return st.lists(st.sampled_from(pool), min_size=least, max_size=most, unique=True)


def nested(variables, entry):
    first, *rest = variables
    return {label: nested(rest, entry) if rest else entry() for label in first}


@st.composite
def specs(draw):
    count = draw(st.integers(1, 2))
    variables = {name: draw(names(2, 7 if count == 1 else 3)) for name in draw(names(count, count))}
    outcomes = [dict(zip(variables, labels, strict=True)) for labels in itertools.product(*variables.values())]
    events = st.lists(st.sampled_from(outcomes), min_size=1, max_size=4)
    *some, always = draw(names(2, 3))
    messages = {name: {"when": draw(events), "reveal": list(variables)[: draw(st.integers(0, 1))]} for name in some}
    spec = {
        "outcomes": variables,
        "messages": messages | {always: {}},
        "tasks": {name: draw(events) for name in draw(names(1, 3))},
        "task_selector": draw(st.sampled_from(["fixed", "unknown", {"depends_on": ["message"]}, "rule"])),
    }
    if len(spec["tasks"]) == 1:
        del spec["task_selector"]
    elif spec["task_selector"] == "rule":
        spec["task_selector"] = {"rules": [{"choose": {next(iter(spec["tasks"])): ["1/7", "2/3"]}}]}
    known = {"weights": nested(variables.values(), lambda: draw(st.integers(1, 9)))}
    ranges = {"probabilities": nested(variables.values(), lambda: [0, "3/4"])}
    extras = [
        {"marginal": known},
        {"marginal": known, "message_selector": {"bias": "5/2"}},
        {"marginal": ranges, "message_selector": {"rules": [{"choose": {always: ["1/3", 1]}}]}},
        {"assume": [{"event": outcomes[0], "given": outcomes[:2], "at_least": "1/5"}]},
        {"observed": {"counts": {always: 7}}},
    ]
    return spec | draw(st.sampled_from(extras))


def masses(joint, with_tasks):
    found = Counter()
    for row in joint:
        found[row["outcome"], row["report"], with_tasks and row["task"]] += Fraction(row["probability"])
    return found


def assert_round_trip(spec, close=0):
    entry = answer(spec, command="explain")
    assert entry["exit"] == 0, entry["errors"]
    found = entry["explain"]
    assume(example := found["counterexample"])
    printed = run(spec, "--all", command="explain").stdout
    start = printed.index(f"\n{example['yaml'].splitlines()[0]}\n")
    keys = parse_document(printed[start:].split("\n\n")[0].encode())
    assert keys == parse_document(example["yaml"].encode())
    pasted = answer(spec | keys.root)
    (group,) = (g for g in result_of(pasted, "naive", found["task"])["groups"] if g["reports"] == example["reports"])
    truth = group["values"].get(example["value"], {"lower": 0, "upper": 0})
    assert truth["lower"] == truth["upper"]
    assert abs(Fraction(truth["lower"]) - Fraction(example["actual"])) <= close
    played = answer(spec, "--selector", example["yaml"], "--task", found["task"], command="simulate")
    assert played["exit"] == 0, played["errors"]
    if not close:
        selector, with_tasks = played["simulate"]["selector"], "task" in example["joint"][0]
        assert selector["in_credal_set"] is True
        assert masses(selector["joint"], with_tasks) == masses(example["joint"], with_tasks)


@settings(max_examples=45)
@given(specs())
def test_specs(spec):
    assert_round_trip(spec)


@settings(max_examples=6)
@given(names(2, 3, CELLS), names(2, 2, CELLS), st.sampled_from(["inf", 3]), st.data())
def test_data_files(tmp_path_factory, one, other, bias, data):
    file = tmp_path_factory.mktemp("data") / "rows.csv"
    with file.open("w", newline="", encoding="utf-8") as stream:
        rows = ([*row, data.draw(st.integers(1, 9))] for row in itertools.product([*one, ""], [*other, ""]))
        csv.writer(stream).writerows([["p", "q", "n"], *rows])
    spec = {
        "outcomes": {"p": one, "q": other},
        "observed": {"file": file, "weight": "n"},
        "message_selector": {"bias": bias},
    }
    assert_round_trip(spec, 0 if bias == "inf" else 1e-12)


def test_a_range_that_would_be_misread_is_written_out():
    labels = [*"abcdef", "a..e"]
    spec = {"outcomes": labels, "marginal": "uniform", "messages": {"all": {}, "some": labels[:5], "f": ["f"]}}
    text = answer(spec | {"tasks": {"t": ["a..e"]}}, command="explain")["explain"]["counterexample"]["yaml"]
    assert "[a..e]" not in text
    assert "[a, b, c, d, e]" in text


def test_too_many_assumptions_are_not_written(monkeypatch):
    monkeypatch.setattr("safeprob_cli.commands.explain.counterexample_yaml.MAX_ASSUMPTIONS_TIMES_CELLS", 10)
    example = answer(SPECS / "slovenia.yaml", command="explain")["explain"]["counterexample"]
    assert example["yaml"] is None
    assert "too many" in example["reason"]

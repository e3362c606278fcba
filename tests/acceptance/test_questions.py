"""Questions about what a row is. All data here are invented."""

import re
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from tests.support.running import SPECS, answer, compiled

ROWS = 40
PEOPLE = [row // 4 for row in range(ROWS)]
VARYING = [50 + row % 7 for row in range(ROWS)]
FLAGS = [0, 0, 0, 1] * 10
SAMPLED = "confidence: 0.95"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(columns):
    return pd.DataFrame({"ok": ["yes", "yes", "no", "yes", "yes"] * 8} | columns)


def asked(columns, observed="", declared="", claim="event: {ok: yes}", file="data"):
    """The first key that each question offers."""
    if columns is not None:
        table(columns).to_csv("data", index=False)
    spec = f"""
        outcomes: {{ok: [yes, no], {declared}}}
        observed: {{file: '{file}', {observed}}}
        claims: {{most: {{{claim}}}}}
    """
    return [re.search("needs `(.*?)`", question)[1] for question in compiled(spec).cases.questions]


def numbered(stem, count):
    return {f"{stem}{number}": VARYING for number in range(1, count + 1)}


@pytest.mark.parametrize(
    ("key", "cells", "names"),
    [
        ("count", VARYING, "n Count FREQ n_obs numCases patients Anzahl Count_of_id No_of_students"),
        ("weight", VARYING, "weight wt PERWT WTMEC2YR sample_weight svy_wt pspwght _LLCPWT fnlwgt WEIGHT_W92 TOTWGT"),
        ("cluster", PEOPLE, "id user_id userId USUBJID PATIENT subject_no hhid psu SDMVPSU cluster prompt_id"),
    ],
)
def test_a_column_asks_until_it_is_used_or_ignored(key, cells, names):
    for name in names.split():
        assert asked({name: cells}, SAMPLED) == [f"{key}: {name}"]
    assert asked({name: cells}, f"{SAMPLED}, {key}: {name}") == []
    assert asked({name: cells}, f"{SAMPLED}, ignore: [{name.upper()}]") == []
    assert bool(asked({name: cells})) == (key != "cluster")


def test_ordinary_columns_ask_nothing():
    measured = "age weight_kg birthWeight word_count n_tokens total price paid valid latency_ms children size score"
    grouping = "site_id STUDYID model_id region covid stratum"
    columns = dict.fromkeys(measured.split(), VARYING) | dict.fromkeys(grouping.split(), PEOPLE)
    columns |= {"id": range(ROWS), "date": "2024-01-05", "notes": "fine", "status": FLAGS, "dtype": "float16"}
    columns |= {"frequency": ["daily", "weekly"] * 20, "patient": ["yes", "no"] * 20, "count": 1, "censored": 0}
    assert asked(columns | numbered("weight", 6) | numbered("q", 30) | numbered("jobs_w", 9), SAMPLED) == []


@pytest.mark.parametrize(
    ("columns", "asks"),
    [
        ({"weight": VARYING, "height": VARYING}, False),
        ({"weight": [None, *VARYING[1:]]}, False),
        ({"weight": VARYING, "height": VARYING, "stratum": PEOPLE}, True),
        ({"PERWT": ["1,200.5", "980"] * 20}, True),
        ({"PERWT": 2}, False),
    ],
)
def test_a_weight_may_be_a_measurement(columns, asks):
    assert bool(asked(columns)) == asks


def test_empty_rows_are_no_gaps_of_a_weight():
    Path("data").write_text("ok,weight\nyes,1\nno,2\n,\n")
    assert asked(None, "empty_rows: skip") == ["weight: weight"]


def test_a_vague_name_is_a_count_only_in_a_table_of_combinations():
    Path("data").write_text("arm,ok,total\na,yes,3\na,no,97\nb,yes,5\nb,no,9\n")
    assert asked(None) == ["count: total"]
    Path("data").write_text("model,task,ok,n_tokens\na,1,yes,3\na,2,no,97\nb,1,yes,5\nb,2,yes,9\n")
    assert asked(None) == []


@pytest.mark.parametrize(("name", "key"), [("Total", "count"), ("num", "count"), ("expansion_factor", "weight")])
def test_a_small_table_may_end_in_amounts(name, key):
    assert asked({name: VARYING}) == [f"{key}: {name}"]


def test_a_variable_label_can_mark_a_weight():
    labels = {"v005": "Women's individual sample weight (6 decimals)", "weight": "Weight (kg)"}
    pyreadstat.write_dta(table({"a": 1, "b": 1, "v005": VARYING, "weight": VARYING}), "data", column_labels=labels)
    assert asked(None) == ["weight: v005"]


def test_a_column_that_is_only_declared_is_unused():
    declared = "n: {range: [0, 99]}"
    assert asked({"n": VARYING}, declared=declared) == ["count: n"]
    assert asked({"n": VARYING}, "columns: {n: {missing: [99]}}", declared) == ["count: n"]
    assert asked({"n": VARYING}, declared=declared, claim="mean: N") == []
    assert asked({"n": VARYING}, declared=declared, claim="event: {ok: yes}, given: {n: {above: 52}}") == []
    assert asked({"n": VARYING, "v": "n"}, declared=f"{declared}, v: [y, n]", claim="event: {v: n}") == ["count: n"]


@pytest.mark.parametrize("stem", ["PWGTP", "repwt_", "WTMREP", "W_FSTURWT", "bsw", "jk"])
def test_replicate_weights(stem):
    columns, keys = {"w": VARYING} | numbered(stem, 8), f"{SAMPLED}, weight: w"
    (offered,) = asked(columns, keys)
    assert asked(columns, f"{keys}, {offered.replace('...', 'sdr')}") == []
    assert asked(columns, f"{keys}, replicates: {{columns: '{stem}[1-5]', method: sdr}}") == [offered]
    assert asked(columns, "weight: w") == asked(columns, f"{keys}, ignore: {stem}1") == []


def test_an_identifier_matters_only_if_it_joins_the_units_that_are_read():
    nested = {"school": [row // 10 for row in range(ROWS)], "pupil_id": [row // 2 for row in range(ROWS)]}
    assert asked(nested, f"{SAMPLED}, cluster: school") == []
    assert asked(nested, f"{SAMPLED}, cluster: pupil_id") == ["cluster: school"]
    visits = {"user_id": PEOPLE, "week": [1, 2, 3, 4] * 10}
    assert asked(visits, f"{SAMPLED}, where: {{week: 4}}") == []
    assert asked(visits | {"SUBJID": PEOPLE}, f"{SAMPLED}, case: user_id, columns: {{ok: {{at: {{week: 4}}}}}}") == []
    assert asked({"user_id": ["", "NA", "", "NA", *range(4, ROWS)]}, SAMPLED) == []


def test_a_row_of_several_cases_repeats_its_identifier():
    assert asked({"user_id": range(ROWS), "n": VARYING}, f"{SAMPLED}, count: n") == ["cluster: user_id"]
    assert asked({"id": range(ROWS), "n": VARYING}, f"{SAMPLED}, count: n") == []


def test_an_identifier_may_repeat_across_files():
    for name in ("a.csv", "b.csv"):
        table({"user_id": range(ROWS)}).to_csv(name, index=False)
    assert asked(None, SAMPLED, file="*.csv") == ["cluster: user_id"]


def test_where_must_not_lose_the_cases_that_lack_a_row():
    columns = {"patient": PEOPLE, "arm": ["a"] * 20 + ["b"] * 20, "week": [1, 2, 3, 4] * 9 + [0, 1, 2, 3]}
    for keys in ("where: {week: 4}", "where: {week: 4, arm: b}", "where: {week: 4}, cluster: patient"):
        assert asked(columns, keys) == ["case: patient"]
    for keys in ("where: {week: 3}", "where: {arm: b}", "where: {week: 4, arm: a}"):
        assert asked(columns, keys) == []


def test_flags_of_censoring():
    time = {"declared": "time: {range: [0, 99]}", "claim": "median: time"}
    assert asked({"time": VARYING, "CNSR": [0, 1, 2, 0] * 10}, **time) == ["censored: {CNSR: [1, 2]}"]
    assert asked({"time": VARYING, "event": FLAGS}, **time) == ["censored: {event: [0]}"]
    assert asked({"time": VARYING, "status": [1, 2] * 20}, **time) == ["censored: {status: [1]}"]
    assert asked({"time": VARYING, "status": [200, 404] * 20}, **time) == []
    assert asked({"time": VARYING, "event": FLAGS}, "columns: {time: {censored: {event: 0}}}", **time) == []
    assert asked({"time": VARYING, "event": FLAGS}) == []


@pytest.mark.parametrize(
    ("time", "flag", "mark"), [("T", "E", 0), ("OS_time", "OS", 0), ("time", "delta", 0), ("days", "still_open", 1)]
)
def test_flags_that_mark_censoring_only_beside_a_time(time, flag, mark):
    columns = {time: VARYING, flag: FLAGS}
    assert asked(columns, "", f"{time}: {{range: [0, 99]}}", f"median: {time}") == [f"censored: {{{flag}: [{mark}]}}"]
    assert asked(columns) == []


def test_a_visit_asks_only_if_some_case_lacks_it():
    keys = {"declared": "week: 1..4", "claim": "event: {ok: yes}, by: week"}
    assert asked({"patient": PEOPLE, "week": [1, 2, 3, 4] * 10}, **keys) == []
    assert asked({"patient": [*PEOPLE[:-1], 99], "week": [1, 2, 3, 4] * 10}, **keys) == ["case: patient"]


def test_flags_of_imputation():
    columns = {"USUBJID": PEOPLE, "week": [1, 2, 3, 4] * 10, "DTYPE": ["", "", "", "LOCF", *[""] * 4] * 5}
    at = "case: USUBJID, columns: {ok: {at: {%s}}}"
    assert asked(columns, at % "week: 4") == ["case"]
    assert asked(columns, at % "week: 4, DTYPE: ''") == asked(columns, at % "week: 3") == []
    assert asked(columns, at % "week: 4" + ", where: {DTYPE: ''}") == ["case"]
    assert asked({"ok_imputed": FLAGS}) == ["case"]
    assert asked({"age": VARYING, "age_imputed": FLAGS}) == []


@pytest.mark.parametrize("spec", sorted(SPECS.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_example_raises_a_question(spec):
    cases = getattr(compiled(spec), "cases", None)
    assert cases is None or cases.questions == ()


FORGOTTEN = "ok,n\nyes,3\nno,997\n"
DECISION = """
outcomes: {ok: [yes, no]}
observed: {file: data%s}
expect: {naive: safe}
decisions:
  bet: {over: [ok], loss: {go: {yes: 0, no: 1}, stay: {yes: 1, no: 0}}, expect: {naive: conservative}}
"""


@pytest.mark.parametrize("command", ["check", "decide"])
def test_no_update_or_decision_passes_on_a_misread_file(command):
    Path("data").write_text(FORGOTTEN)
    assert answer(DECISION % ", ignore: n", command=command)["exit"] == 0
    entry = answer(DECISION % "", command=command)
    assert (entry["exit"], {gate["found"] for gate in entry["gates"]}) == (3, {"undecided"})
    assert "`count: n`" in entry["reason"]


def test_a_marginal_is_not_taken_from_a_misread_file():
    Path("data").write_text(FORGOTTEN)
    spec = "outcomes: {ok: [yes, no]}\nmarginal: {file: data%s}\nclaims: {half: {event: {ok: yes}, at_least: 0.5}}"
    assert "`count: n`" in answer(spec % "")["errors"][0]["message"]
    assert [answer(spec % keys)["exit"] for keys in (", count: n", ", ignore: n")] == [1, 0]


def test_a_claim_keeps_its_figure_and_is_undecided_until_the_question_is_answered():
    table({"user_id": PEOPLE, "ok": ["yes"] * 32 + ["no"] * 8}).to_csv("data", index=False)
    spec = """
        outcomes: {ok: [yes, no]}
        observed: {file: data, confidence: 0.95, %s}
        claims: {most: {event: {ok: yes}, above: 0.6}}
    """
    entries = [answer(spec % keys) for keys in ("", "ignore: user_id", "cluster: user_id")]
    assert [(entry["exit"], entry["claims"][0]["lower"]) for entry in entries] == [(3, "4/5"), (0, "4/5"), (1, "4/5")]
    assert "`cluster: user_id`" in str(entries[0])


def test_complete_cases_are_not_safe_while_imputed_values_may_hide_gaps():
    table({"ok_imputed": FLAGS}).to_csv("data", index=False)
    spec = """
        outcomes: {ok: [yes, no]}
        observed: {file: data, %s}
        claims: {most: {event: {ok: yes}, complete_cases: safe}}
    """
    entries = [answer(spec % keys) for keys in ("", "ignore: ok_imputed")]
    assert [(entry["exit"], entry["gates"][0]["found"]) for entry in entries] == [(3, "undecided"), (0, "safe")]

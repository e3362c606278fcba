"""Rosters, replicate weights, censoring flags and units named by several columns. All data here are invented."""

import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from safeprob_cli.errors import InputError
from tests.support.running import compiled
from tests.support.tables import values, weights

YES, NO, GAP = 1, 2, 3


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(table, observed="", outcomes="ok: [yes, no]", roster=None):
    """A table's rows are parted by spaces."""
    for name, text in (("data", table), ("roster", roster)):
        if text is not None:
            Path(name).write_text(text.replace(" ", "\n") + "\n")
    return compiled(f"outcomes: {{{outcomes}}}\nobserved: {{file: data, {observed}}}\n").cases


def refusal(*arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return caught.value.faults[0]


ROSTER = "case: id, roster: roster"
ARMS = "arm: [a, b], ok: [yes, no]"


def test_a_case_that_was_never_logged_is_a_gap():
    cases = read("id,ok 1,yes 3,no", ROSTER, ARMS, roster="id,arm 1,a 2,a 3,b 4,b")
    assert weights(cases) == {(1, YES): 1, (1, GAP): 1, (2, NO): 1, (2, GAP): 1}
    assert (cases.accounting.read, cases.accounting.used, cases.gaps["ok"]) == (2, 2, {"": 2})
    assert cases.remarks[0].endswith("count as gaps: 2.")


def test_a_roster_never_fills_in_a_column_that_the_data_have():
    assert weights(read("id,ok 1,no", ROSTER, roster="id,ok 1,yes 2,yes")) == {(NO,): 1, (GAP,): 1}


def test_nothing_logged_leaves_every_case_a_gap():
    assert weights(read("id,ok", ROSTER, roster="id 1 2")) == {(GAP,): 2}


@pytest.mark.parametrize("table", ["id,ok 1,yes 3,no", "id,ok,site,w,ward 1,yes,x,2,1 3,no,y,1,2"])
def test_a_roster_gives_the_filter_and_the_design(table):
    keys = f"{ROSTER}, where: {{site: x}}, weight: w, cluster: ward"
    cases = read(table, keys, roster="id,site,w,ward 1,x,2,1 2,x,0.5,2 3,y,1,2 4,y,1,3")
    assert weights(cases) == {(YES,): 2, (GAP,): Fraction(1, 2)}
    assert (cases.design.units.tolist(), cases.accounting.filtered) == ([3], 1)


def test_a_roster_row_is_never_the_row_of_at():
    keys = f"{ROSTER}, columns: {{ok: {{at: {{copy: ''}}}}}}"
    assert weights(read("id,copy,ok 1,,yes 2,x,no", keys, roster="id 1 2 3")) == {(YES,): 1, (GAP,): 2}


@pytest.mark.parametrize(
    ("keys", "roster", "message", "place"),
    [
        (ROSTER, "id 1 3", "the case '2' is not on the roster", ("data", 3)),
        (ROSTER, "id,x 1,a ,b 2,c", "this row has no case", ("roster", 3)),
        (ROSTER, "who 1 2", "'roster' has no column 'id'", (None, None)),
        ("case: id, roster: none", "", "no file matches 'none'", (None, None)),
        ("roster: roster", "id 1 2", "`roster` needs `case`", (None, None)),
    ],
)
def test_faults_of_a_roster(keys, roster, message, place):
    fault = refusal("id,ok 1,yes 2,no", keys, roster=roster)
    assert message in fault.message and (fault.file, fault.line) == place


def test_several_columns_name_a_unit_together():
    table = "state,size,school,pupil,ok A,s,1,1,yes A,s,1,1,yes A,s,2,1,no A,l,1,2,no B,s,1,3,no B,s,2,3,yes B,s,2,4,"
    cases = read(table, "case: [school, pupil], strata: [state, size], cluster: [state, school]")
    assert (weights(cases), sorted(cases.design.units)) == ({(YES,): 2, (NO,): 3, (GAP,): 1}, [1, 2, 2])
    assert cases.remarks[0].startswith("Strata with only one cluster") and cases.remarks[0].endswith(": 1.")
    assert refusal("a,b,ok 1,1,yes 1,,no", "cluster: [a, b]").column == 2


@pytest.mark.parametrize("keys", ["", "count: n", "case: id", "where: {site: a}"])
def test_replicate_weights_are_summed_like_the_weights(keys):
    noise = random.Random(1)
    frame = pd.DataFrame({"id": range(60), "ok": noise.choices(["yes", "no"], k=60), "site": ["a", "a", "b"] * 20})
    frame["n"], frame["w"] = noise.choices([1, 2, 3], k=60), noise.choices([0, 2, 3.5], k=60)
    names = [f"W{number}" for number in range(1, 6)]
    for name in names:
        frame[name] = frame.w * noise.choices([-0.25, 0, 1.5, 2.5], k=60)
    pd.concat([frame] * (2 if "case" in keys else 1)).to_csv("data", index=False)
    cases = read(None, f"weight: w, replicates: {{columns: 'w*', method: sdr}}, {keys}")

    kept = frame[frame.site == "a"] if "where" in keys else frame
    expected = kept[names].mul(kept.n if "count" in keys else 1, axis=0).groupby(kept.ok).sum()
    replicates, is_yes = cases.design.replicates, np.array(values(cases.columns["ok"])) == YES
    assert replicates.weights[is_yes].sum(axis=0) == pytest.approx(expected.loc["yes"].to_numpy())
    assert replicates.weights[~is_yes].sum(axis=0) == pytest.approx(expected.loc["no"].to_numpy())


HALVES = "ok,w,r1,r2,r3,r4,r5 yes,1,2,0,2,0,2 yes,1,0,2,0,2,0 no,1,2,2,0,0,1"
FAY = "ok,w,r1,r2 yes,2,3,1 no,2,1,3 no,0,0,0"


@pytest.mark.parametrize(
    ("table", "keys", "scale"),
    [
        (HALVES, "columns: r?, method: jackknife", 0.8),
        (HALVES, "columns: r?, method: brr", 0.2),
        (HALVES, "columns: [r1, r2], method: bootstrap", 0.5),
        (FAY, "columns: r?, method: sdr", 2),
        (FAY, "columns: r?, method: brr, scale: 2", 2),
        (FAY, "columns: r?, scale: 1/4", 0.25),
    ],
)
def test_the_scale_of_replicates(table, keys, scale):
    assert read(table, f"weight: w, replicates: {{{keys}}}".replace("r?", "'r?'")).design.replicates.scale == scale


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (FAY, "{columns: r*, method: brr}", "these have none"),
        (FAY, "{columns: r*}", "need a `method` or a `scale`"),
        (FAY, "{columns: r*, scale: 0}", "no sampling error"),
        (FAY, "{columns: [r1, r7], method: sdr}", "matches 'r7'"),
        (FAY, "{columns: r1, method: sdr}", "at least two"),
        (FAY, "{columns: r*, method: sdr}, cluster: w", "cannot stand beside"),
        ("ok,w,r1,r2 yes,90,2,0 no,70,0,2", "{columns: r*, method: brr}", "do not add up"),
        ("ok,w,r1,r2 yes,1,2, no,1,0,2", "{columns: r*, method: brr}", "replicate weight is missing"),
        ("ok,w,r1,r2 yes,1,2,x no,1,0,2", "{columns: r*, method: brr}", "the replicate weight"),
    ],
)
def test_faults_of_replicates(table, keys, message):
    assert message in refusal(table, f"weight: w, replicates: {keys}").message


def test_replicates_are_read_from_a_format_that_skips_unused_columns():
    frame = pd.DataFrame({"a": 1, "b": 1, "ok": ["yes", "no"], "w": 2, "x1": [3, 1], "x2": [1, 3]})
    pyreadstat.write_dta(frame, "data")
    replicates = read(None, "weight: w, replicates: {columns: x*, method: sdr}").design.replicates
    assert sorted(replicates.weights.tolist()) == [[1, 3], [3, 1]]


TIMES = "t,c 1,0 1,1 2, 3,1.0 ,1"


def censored(declared, keys="", table=TIMES):
    cases = read(table, f"columns: {{t: {{censored: {{c: 1}}, {keys}}}}}", f"t: {declared}")
    return {value: weight for (value,), weight in weights(cases).items()}


def test_a_censored_number_lies_above_its_cell():
    assert censored("{range: [0, 9]}") == {1: 1, "(1, ?)": 1, "[2, ?)": 1, "(3, ?)": 1, "(?, ?)": 1}


def test_a_censored_label_leaves_the_labels_above():
    assert censored("[later, 3, 2, 1]") == {0b1000: 1, 0b0111: 2, 0b0001: 1, 0b1111: 1}


def test_a_censored_measurement_may_still_lie_in_its_own_bin():
    assert censored("[low, high]", "bins: {low: [0, 2], high: [2, 9]}") == {0b01: 1, 0b11: 2, 0b10: 2}


def test_the_flag_is_read_from_the_row_of_at():
    keys = "case: id, columns: {t: {at: {kind: os}, censored: {c: 1}}}"
    cases = read("id,kind,t,c 1,os,5,0 1,pfs,2,1 2,os,4,1 2,pfs,1,0 3,pfs,1,1", keys, "t: {range: [0, inf]}")
    assert weights(cases) == {(5,): 1, ("(4, ?)",): 1, ("(?, ?)",): 1}


@pytest.mark.parametrize(
    ("declared", "table", "message"),
    [
        ("{range: [0, 3]}", TIMES, "no value above"),
        ("[1, 2, 3]", TIMES, "no value above"),
        ("[soon, late]", TIMES, "needs numbers"),
        ("{range: [0, 9]}", "t,c 1,yes 2,no", "no row has '1'"),
    ],
)
def test_faults_of_censoring(declared, table, message):
    with pytest.raises(InputError, match=message):
        censored(declared, table=table)

"""`safeprob init`. All data here are invented."""

import csv
import io
import os
from pathlib import Path

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from safeprob_cli.commands.init.draft import MAX_OUTCOMES
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.spec.document import parse_document
from tests.support.running import SPECS, answer, invoke, solver_of

EXAMPLES = sorted(path.stem for path in SPECS.glob("*.yaml"))
VOTES = ["yes", "no", "yes", ""] * 10


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_csv(columns):
    text = io.StringIO()
    columns = list(columns.items() if isinstance(columns, dict) else columns)
    csv.writer(text).writerows([[name for name, _ in columns], *zip(*(cells for _, cells in columns), strict=True)])
    return text.getvalue().encode()


def draft(content, *options):
    """The spec that is drafted for a file, its text, and its one claim as `check` answers it."""
    Path("data").write_bytes(content if isinstance(content, bytes) else as_csv(content))
    spec = Path("draft.yaml")
    spec.unlink(missing_ok=True)
    result = invoke("init", spec, "--from", "data", *options)
    assert result.exit_code == 0, result.stderr
    entry = answer(spec, "--brief")
    assert (entry["exit"], entry["gates"]) == (0, [])
    return parse_document(spec.read_bytes()).root, spec.read_text(encoding="utf-8"), entry["claims"][0]


def refused(*arguments):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before, result = files(), invoke("init", *arguments)
    assert (result.exit_code, result.stdout, files()) == (2, "", before)
    return result.stderr


def test_starter_passes_real_gates():
    assert invoke("init", "spec.yaml").exit_code == 0
    entry = answer(Path("spec.yaml"))
    assert (entry["exit"], len(entry["gates"]), entry["claims"][0]["lower"]) == (0, 3, "2/3")


def test_list_has_a_line_for_each_example():
    lines = invoke("init", "--list").stdout.splitlines()
    assert [line.split()[0] for line in lines] == EXAMPLES
    assert all(len(line) <= 80 and len(line.split()) > 3 for line in lines)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_comes_with_all_that_it_reads(name):
    Path("sub").mkdir()
    assert invoke("init", "sub/copy.yaml", "--example", name).exit_code == 0
    copied = Path("sub/copy.yaml").read_bytes()
    assert copied == (SPECS / f"{name}.yaml").read_bytes()
    assert SpecFile("copy.yaml", copied, Path("sub")).compile().name


def test_nothing_is_overwritten():
    Path("mine.yaml").write_text("mine")
    Path("slovenia.csv").write_text("a\nx\ny\n")
    Path("link.yaml").symlink_to("nowhere")
    for options in ([], ["--example", "monty-hall"], ["--from", "slovenia.csv"]):
        for name in ("mine.yaml", "link.yaml", "."):
            assert "already exists" in refused(name, *options)
    assert "slovenia.csv: error: this already exists" in refused("new.yaml", "--example", "slovenia")


def test_a_second_copy_shares_the_data():
    assert [invoke("init", name, "--example", "slovenia").exit_code for name in ("a.yaml", "b.yaml")] == [0, 0]
    assert sorted(os.listdir()) == ["a.yaml", "b.yaml", "slovenia.csv"]


def test_a_failed_write_takes_back_the_others(monkeypatch):
    monkeypatch.setattr("safeprob_cli.cli.init.data_files", lambda _: {"fine.csv": b"", "x" * 300: b""})
    assert "cannot write this" in refused("a.yaml", "--example", "slovenia")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name the FILE"),
        ("-", "not to standard output"),
        ("a.yaml --list", "takes no FILE"),
        ("a.yaml --example monty-hal", "did you mean 'monty-hall'?"),
        ("a.yaml --example slovenia --from empty.csv", "only one of"),
        ("slovenia.csv --example slovenia", "needs this name"),
        ("no/a.yaml", "folder does not exist"),
        ("a.yaml --encoding cp1252", "needs --from"),
        ("a.yaml --from none.csv", "does not exist"),
        ("a.yaml --from empty.csv", "no rows"),
        ("a.yaml --from ids.csv", "'id': it looks like an identifier"),
        ("a.yaml --from ids.csv --encoding hex", "the usual ones"),
        ("a.yaml --from latin.csv", "--encoding"),
        ("a.yaml --from dots.csv", "dots.csv:2:2: error: in a file with semicolons"),
    ],
)
def test_refusals_name_their_cause(arguments, cause):
    files = {"empty": "a,b\n", "ids": "id\n1\n2\n", "latin": "a\né\nb\n", "dots": "a;n\nx;1.439\ny;78\n"}
    for name, text in files.items():
        Path(f"{name}.csv").write_text(text, encoding="latin-1")
    assert cause in refused(*arguments.split())


def test_survey():
    spec, text, claim = draft(
        {
            "serial": range(101, 141),
            "Respondent": range(7, 4000, 100),
            "age": [*range(20, 58), "refused", -99],
            "vote": ["yes", "no", "Yes", "DK", "yes", "no", "", "NO"] * 5,
            "remark": [f"secret {row}" for row in range(40)],
            "wave": [3] * 40,
        }
    )
    assert spec["outcomes"] == {"age": ["under 29", "29 to 38", "38 to 48", "48 or more"], "vote": ["no", "yes"]}
    assert spec["observed"]["missing"] == ["refused", "-99", "DK"]
    assert (claim["name"], claim["lower"], claim["upper"]) == ("vote is yes", "3/8", "5/8")
    assert all(f"# Left out '{name}'" in text for name in ("serial", "Respondent", "remark", "wave"))
    assert "secret" not in text


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1", "1.0", "10", "2.0", "2"], ["1", "2", "10"]),
        (
            ["a, b", "x: y", "#1", "[z]", 'say "hi"', "two\nlines"],
            ["#1", "[z]", "a, b", 'say "hi"', "two\nlines", "x: y"],
        ),
        (["a", "b", "a|b", "a|c"], ["a", "b", "c"]),
        (["1", "2..4"], ["1", "2", "3", "4"]),
        (["None", "some", "N/A"], ["None", "some"]),
        (["1", "2", "99"], ["1", "2"]),
    ],
)
def test_labels(cells, labels):
    assert draft({"x": cells * 3})[0]["outcomes"] == {"x": labels}


@pytest.mark.parametrize("name", ["message", "Not", "<<", "a: b", "#", "x\ny", "why? " * 300, "outcome", "file", "1"])
def test_odd_column_names(name):
    spec, _, claim = draft({name: VOTES, "size": range(0, 80, 2)})
    assert (len(spec["outcomes"]), claim["lower"], claim["upper"]) == (2, "1/2", "3/4")


def test_nameless_and_repeated_columns_are_left_out():
    spec, text, _ = draft([("", range(40)), ("a", VOTES), ("a", VOTES), ("b", VOTES), ("B", VOTES)])
    assert list(spec["outcomes"]) == ["b", "B 2"]
    assert "another column has that name" in text


@pytest.mark.parametrize(
    ("columns", "weight", "lower"),
    [
        ({"vote": ["yes", "no", ""], "n": [99, 1, 0]}, "n", "99/100"),
        ({"vote": ["yes", "b", "c", "d", "e", "f"], "Weight": [50, 10, 10, 10, 10, 10]}, "Weight", "1/2"),
        ({"vote": VOTES, "weight": [0.5, 2, 0.5, 1] * 10}, "weight", "1/4"),
        ({"vote": VOTES, "weight": range(50, 130, 2)}, None, "1/2"),
        ({"vote": VOTES, "n": [1, -1] * 20}, None, "1/2"),
    ],
)
def test_weights(columns, weight, lower):
    spec, text, claim = draft(columns)
    assert (spec["observed"].get("weight"), claim["lower"]) == (weight, lower)
    assert weight or "`observed.weight`" in text


@pytest.mark.parametrize("name", ["Number of people", "Anzahl"])
@pytest.mark.parametrize(
    "table",
    [
        "answer,{}\nyes,10\nno,85\nrefused,5",
        "answer,{}\nyes,10.0\nno,84.5\nrefused,5.5\n,\n",
        "area,answer,{}\na,yes,4\na,no,40\nb,yes,6\nb,no,45\nb,,5",
        "year,answer,{}\n2020,yes,4\n2020,no,40\n2024,yes,6\n2024,no,45\n2024,,5",
        ",wave,answer,{}\n1,3,yes,10\n2,3,no,85\n3,3,,5",
        "{},answer\n10,1\n85,0\n5,",
    ],
)
def test_counts_are_known_by_the_shape_of_the_table(name, table):
    spec, text, claim = draft(table.format(name).encode())
    assert (spec["observed"]["weight"], claim["lower"]) == (name, "1/10")
    assert "seems to hold counts" in text


@pytest.mark.parametrize(
    "columns",
    [
        {"id": [1, 2, 3], "vote": ["yes", "no", ""], "age": [30, 41, 52], "weight": [70, 60, 80]},
        {"town": [f"t{row}" for row in range(40)], "vote": VOTES, "age": range(20, 100, 2)},
        {"pupil": [f"p{row}" for row in range(40)], "passed": [0, 1] * 20},
        {"patient": [f"p{row}" for row in range(40)], "age": range(20, 100, 2)},
        {"vote": VOTES, "people": [1, 2, 3, 4, 5] * 8},
    ],
)
def test_cases_are_not_taken_for_counts(columns):
    assert "weight" not in draft(columns)[0]["observed"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("area,yes,no,refused\ntown,412,198,70\ncountry,151,109,60", "could hold them: 'yes', 'no', 'refused'"),
        ("year,yes,no,n\n2020,40,20,60\n2021,15,10,25", "a row for each cell"),
        ("answer,n,percent\nyes,30,60\nno,20,40", "keep one column of counts"),
        ('answer,people\nyes,"1,200,300"\nno,20', "t.csv:2:2: error"),
        ("area,vote,n\na,yes,40\na,no,30\nb,yes,10\nTotal,,80\n", "t.csv:5:1: error: this row looks like a total"),
        ("area,vote,n\na,yes,40\na,no,30\nb,yes,10\n,,80\n,,\n", "t.csv:5:3: error: this row looks like a total"),
        ("vote,Anzahl\nja,40\nnein,30\nGesamt,70", "t.csv:4:2: error: this row looks like a total"),
        ("vote,percent\nAll,100\nyes,33.3\nno,66.6", "t.csv:2:1: error: this row looks like a total"),
        ("area,vote,n\na,yes,4\na,no,3\na,Total,7\nb,no,2\nb,Total,2", "t.csv:4:2: error: this row looks like a total"),
    ],
)
def test_a_table_that_cannot_be_read_as_counts_is_refused(table, cause):
    Path("t.csv").write_text(table)
    assert cause in refused("a.yaml", "--from", "t.csv")


def test_a_label_that_only_sounds_like_a_total_is_kept():
    assert draft(b"ate,n\nnone,5\nsome,9\nall,3")[0]["outcomes"] == {"ate": ["all", "none", "some"]}


def test_a_missing_code_of_one_column_is_a_true_value_in_another():
    spec, _, claim = draft({"score": [1, 2, 99, 1] * 10, "age": range(21, 101, 2)})
    assert "missing" not in spec["observed"]
    assert (claim["lower"], claim["upper"]) == ("1/2", "3/4")
    assert not any("age=?" in report for report in solver_of(Path("draft.yaml")).problem.reports.labels.names)


@pytest.mark.parametrize(
    "cells",
    [[0] * 80 + list(range(1, 21)), [f"{k}e-30" for k in range(30)], [1e15 + 2 * k for k in range(30)] + ["inf"]],
)
def test_bins_split_any_spread(cells):
    claim = draft({"x": cells})[2]
    assert claim["lower"] == claim["upper"] not in ("0", "1")


def test_intervals():
    spec, _, claim = draft({"month_from": [0, 1, 2, 4], "month_to": [1, 3, "inf", 5]})
    assert (spec["outcomes"], claim["lower"], claim["upper"]) == ({"month": ["0..5", "beyond"]}, "1/4", "1/2")
    assert list(draft({"left": [1, 2, 2], "right": [2, 1, 2]})[0]["outcomes"]) == ["left", "right"]


def test_a_wide_file_keeps_the_column_with_most_missing():
    spec, text, _ = draft({f"q{k}": ["a", "b"] * 20 for k in range(30)} | {"vote": VOTES})
    assert 2 ** len(spec["outcomes"]) == MAX_OUTCOMES
    assert "vote" in spec["outcomes"]
    assert "'q29'" in text


def test_every_form_of_a_file_gives_one_draft():
    clean = "vote,age\n" + "".join(f"{vote.replace('no', 'né')},{2 * row}\n" for row, vote in enumerate(VOTES))
    expected = draft(clean.encode())
    duckdb.execute("COPY (FROM read_csv('data', types = {'vote': 'VARCHAR'})) TO 'typed.parquet'")
    for content, *options in [
        (Path("typed.parquet").read_bytes(),),
        (clean.replace(",", "\t").encode(),),
        (("A title\n" + clean).replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),),
        (clean.encode("cp1252"), "--encoding", "cp1252"),
    ]:
        spec, _, claim = draft(content, *options)
        assert (spec["outcomes"], claim) == (expected[0]["outcomes"], expected[2])


def test_the_path_is_relative_to_the_spec():
    Path("deep/specs").mkdir(parents=True)
    Path("link").symlink_to("deep/specs")
    Path("my [1].csv").write_bytes(as_csv({"vote": VOTES}))
    assert invoke("init", "link/a.yaml", "--from", Path("my [1].csv").absolute()).exit_code == 0
    assert '"../../my [1].csv"' in Path("link/a.yaml").read_text()
    assert answer(Path("link/a.yaml"))["exit"] == 0


PIECES = st.sampled_from([*"aA01 .|-?:#'\"\\{é\t\x1b\x85\u2028", "..", "NA", "inf", "99", "1e999", "not"])
TEXTS = st.lists(PIECES, max_size=3).map("".join)


@settings(max_examples=8)
@given(st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=4, max_size=4)), min_size=1, max_size=3))
def test_any_columns_give_a_draft_that_passes(columns):
    claim = draft([("vote", VOTES), *((name, cells * 10) for name, cells in columns)])[2]
    assert claim["holds"] is None

"""`safeprob init`. All data here are invented."""

import csv
import io
import os
import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from safeprob_cli.compile.load import SpecFile
from safeprob_cli.spec.document import parse_document
from tests.support.running import SPECS, answer, invoke
from tests.support.tables import weights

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


class Drafted(NamedTuple):
    outcomes: dict
    observed: dict
    text: str
    questions: list
    cases: object
    """As they are read once the questions are deleted."""


def draft(content, *options):
    if content is not None:
        Path("data").write_bytes(content if isinstance(content, bytes) else as_csv(content))
    spec = Path("draft.yaml")
    spec.unlink(missing_ok=True)
    result = invoke("init", spec, "--from", "data", *options)
    assert result.exit_code == 0, result.stderr
    root = parse_document(spec.read_bytes()).root
    questions = root["observed"].pop("confirm", [])
    assert ("`confirm`" in result.stdout) == bool(questions)
    text = spec.read_text(encoding="utf-8")
    cases = SpecFile("settled", re.sub(r"  confirm:\n(    - .*\n)+", "", text).encode(), Path()).compile().cases
    return Drafted(root["outcomes"], root["observed"], text, questions, cases)


def claim():
    entry = answer(Path("draft.yaml"), "--brief")
    assert (entry["exit"], entry["gates"]) == (0, [])
    (only,) = entry["claims"]
    return only["name"], only["lower"], only["upper"]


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


NUMBER = {"range": ["-inf", "inf"]}


def test_survey():
    drafted = draft(
        {
            "Unnamed: 0": range(40),
            "Respondent": range(7, 4000, 100),
            "age": [*range(20, 58), "refused", -99],
            "vote": ["yes", "no", "Yes", "DK", "yes", "no", "", "NO"] * 5,
            "remark": [f"secret {row}" for row in range(40)],
            "wave": [3] * 40,
        }
    )
    assert drafted.outcomes == {"age": NUMBER, "vote": ["no", "yes"]}
    assert drafted.cases.gaps == {"age": {"-99": 1, "refused": 1}, "vote": {"": 5, "DK": 5}}
    assert (drafted.observed["confidence"], drafted.questions) == ("0.95", [])
    assert "adjust" not in drafted.observed and "tails" not in drafted.outcomes["age"]
    assert all(f"# Left out '{name}'" in drafted.text for name in ("Unnamed: 0", "Respondent", "remark", "wave"))
    assert "'DK' in 5" in drafted.text and "secret" not in drafted.text


def test_a_draft_without_questions_passes_check():
    draft({"vote": VOTES})
    assert claim() == ("vote is yes", "1/2", "3/4")


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1", "1.0", "10", "2.0", "2"], ["1", "2", "10"]),
        (["a, b", "x: y", "#1", "[z]", 'say "hi"', "2\nlines"], ["#1", "2\nlines", "[z]", "a, b", 'say "hi"', "x: y"]),
        (["a", "b", "a|b", "a|c"], ["a", "b", "c"]),
        (["1", "3", "2..4"], ["1", "2", "3", "4"]),
        (["None", "some", "N/A", ".a", "#NULL!"], ["None", "some"]),
        (["1", "2", "99"], ["1", "2"]),
        (["1", "2", "3", "4", "5", "9", "-1"], ["1", "2", "3", "4", "5"]),
        (["5", "6", "7", "8", "9", "77"], ["5", "6", "7", "8", "9"]),
        (["-2", "-1", "0", "1", "2"], ["-2", "-1", "0", "1", "2"]),
        ([f"county {number}" for number in range(100, 200)], [f"county {number}" for number in range(100, 200)]),
    ],
)
def test_labels(cells, labels):
    assert draft({"x": cells * 3}).outcomes == {"x": labels}


def test_a_missing_code_of_one_column_is_a_true_value_in_another():
    drafted = draft({"score": [1, 2, 99, 1] * 10, "size": range(81, 161, 2)})
    assert drafted.cases.gaps == {"score": {"99": 10}, "size": {}}


def test_many_numbers_are_summed_up_and_their_codes_found():
    drafted = draft({"income": [*(row * 1.5 for row in range(2000)), 99999, -9, "x10", "3..6"]})
    assert (drafted.outcomes, drafted.cases.gaps) == ({"income": NUMBER}, {"income": {"-9": 1, "99999": 1, "x10": 1}})
    assert "from 0 to 2998.5" in drafted.text


@pytest.mark.parametrize("name", ["message", "Not", "<<", "a: b", "x\ny", "why? " * 300, "file", "1"], ids=range(8))
def test_odd_column_names(name):
    assert len(draft({name: VOTES, "size": ["s", "m"] * 20}).outcomes) == 2
    assert claim()[1:] == ("1/2", "3/4")


def test_nameless_and_repeated_columns_are_left_out():
    drafted = draft([("", range(40)), ("a", VOTES), ("a", VOTES), ("b", VOTES), ("B", VOTES)])
    assert list(drafted.outcomes) == ["b", "B 2"]
    assert "another column has that name" in drafted.text


@pytest.mark.parametrize(
    ("columns", "keys", "asks"),
    [
        ({"vote": ["yes", "no", ""], "n": [99, 1, 0]}, {"count": "n"}, False),
        ({"vote": ["yes", "no", ""], "Antal": [10, 85, 5]}, {"count": "Antal"}, True),
        ({"vote": ["yes", "no", ""], "Anteil": [10, 84.5, 5.5]}, {"weight": "Anteil"}, True),
        ({"year": [2020, 2020, 2024, 2024], "vote": ["y", "n"] * 2, "k": [4, 40, 6, 45]}, {"count": "k"}, True),
        ({"vote": VOTES, "n": [1, 2] * 20}, {"count": "n"}, True),
        ({"vote": ["yes", "no", ""], "Weight": [50, 10, 10]}, {"weight": "Weight"}, True),
        ({"vote": VOTES, "weight": range(50, 130, 2)}, {"weight": "weight"}, True),
        ({"vote": VOTES, "weight": ["", *range(52, 130, 2)]}, {}, False),
        ({"vote": VOTES, "PERWT": [50, 120] * 20}, {"weight": "PERWT"}, False),
        ({"vote": VOTES, "WTINT2YR": [5.5, 9] * 20, "WTMEC2YR": [6.5, 0] * 20}, {"weight": "WTINT2YR"}, True),
        ({"vote": VOTES, "PERWT": ["", *range(52, 130, 2)]}, {}, True),
        ({"team": list("abcde"), "rank": [3, 1, 2, 5, 4]}, {}, False),
        ({"vote": VOTES, "n": [1, -1] * 20}, {}, False),
        ({"id": [1, 2, 3], "vote": ["yes", "no", ""], "age": [30, 41, 52]}, {}, False),
        ({"pupil": [f"p{row}" for row in range(40)], "passed": [0, 1] * 20}, {}, False),
        (
            {"x": VOTES, "strata": [1] * 20 + [2] * 20, "psu": [1, 2] * 20},
            {"strata": "strata", "cluster": "psu"},
            True,
        ),
    ],
)
def test_counts_weights_and_designs(columns, keys, asks):
    drafted = draft(columns)
    found = {key: drafted.observed[key] for key in ("count", "weight", "cluster", "strata") if key in drafted.observed}
    assert (found, bool(drafted.questions)) == (keys, asks)


def test_an_identifier_that_repeats_must_be_explained_before_check_passes():
    drafted = draft({"patient": [1, 1, 2, 2, 3], "visit": [1, 2, 1, 2, 1], "well": ["no", "yes", "no", "no", "no"]})
    assert drafted.observed["cluster"] == "patient"
    entry = answer(Path("draft.yaml"))
    assert entry["exit"] == 2
    assert "`case`" in entry["errors"][0]["message"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('answer,people\nyes,"1,200"\nno,20', "--decimal"),
        ("answer,n\nyes,12\nno,#DIV/0!\nmaybe,3", "t.csv:3:2: error"),
        ("id,vote,n\n1,yes,40\n2,no,30\n3,yes,10\nTotal,,80\n", "t.csv:5:1: error: this row looks like a total"),
    ],
)
def test_a_table_that_cannot_be_read_as_counts_is_refused(table, cause):
    Path("t.csv").write_text(table)
    assert cause in refused("a.yaml", "--from", "t.csv")


@pytest.mark.parametrize(
    ("table", "question"),
    [
        ("vote,n\nja,40\nnein,30\nGesamt,70", "'Gesamt'"),
        ("area,vote,n\na,yes,4\na,no,3\na,Total,7\nb,no,2\nb,Total,2", "'Total'"),
        ("vote,size\nyes,\nno,s\n,m\n,\n", "`empty_rows: skip`"),
        ("vote,age\nYour vote?,years\nyes,30\nno,41\nyes,30\n", "`skip`"),
    ],
)
def test_doubtful_rows_are_asked_about(table, question):
    assert question in " ".join(draft(table.encode()).questions)


def test_the_header_of_a_survey_tool_is_skipped():
    drafted = draft(b'Q1\nDo you vote?\n"{""ImportId"":""QID9""}"\nYes\nNo\nNo\n')
    assert (drafted.observed["skip"], drafted.outcomes, drafted.questions) == ("2", {"Q1": ["No", "Yes"]}, [])


def with_claim(drafted, claim):
    """The answer for a draft whose questions were deleted unread, and that got a claim."""
    text = re.sub(r"  confirm:\n(    - .*\n)+", "", drafted.text)
    return answer(f"{text}  mine: {claim}\n")


@pytest.mark.parametrize("word", ["ERROR", "timeout", "Parse error", "failed", "NR", "N A", "n / a", "-999", "None"])
def test_a_word_that_may_be_a_failure_or_a_gap_is_asked_about_and_taken_for_a_gap(word):
    drafted = draft({"verdict": ["safe"] * 16 + ["unsafe"] + [word] * 3})
    assert drafted.cases.gaps == {"verdict": {word: 3}} and f"'{word}'" in drafted.questions[0]
    assert with_claim(drafted, "{event: {verdict: unsafe}}")["claims"][1]["upper"] == "1/5"


@pytest.mark.parametrize("labels", [["error", "ok"], ["fail", "partial", "pass"], ["NC", "NE", *"pqrstuvwxyz"]])
def test_plain_answers_are_not_asked_about(labels):
    drafted = draft({"x": labels * 3})
    assert (drafted.outcomes, drafted.questions) == ({"x": labels}, [])


@pytest.mark.parametrize(
    ("extra", "gaps", "asks"), [([97], {}, False), ([999], {"999": 1}, False), ([99] * 5, {"99": 5}, True)]
)
def test_a_high_age_is_no_code(extra, gaps, asks):
    drafted = draft({"age": [*range(18, 61), *range(18, 61), *extra]})
    assert (drafted.cases.gaps["age"], bool(drafted.questions)) == (gaps, asks)


def test_small_negative_numbers_are_codes_only_beside_much_larger_ones():
    drafted = draft({"change": [*range(-9, 11)] * 2, "income": [-1, -2, *range(0, 3800, 100)]})
    assert drafted.cases.gaps == {"change": {}, "income": {"-1": 1, "-2": 1}}


def test_value_labels_on_a_measurement_are_asked_about():
    frame = pd.DataFrame({"hours": [*range(1, 39), 60, 60], "trust": [1, 2, 3, 4, 5] * 8})
    labels = {"hours": {60: "60 or more"}, "trust": {1: "Not at all", 5: "Fully"}}
    pyreadstat.write_sav(frame, "data", variable_value_labels=labels)
    drafted = draft(None)
    assert drafted.cases.gaps == {"hours": {"60 or more": 2}, "trust": {}}
    assert len(drafted.questions) == 1 and "'60 or more'" in drafted.questions[0]


def test_an_order_that_the_draft_made_up_feeds_no_quantile():
    drafted = draft({"income": ["Under 5,000", "5,000 to 9,999", "10,000 or more", "Under 5,000"] * 10, "vote": VOTES})
    assert drafted.observed["unordered"] == ["income"]
    for claim in ("{median: income}", "{quantile: {of: Income, at: 0.9}}"):
        assert "in no order" in with_claim(drafted, claim)["errors"][0]["message"]


def test_a_flag_of_censoring_is_applied_and_asked_about():
    drafted = draft({"months": [3, 5, 20, 20], "event": [1, 0, 1, 0], "visited": ["2024-01-05", "2024-02-05"] * 2})
    assert weights(drafted.cases) == {(3,): 1, ("(5, ?)",): 1, (20,): 1, ("(20, ?)",): 1}
    assert "censored where 'event' is '0'" in drafted.questions[0]


def test_replicate_weights_are_left_out_and_check_asks_again():
    drafted = draft({"vote": VOTES, "PWGTP": [5, 9] * 20} | {f"PWGTP{k}": [k, 9] * 20 for k in range(1, 9)})
    assert (list(drafted.outcomes), drafted.observed["weight"]) == (["vote"], "PWGTP")
    assert list(drafted.cases.questions) == drafted.questions != []


@pytest.mark.parametrize(
    ("name", "outcome"), [("p_fraud", "fraud"), ("score", "paid"), ("share", None), ("p_value", None)]
)
def test_a_probability_beside_a_binary_outcome_is_a_forecast(name, outcome):
    Path("data").write_bytes(as_csv({name: [k / 50 for k in range(40)], "fraud": VOTES, "paid": ["no", "yes"] * 20}))
    assert invoke("init", "draft.yaml", "--from", "data").exit_code == 0
    root = parse_document(Path("draft.yaml").read_bytes()).root
    assert root.get("tasks") == (outcome and {outcome: {"predict": {outcome: "yes"}}})
    if outcome:
        assert (root["updates"], root["tolerance"]) == ({"model": {"forecast": name}}, "0.05")
        assert root["outcomes"][name] == {"range": ["0", "1"]}
        assert "model is unproven" in invoke("check", "draft.yaml").stdout


def test_a_cdisc_file_gives_one_endpoint():
    rows = [
        {"STUDYID": "S", "USUBJID": f"S-{subject}", "ASEQ": week, "TRTP": "AB"[subject % 2], "TRTPN": subject % 2}
        | {"PARAMCD": parameter, "AVISITN": week, "ADT": f"2024-01-{week % 28 + 1:02}", "AVAL": 9, "CHG": subject}
        | {"DTYPE": "LOCF" if week > 8 and subject > 6 else ""}
        for subject in range(10)
        for parameter, week in [("PAIN", 8), ("PAIN", 24), ("PAIN", 99), ("SLEEP", 30)]
    ]
    drafted = draft(pd.DataFrame(rows).to_dict("list"))
    assert drafted.outcomes == {"CHG": NUMBER, "TRTP": ["A", "B"]}
    assert drafted.observed["columns"]["CHG"]["at"] == {"DTYPE": "", "PARAMCD": "PAIN", "AVISITN": "24"}
    assert (drafted.cases.size.sum(), drafted.cases.gaps["CHG"], drafted.cases.questions) == (10, {"no row": 3}, ())
    assert "median: CHG\n    by: TRTP" in drafted.text


def test_a_cdisc_time_to_event_is_censored():
    drafted = draft({"USUBJID": list("abc"), "PARAMCD": ["OS"] * 3, "AVAL": [10, 20, 30], "CNSR": [0, 1, 2]})
    assert weights(drafted.cases) == {(10,): 1, ("(20, ?)",): 1, ("(30, ?)",): 1}


def test_a_cdisc_list_of_subjects_loses_its_bookkeeping():
    columns = {"USUBJID": range(40), "ARM": ["A", "B"] * 20, "ARMN": [1, 2] * 20, "TRTSDT": range(500, 580, 2)}
    drafted = draft(columns | {"EOSSTT": ["COMPLETED"] * 30 + ["DISCONTINUED"] * 10, "SMOKER": VOTES})
    assert list(drafted.outcomes) == ["EOSSTT", "ARM", "SMOKER"] and "event: {EOSSTT: COMPLETED}" in drafted.text


def test_commas_part_items_or_are_punctuation():
    assert list(draft({"by": ["Bus,Bike", "Bus", "Car"] * 2}).outcomes) == ["by Bike", "by Bus", "by Car"]
    assert list(draft({"by": ["Yes, often", "Yes", "No"] * 2}).outcomes) == ["by"]


def test_tick_all_cells():
    drafted = draft({"pets": ["Cat", "Cat; Dog", "Dog", ""] * 2, "size": ["s", "m"] * 4})
    assert list(drafted.outcomes) == ["pets Cat", "pets Dog", "size"]
    assert claim() == ("pets Cat is yes", "1/2", "3/4")


def test_intervals():
    drafted = draft({"month_from": [0, 1, 2, 4], "month_to": [1, 3, "inf", 4]})
    assert weights(drafted.cases) == {("[0, 1]",): 1, ("[1, 3]",): 1, ("[2, ?)",): 1, (4,): 1}
    assert list(draft({"left": [1, 2, 2], "right": [2, 1, 2]}).outcomes) == ["left", "right"]


def test_a_wide_file_is_declared_whole_and_the_claim_has_most_gaps():
    drafted = draft({f"q{k}": ["a", "b"] * 20 for k in range(30)} | {"vote": VOTES})
    assert len(drafted.outcomes) == 31
    assert "event: {vote: yes}" in drafted.text


def test_every_form_of_a_file_gives_one_draft():
    frame = pd.DataFrame({"vote": [vote.replace("no", "né") or None for vote in VOTES], "size": [0.5, 2] * 20})
    expected = draft(frame.to_csv(index=False).encode())
    for write, *options in [
        (frame.to_parquet,),
        (lambda file: frame.to_csv(file, sep=";", decimal=",", encoding="cp1252"), "--encoding", "cp1252"),
        (lambda file: frame.to_json(file, orient="records", lines=True),),
        (lambda file: frame.to_excel(file, engine="openpyxl", sheet_name="Poll"), "--sheet", "poll"),
        (lambda file: pyreadstat.write_dta(frame, file),),
    ]:
        write(Path("data"))
        drafted = draft(None, *options)
        assert (drafted.outcomes, weights(drafted.cases)) == (expected.outcomes, weights(expected.cases))


def test_value_labels_become_labels():
    labels = {"vote": {1: "For", 2: "Against", 3: "Don't know", 4: "Absent"}}
    frame = pd.DataFrame({"vote": [1, 2, 2, 3, 4]})
    pyreadstat.write_sav(frame, "data", variable_value_labels=labels, missing_ranges={"vote": [4]})
    drafted = draft(None)
    assert drafted.outcomes == {"vote": ["For", "Against"]}
    assert drafted.cases.gaps == {"vote": {"Absent": 1, "Don't know": 1}}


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
def test_any_columns_give_a_draft_that_reads_every_row(columns):
    drafted = draft([*((name, cells * 10) for name, cells in columns), ("vote", VOTES), ("id", range(40))])
    assert drafted.cases.size.sum() == 40


def test_a_one_sided_cell_is_an_interval_and_no_gap():
    drafted = draft({"latency": [*range(100, 400, 10), ">5000", "<= 5"]})
    assert drafted.observed["columns"] == {"latency": {"codes": {">5000": "(5000, inf)", "<= 5": "(-inf, 5]"}}}
    assert drafted.cases.gaps == {"latency": {}}


def test_a_closing_average_raises_a_question():
    (question,) = draft({"batch": ["a", "b", "Average"], "score": [1, 3, 2]}).questions
    assert "'Average'" in question


def test_a_pooled_site_is_a_label():
    assert draft({"POOLINV": [3, 5, 28, 999] * 10, "vote": VOTES}).outcomes["POOLINV"] == ["3", "5", "28", "999"]

"""Data files, from bytes to cases. All data here are invented."""

import csv
import gzip
import io
import math
import random
import tempfile
from collections import Counter
from fractions import Fraction

import duckdb
import pytest

from safeprob_cli.errors import InputError
from safeprob_cli.model.data import Bin, FileSource, PipedSource
from tests.support.tables import cases_of, labelled, numeric, weights

VOTE = labelled("vote", ["sí", "no"])
SCORE = labelled("score", ["1", "2"])
AGE = labelled(
    "age", ["low", "high"], bins=(Bin(0, Fraction(0), Fraction(1, 10)), Bin(1, Fraction(1, 10), Fraction(50)))
)
CLEAN = "vote,score,n\nsí,1,3\nno,2,4\n,1,5\nsí,1,1\n"
ANSWER = {(1, 1): 4, (2, 2): 4, (3, 1): 5}


@pytest.fixture
def read(tmp_path):
    def read(content=None, readings=(VOTE, SCORE), pattern="data.csv", **options):
        if content is not None:
            (tmp_path / pattern).write_bytes(content.encode() if isinstance(content, str) else content)
        return cases_of(FileSource(tmp_path, pattern), readings, **options)

    return read


@pytest.fixture
def faults(read):
    def faults(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        return caught.value.faults

    return faults


def parquet(file, query):
    with duckdb.connect() as connection:
        connection.sql(query).write_parquet(str(file))


SAVED = {
    "clean": (CLEAN, 0),
    "semicolons": (CLEAN.replace(",", ";"), 0),
    "tabs": (CLEAN.replace(",", "\t"), 0),
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n"), 0),
    "carriage returns": (CLEAN.replace("\n", "\r"), 0),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 2), 0),
    "no last line end": (CLEAN.strip(), 0),
    "case and spaces": (CLEAN.upper().replace(",", " , "), 0),
    "padded quotes": (CLEAN.replace("no,2", '  "no" ,  "2" '), 0),
    "decimals": (CLEAN.replace("1", "1.0"), 0),
    "title": ('"Poll" of 2024; draft, 2\n\n' + CLEAN, 2),
    "padded title": ("Poll,,\n,,\n" + CLEAN, 2),
    "title with another line end": ("Poll\n" + CLEAN.replace("\n", "\r\n"), 1),
    "declared separator": ("sep=:\n" + CLEAN.replace(",", ":"), 1),
    "blank lines": (CLEAN.replace("\n", "\n\n") + "  \n", 6),
    "blank lines at the end": (CLEAN + "\n\n", 2),
    "empty cells": (CLEAN + ",,\n , ,\n", 2),
    "separator after the header": (CLEAN.replace("n\n", "n,\n"), 0),
    "separator after rows": (CLEAN.replace("4\n", "4,\n"), 0),
    "line break in a cell": (CLEAN.replace("\n", ',"a\n\nb"\n'), 0),
    "a line of tabs": (CLEAN + "\t\t\n", 1),
    "bom and quoted header": ('\ufeff"vote"' + CLEAN[4:], 0),
    "a stray quote in the header": (CLEAN.replace("\n", ',5" disk\n'), 0),
    "a nameless last column": (CLEAN.replace("\n", ",x\n").replace("n,x", "n,"), 0),
    "notes below": (CLEAN + ",,\nSource: a poll,,\nall ages,,\n", 3),
    "a bare note below": (CLEAN + "Note: invented", 1),
    "a header like Parquet's start": ("PAR1," + CLEAN.replace("\n", "\nx,").removesuffix("x,"), 0),
    "nan": (CLEAN.replace("\n,1", "\nNaN,1"), 0),
    "gzip": (gzip.compress(CLEAN.encode()), 0),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(read, form):
    content, skipped = SAVED[form]
    cases = read(content, weight="n")
    assert weights(cases) == ANSWER
    assert cases.design.whole_weights
    assert cases.accounting[:4] == (("data.csv",), 4 + skipped, 0, skipped)


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("latin-1", 2), ("utf-16", 1), ("utf-16-le", 2)])
def test_other_encodings_need_the_key(read, faults, encoding, line):
    assert weights(read(CLEAN.encode(encoding), weight="n", encoding=encoding)) == ANSWER
    (fault,) = faults(weight="n")
    assert "`encoding`" in fault.hint
    assert 1 <= fault.line <= line


@pytest.mark.parametrize("encoding", ["klingon", "base64", "", "undefined"])
def test_unknown_encoding(faults, encoding):
    assert faults(CLEAN, encoding=encoding)[0].path == ("observed", "encoding")


def test_a_late_undecodable_byte_has_its_line(faults):
    assert faults(b"vote,score\n" + b"no,1\n" * 5000 + b"s\xed,1\n")[0].line == 5002


def test_a_row_of_empty_cells_amid_answers_is_a_case(read, faults):
    assert weights(read("vote,score\n,\nno,1\n\n")) == {(2, 1): 1, (3, 3): 1}
    (fault,) = faults("id,vote,score,n\n1,no,1,2\n2,,,\n", weight="n")
    assert (fault.line, fault.column, fault.message) == (3, 4, "the weight is empty")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_empty_line_in_one_column_is_a_case(read, faults, encoding):
    assert weights(read('vote\nno\n\nno\n""\n', [VOTE], encoding=encoding)) == {(2,): 2, (3,): 2}
    (fault,) = faults("vote\nno\n\n", [VOTE], encoding=encoding)
    assert fault.line == 3
    assert "empty_rows" in fault.hint


def test_a_case_is_not_taken_for_a_note(read, faults):
    assert "empty_rows" in faults("vote,score\nno,1\n,\n,\nSource: a poll,\n")[0].hint
    assert weights(read("prompt,vote\nSay it in one word,no\nNote: be brief,\n", [VOTE])) == {(2,): 1, (3,): 1}
    assert weights(read('vote,text\nno,a\nno,"b\n\nNote: c"\n', [VOTE])) == {(2,): 2}


def test_amounts_as_people_write_them(read, faults):
    amounts = {(Fraction("1200.5"),): 1, (980,): 1, (Fraction("-12.5"),): 1}
    assert weights(read('id,x\na,"$1,200.50"\nb,$980\nc,(12.5)\n', [numeric("x")])) == amounts
    assert weights(read("id;x\na;1 200,5\nb;980 €\nc;(12,5)\n", [numeric("x")])) == amounts
    assert "both $ and €" in faults("id,x\na,$1\nb,€1\n", [numeric("x")])[0].message
    for cell in ("€1.200", '"(1,200)"', '"$1,200"'):
        assert "decimals or thousands" in faults(f"id,x\na,{cell}\n", [numeric("x")])[0].message


def test_a_row_of_data_never_passes_for_the_header(read, faults):
    smoker = labelled("smoker", ["smoker", "other"])
    assert "no column" in faults("id,status\n1,other\n2,smoker\n3,other\n", [smoker])[0].message
    assert weights(read("Poll,\n,smoker\n1,other\n2,smoker\n", [smoker])) == {(1,): 1, (2,): 1}


@pytest.mark.parametrize(
    ("row", "column", "cause"),
    [
        ("secret,no,1", None, "fewer cells"),
        ("secret,no,1,1,1", None, "more cells"),
        ('secret,"no,1,1', None, "quoted cell"),
        ("secret,maybe,1,1", 2, "'maybe' is not a label"),
        ("secret,no,51.5,1", 3, "'51.5' is in no bin"),
        ("secret,no,1_0,1", 3, "not a number"),
        ("secret,no,1,-2", 4, "negative"),
        ("secret,no,1,", 4, "empty"),
        ('secret,no,1,"1,234"', 4, "thousands"),
    ],
)
@pytest.mark.parametrize("above", ["a,no,1,1\n" * 3, '\n"a\nb",no,1,1\n'])
def test_faults_have_their_true_line_and_quote_one_cell(faults, above, row, column, cause):
    (fault,) = faults(f"Poll\nid,vote,age,n\n{above}{row}\nz,no,1,1\n", [VOTE, AGE], weight="n")
    assert (fault.line, fault.column) == (6, column)
    assert fault.file.endswith("data.csv")
    assert cause in f"{fault.message} {fault.hint}"
    assert "secret" not in f"{fault.message} {fault.hint}"


def test_distinct_faults_come_in_file_order_from_a_file_read_in_parallel(faults):
    good = f"no,1,{'x' * 60}\n" * 100_000
    found = faults(f"vote,score,note\n{good}b,1,\n{good}b,2,\n{good}no,a,\n")
    assert [(fault.line, fault.column) for fault in found] == [(100_002, 1), (300_004, 2)]


def test_a_mistyped_word_beside_otherwise_is_refused(read, faults):
    def status(*codes, labels=("error", "fine")):
        return [labelled("status", labels, codes=dict.fromkeys(codes, frozenset({0})), otherwise=frozenset({1}))]

    (fault,) = faults("status\nok\nTIMEOUT\nE202\n", status("TIMEOT"))
    assert fault.message == "no cell is 'TIMEOT', but 'TIMEOUT' went to `otherwise`"
    assert "'timout'" in faults(None, status(labels=("timout", "fine")))[0].message
    assert weights(read(None, status("timeout", "E502", "CRASH"))) == {(1,): 1, (2,): 2}
    assert weights(read("status\nsafe\n", status("unsafe"))) == {(2,): 1}


def test_missing_and_duplicated_columns(faults):
    found = faults("votes,hidden\nno,1\n", weight="n")
    assert [fault.path[1:] for fault in found] == [("columns", "vote"), ("columns", "score"), ("weight",)]
    assert [fault.hint for fault in found] == ["did you mean 'votes'?", None, None]
    (fault,) = faults("vote,score,vote\nno,1,no\n")
    assert (fault.line, fault.column) == (1, 3)


def test_filters(read, faults):
    cases = read(
        "vote,wave,site\nno,2.0,A\nbad,1,a\nsí,3,a \nbad,3,b\n",
        [VOTE],
        where={"wave": ("2", "3"), "Site": ("a",)},
    )
    assert weights(cases) == {(1,): 1, (2,): 1}
    assert cases.accounting[1:4] == (4, 2, 0)
    assert faults(None, [VOTE], where={"wave": ("2", "9")})[0].path == ("observed", "where", "wave")
    assert "leaves no rows" in faults(None, [VOTE], where={"wave": ("2",), "site": ("b",)})[0].message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("vote,score,n\n", "no rows"),
        ("vote,score,n\nno,1,0\n", "weight 0"),
        ("vote;score;n\nno;1;1.439\nno;2;78\n", "could mark thousands"),
        ("vote,score,n\n" + "x" * 4_000_001, "at most"),
        (b"PK\x03\x04", "damaged"),
        (b"PAR1\x15 cut", "damaged"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
    ],
    ids=range(8),
)
def test_files_that_cannot_be_used(faults, content, cause):
    assert cause in faults(content, weight="n")[0].message


def test_a_dot_marks_decimals_where_another_cell_shows_it(read):
    assert weights(read("vote;score;n\nno;1;1.439\nno;1;0.561\n", weight="n")) == {(2, 1): 2}


@pytest.mark.parametrize("pattern", ["nothing.csv", "*.csv", ".", "a\0", "x" * 5000], ids=range(5))
def test_paths_that_name_no_file(faults, pattern):
    assert faults(pattern=pattern)[0].path == ("observed", "file")


def test_a_url_is_refused(faults, tmp_path):
    (tmp_path / "data.csv").write_text(CLEAN, "utf-8")
    assert "only local" in faults(pattern=(tmp_path / "data.csv").as_uri())[0].message


def test_a_glob_in_an_awkward_folder_leaves_nothing_behind(tmp_path, monkeypatch):
    folder, scratch = tmp_path / "it's [1] c0=x", tmp_path / "scratch"
    folder.mkdir()
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    column = "x'); DROP TABLE tally; --"
    (folder / "a[1].csv").write_text(f"vote,{column}\nno,1\n\nno,1\n")
    (folder / "a1.csv").write_text(f"{column}\tvote\n2\tno\n")
    readings = VOTE, SCORE._replace(column=column)
    cases = cases_of(FileSource(folder, "a*.csv"), readings)
    assert weights(cases) == {(2, 1): 2, (2, 2): 1}
    assert cases.accounting[:4] == (("a1.csv", "a[1].csv"), 4, 0, 1)
    assert weights(cases_of(FileSource(folder, "a[1].csv"), readings)) == {(2, 1): 2}
    assert not list(scratch.iterdir())


def test_parquet_types(read, faults, tmp_path):
    parquet(
        tmp_path / "data.csv",
        """FROM (VALUES
            ({'a': 1}, true, 1.0::DOUBLE, 0.1::FLOAT, TIMESTAMP '2024-01-05', DATE '2024-01-05', 0.1::DOUBLE),
            ({'a': 2}, NULL, 'nan'::DOUBLE, 0.09::FLOAT, NULL, DATE '2024-01-05', 1e-7::DOUBLE)
        ) AS t(nested, ill, Score, age, seen, day, n)""",
    )
    readings = [
        labelled("ill", ["False", "True"]),
        SCORE,
        AGE,
        labelled("seen", ["2024-01-05", "never"]),
    ]
    cases = read(None, readings, weight="n", where={"day": ("2024-01-05",)})
    assert weights(cases) == {(2, 1, 2, 1): Fraction(1, 10), (3, 3, 1, 3): Fraction(1, 10**7)}
    assert not cases.design.whole_weights
    (fault,) = faults(None, [SCORE], complete=True)
    assert fault.message.startswith("row 2: an empty cell leaves 'score' open")


def test_weights_are_summed_exactly(read):
    texts = [
        "0.1",
        "2.5E-3",
        ".5",
        "7.",
        "1e+30",
        " 12 ",
        "1.5 ",
        "1.25e1\t",
        "1/3",
        "25%",
        "9" * 26,
        "9" * 60,
        "0." + "3" * 35,
    ] * 3
    cases = read("n,vote\n" + "".join(f"{text},no\n" for text in texts), [VOTE], weight="n")
    assert weights(cases) == {(2,): sum(Fraction(text.replace("25%", "1/4")) for text in texts)}


@pytest.mark.parametrize(
    ("texts", "counts"),
    [("0.5 0.5", False), ("1/2 1/2", False), ("15e-1 5e-1", False), ("2.00 1.5e1 10e-1 0.0 4/2", True)],
)
def test_counts_are_whole_row_by_row(read, texts, counts):
    content = "vote,n\n" + "".join(f"no,{text}\n" for text in texts.split())
    assert read(content, [VOTE], weight="n").design.whole_weights is counts


@pytest.mark.parametrize("seed", range(4))
def test_measurements_agree_with_exact_arithmetic_row_by_row(read, seed):
    noise = random.Random(seed)

    def near(value):
        offset = noise.choice([0, 0, 1, 10**8, noise.randrange(10**24)]) * noise.choice([-1, 1])
        return f"{int(value * 10**25) + offset}e-25"

    edges = [Fraction(edge, noise.choice([1, 3, 10])) for edge in noise.sample(range(-50, 50), 5)]
    edges = sorted(set(edges))
    bins = tuple(Bin(at, *pair) for at, pair in enumerate(zip([-math.inf, *edges], [*edges, math.inf], strict=True)))
    readings = [
        labelled("x", "abcdef"[: len(bins)], bins=bins),
        numeric("t"),
    ]
    rows = [
        (
            near(noise.choice(edges)),
            noise.choice([near(3), f"{noise.gauss(0, 99):.6f}", repr(noise.gauss(0, 1) ** 7), "12", "1.5E3"]),
            repr(noise.random() ** 9),
        )
        for _ in range(500)
    ]
    expected = Counter()
    for x, t, weight in (map(Fraction, row) for row in rows):
        expected[1 << sum(edge <= x for edge in edges), t] += weight
    cases = read("x,t,n\n" + "".join(",".join(row) + "\n" for row in rows), readings, weight="n")
    assert weights(cases) == expected


def test_a_numeric_missing_value_inside_a_bin(read):
    assert weights(read("age\n8.9\n9.0\n9.1\n", [AGE], missing=("9",))) == {(2,): 2, (3,): 1}


def test_fuzzed_files_are_refused_or_read_as_pythons_csv_module_reads_them(read):
    noise = random.Random(2)
    pieces = [",", ",", "\n", "\n", "\r\n", "\r", '"', '""', " ", "no", "1", "no,1,\n", '"no"', '"\n\n"']
    accepted = 0
    for _ in range(40):
        content = "vote,score,note\n" + "no,1,x\n" * 3
        at = noise.randrange(16, len(content) + 1)
        content = content[:at] + "".join(noise.choices(pieces, k=noise.randrange(1, 3))) + content[at:]
        try:
            cases = read(content, empty_rows="cases")
        except InputError as error:
            assert all(fault.line for fault in error.faults), content
            continue
        _, *rows = csv.reader(io.StringIO(content, newline=None), skipinitialspace=True)
        masks = {"no": 2, "1": 1, "": 3}
        assert weights(cases) == Counter((masks[r[0].strip()], masks[r[1].strip()]) for r in rows if r[1:]), content
        accepted += 1
    assert accepted > 5


def test_standard_input_is_read_like_a_file():
    cases = cases_of(PipedSource(gzip.compress(CLEAN.encode())), [VOTE, SCORE], count="n")
    assert (weights(cases), cases.size.sum(), cases.design) == (ANSWER, 13, None)
    with pytest.raises(InputError, match="standard input is empty"):
        cases_of(PipedSource(b"\n"), [VOTE])

"""Numbers, sampling designs and long tables, against a reading row by row. All data here are invented."""

import csv
import os
import random
import signal
import threading
from collections import Counter
from fractions import Fraction

import pyarrow as pa
import pytest

from safeprob_cli.data.counting import NO_NUMBER, TableCount
from safeprob_cli.data.database import open_database
from safeprob_cli.data.formats.frames import open_frame
from safeprob_cli.data.keys import Key
from safeprob_cli.errors import InputError
from safeprob_cli.model.data import EndColumns, FrameSource, PipedSource, TickBox
from tests.support.tables import cases_of, labelled, numeric, values, weights

VOTE = labelled("vote", ["yes", "no"])
DOSE = numeric("dose", Fraction(0), Fraction(10))


def read(text, readings, **options):
    return cases_of(PipedSource(text.encode()), readings, **options)


def time_read_as(closed, high=Fraction(10)):
    return numeric("time", Fraction(0), high, ends=EndColumns("a", "b", closed))


def test_numbers_intervals_codes_and_gaps():
    dose = DOSE._replace(number_codes={"<1": "0..1", "8": "8..10"})
    cases = read("dose\n0.25\n1/3\n3..6\n<1\n8.0\nNA\n995\n995\n1e1\n", [dose], missing=("990..999",))
    expected = [Fraction(1, 4), Fraction(1, 3), "[3, 6]", "[0, 1]", "[8, 10]", "(?, ?)", "(?, ?)", "(?, ?)", 10]
    assert weights(cases) == Counter((value,) for value in expected)
    assert cases.gaps == {"dose": {"995": 2, "NA": 1}}


def test_a_round_bracket_excludes_its_end():
    dose = DOSE._replace(number_codes={"low": "[0, 5)"})
    cases = read('dose\nlow\n"(5,10]"\n"(1; 2)"\n"[3, 3]"\n990\n', [dose], missing=("[990, 999)",))
    assert weights(cases) == Counter((value,) for value in ["[0, 5)", "(5, 10]", "(1, 2)", 3, "(?, ?)"])
    with pytest.raises(InputError, match="outside the range"):
        read("dose\n999\n", [dose], missing=("[990, 999)",))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ('"[3, 3)"', "holds no number"),
        ("10.000000000000001", "outside the range"),
        ("10.00000000000000000000001", "outside the range"),
        ("-1e-30", "outside the range"),
        ("3..11", "outside the range"),
        ("3..inf", "outside the range"),
        ("6..3", "backwards"),
        ("inf", "not a number"),
        ("high", "not a number"),
    ],
)
def test_a_bad_number_has_its_line(cell, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read("dose\n" + "1\n" * 9 + f"{cell}\n2\n", [DOSE])
    assert caught.value.faults[0].line == 11


def test_ends_of_intervals():
    rows = "a,b\n1,2.5\n3,3.0\n4,inf\n,2\nNA,\n"
    expected = {"(1, 5/2]", 3, "(4, ?)", "(?, 2]", "(?, ?)"}
    cases = read(rows, [time_read_as("right", float("inf"))])
    assert (set(values(cases.columns["time"])), cases.gaps) == (expected, {"time": {"NA": 1}})
    assert values(read("a,b\n1,2\n", [time_read_as("left")]).columns["time"]) == ["[1, 2)"]


@pytest.mark.parametrize(
    ("row", "column", "cause"),
    [("3,2", 1, "ends before"), ("1,11", 2, "outside"), ("1,inf", 2, "outside"), ("10,", 1, "holds no number")],
)
def test_bad_ends(row, column, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(f"a,b\n1,2\n{row}\n", [time_read_as("right")])
    assert (caught.value.faults[0].line, caught.value.faults[0].column) == (3, column)


def test_words_that_first_occur_late_and_many_labels():
    places = labelled("place", [f"p{number}" for number in range(300)])
    rows = "yes,p0\n" * 25_000 + "".join(f"no,p{number}\n" for number in range(300))
    cases = read("vote,place\n" + rows, [VOTE, places])
    assert weights(cases) == {(1, 1): 25_000} | {(2, 1 << number): 1 for number in range(300)}
    assert cases.columns["vote"].choice.itemsize == 1


@pytest.mark.parametrize("seed", range(6))
def test_designs_agree_with_a_reading_row_by_row(seed):
    noise = random.Random(seed)
    clustered = seed % 2 == 0
    rows = [
        (stratum, cluster, noise.choice("ab"), noise.choice(["yes", "no"]), noise.choice("0112"), weight)
        for stratum in "123"
        for cluster in "xyz"
        for weight in noise.choices(["0", "1.5", "1/3", "2", "0.25"], k=40 if seed < 4 else 5)
    ]
    text = "s,c,site,vote,n,w\n" + "".join(",".join(row) + "\n" for row in rows)
    readings = [VOTE, labelled("s", "123"), labelled("c", "xyz")]
    cluster = "c" if clustered else None
    cases = read(text, readings, count="n", weight="w", strata="s", cluster=cluster, where={"site": ("a",)})

    total, size, squares, found_size, found_squares = (Counter() for _ in range(5))
    for stratum, cluster, site, vote, count, weight in rows:
        if site == "a" and int(count) * Fraction(weight):
            row = 1 << (vote == "no"), 1 << "123".index(stratum), 1 << "xyz".index(cluster)
            total[row] += int(count) * Fraction(weight)
            size[row] += int(count)
            squares[row] += float(int(count) * Fraction(weight) ** 2)
    found = list(zip(*map(values, cases.columns.values()), strict=True))
    for row, own_size, own_squares in zip(found, cases.size, cases.design.squared_weight, strict=True):
        found_size[row] += own_size
        found_squares[row] += own_squares
    assert (weights(cases), found_size, found_squares) == (total, size, pytest.approx(squares))
    assert cases.design.stratum.tolist() == [row[1].bit_length() - 1 for row in found]
    if clustered:
        assert cases.design.units.tolist() == [3, 3, 3]
        assert cases.design.cluster.tolist() == [3 * (s.bit_length() - 1) + c.bit_length() - 1 for _, s, c in found]
    else:
        assert cases.design.units.tolist() == [sum(int(row[4]) for row in rows if row[0] == s) for s in "123"]


def test_a_cluster_that_where_leaves_out_was_drawn_too():
    text = "s,c,site,vote\n1,1,a,yes\n1,2,b,no\n1,,b,no\n2,1,b,no\n"
    assert read(text, [VOTE], strata="s", cluster="c", where={"site": ("a",)}).design.units.tolist() == [2]
    assert read(text, [VOTE], strata="s").design.units.tolist() == [3, 1]


@pytest.mark.parametrize("seed", range(3))
def test_a_long_table_is_read_like_its_wide_form(seed):
    noise = random.Random(seed)
    wide, long = [], []
    for case in range(30):
        vote, weight, ward = noise.choice(["yes", "no", ""]), noise.choice(["1", "2.5"]), str(case % 4)
        doses = [str(noise.randrange(20) / 2), noise.choice(["", "3", "4.5"])]
        wide.append(f"{vote},{weight},{ward},{doses[0]},{doses[1]}")
        long.append(f"{case},1,{vote},{weight},{ward},{doses[0]}")
        if doses[1]:
            long.append(f"{case}.0,2,{noise.choice([vote, ''])},{float(weight)},{ward},{doses[1]}")
    noise.shuffle(long)
    visits = [numeric(name, column="dose", at={"visit": (visit,)}) for name, visit in (("first", "1"), ("last", "2"))]
    design = {"weight": "w", "cluster": "ward"}
    found = read("id,visit,vote,w,ward,dose\n" + "\n".join(long), [VOTE, *visits], case="id", **design)
    expected = read("vote,w,ward,first,last\n" + "\n".join(wide), [VOTE, numeric("first"), numeric("last")], **design)
    assert weights(found) == weights(expected)
    assert found.design.squared_weight.sum() == pytest.approx(expected.design.squared_weight.sum())
    assert found.gaps["last"] == {"no row": expected.gaps["last"][""]}


def test_a_sum_below_a_numeric_column_is_no_case():
    with pytest.raises(InputError, match="looks like a total"):
        read("vote,dose\nyes,1.5\nno,2\nno,4\n,7.5\n", [VOTE, DOSE])


def test_a_very_long_cell_is_read_without_changing_the_csv_module():
    limit = csv.field_size_limit()
    assert weights(read(f'vote,note\nyes,"{"x" * 900_000}"\nno,\n', [VOTE])) == {(1,): 1, (2,): 1}
    assert csv.field_size_limit() == limit


@pytest.mark.skipif(os.name != "posix", reason="a process cannot send itself Ctrl-C")
def test_ctrl_c_stops_a_query_that_would_never_end():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), open_database() as db:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            db.rows("SELECT sum(hash(i)) FROM range(1000000000000000) AS t(i)")
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_query_takes_for_a_number_only_what_python_does():
    noise = random.Random(4)
    pieces = [*"0123456789" * 2, *"..eE+-_x \t\x0b,", "inf", "nan", "e-1", "0" * 20, "\N{MINUS SIGN}"]
    texts = sorted({"".join(noise.choices(pieces, k=noise.randrange(1, 6))) for _ in range(20_000)})
    with open_database() as db:
        table = open_frame(db, pa.table({"x": texts}))
        for decimal in (None, "comma"):
            keys = {Key("x", "number"): 0, Key("x", "measurement", (), (5,)): 0, Key("x"): 0}
            numbers, binned, cells = TableCount(table, keys, decimal, drop_empty=False).columns.values()
            for row, code in enumerate(cells.code):
                value = cells.words[code].number
                if numbers.places[row] != NO_NUMBER:
                    assert int(numbers.digits[row]) / Fraction(10) ** int(numbers.places[row]) == value
                stand_in = binned.words[binned.code[row]].number
                if value is not None or "e" not in cells.words[code].text.lower():
                    assert (stand_in is None) == (value is None), cells.words[code]
                if value is not None:
                    assert (stand_in < 5, stand_in > 5) == (value < 5, value > 5)


@pytest.mark.parametrize("unused", [0, 12])
def test_many_clusters_and_a_late_label_in_rows_that_do_not_recur(unused):
    rows = 24_000
    columns = {"id": range(rows), "vote": ["yes"] * (rows - 1) + ["no"]} | {
        f"x{k}": ["a"] * rows for k in range(unused)
    }
    readings = [VOTE, *(labelled(f"x{k}", "a") for k in range(unused))]
    cases = cases_of(FrameSource(pa.table(columns)), readings, cluster="id")
    assert (cases.design.units.tolist(), Counter(values(cases.columns["vote"]))) == ([rows], {1: rows - 1, 2: 1})


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("score,vote\n2.5,yes\n,\n7,no\n4,no\n", 4),
        ("comment,vote\nfine,yes\n,\nbad,no\n", 3),
        ("ResponseId,vote\nR_a,yes\n,\nR_b,no\n", 2),
        ("pupil,vote\n1,yes\n2,\n,\n3,no\n", 3),
        ("arm,vote\na,yes\na,\nb,no\n,\n,\n", None),
        ("score,vote\n2.5,yes\n7,no\n,\n", None),
    ],
)
def test_a_column_with_the_same_gaps_does_not_show_that_empty_rows_are_nobody(text, cases):
    if cases is None:
        with pytest.raises(InputError, match="empty row at the end"):
            read(text, [VOTE])
    else:
        assert read(text, [VOTE]).size.sum() == cases


def test_empty_rows_of_a_frame_without_identifiers_are_cases():
    frame = pa.table({"vote": ["yes", "no", None], "copy": ["yes", None, None]})
    assert cases_of(FrameSource(frame), [VOTE]).size.sum() == 3


def test_a_date_matches_every_time_of_that_day():
    text = "seen,vote\n2024-01-05,yes\n2024-01-05 10:00:00,no\n2024-01-06,no\n"
    assert weights(read(text, [VOTE], where={"seen": ("2024-01-05",)})) == {(1,): 1, (2,): 1}


@pytest.mark.parametrize("keys", [{"otherwise": frozenset({1})}, {"tick_box": TickBox("yes", 0, 1)}])
def test_a_word_for_a_gap_is_not_taken_for_any_other_answer(keys):
    with pytest.raises(InputError, match="'N/A' may be a gap"):
        read("vote\nyes\nN/A\n", [VOTE._replace(**keys)])
    assert read("vote\nyes\nN/A\n", [VOTE._replace(**keys)], missing=("n/a",)).gaps == {"vote": {"N/A": 1}}

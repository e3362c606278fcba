"""The syntax of single cells."""

import math
import random
from fractions import Fraction

import pytest

from safeprob_cli.data.cells import Cell, CellError, GapMarks, group_key
from safeprob_cli.data.label_cells import GAP, IntervalDecoder, LabelDecoder
from safeprob_cli.data.sampling import read_weight
from safeprob_cli.model.data import Bin, EndColumns
from tests.support.tables import labelled

GRADES = labelled("grade", ["1", "2", "3", "4", "top", "a|b"], codes={"low": frozenset({0, 1}), "7": frozenset({4})})
AGES = labelled(
    "age",
    ["1", "2", "unborn"],
    codes={"-1": frozenset({2})},
    bins=(Bin(1, Fraction(16), Fraction(99)), Bin(0, Fraction(0), Fraction(16))),
)


def months(closed, labels=("later", "3", "1", "2")):
    return labelled("month", labels, ends=EndColumns("a", "b", closed))


def read(reading, *texts, missing=("DK", "88", "990..999")):
    labels = reading.variable.labels
    decoder = (IntervalDecoder if reading.ends else LabelDecoder)(reading, labels, GapMarks(missing))
    mask = decoder(*(Cell(text.strip()) for text in texts))
    return "gap" if mask == GAP else " ".join(name for index, name in enumerate(labels.names) if mask >> index & 1)


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        (" TOP ", "top"),
        ("1.0", "1"),
        ("2", "2"),
        ("2.0", "2"),
        ("4", "4"),
        ("a|b", "a|b"),
        ("Low", "1 2"),
        ("7.0", "top"),
        ("3 | top", "3 top"),
        ("2..4", "2 3 4"),
        ("3.0..top", "3 4 top"),
        ("low|3..4", "1 2 3 4"),
        *((cell, "gap") for cell in ("", "  ", "NA", "na", "dk", "88.0", "995")),
    ],
)
def test_labels_codes_sets_ranges_and_missing_values(cell, labels):
    assert read(GRADES, cell) == labels


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("5", "not a label"),
        ("1|", "not a label"),
        ("1|NA", "not a label"),
        ("4/2", "not a label"),
        ("1...3", "not a label"),
        ("3..1", "backwards"),
        ("1,234", "comma"),
    ],
)
def test_anything_else_is_an_error(cell, cause):
    with pytest.raises(CellError, match=cause):
        read(GRADES, cell)


def test_an_exact_label_wins_and_a_tie_is_refused():
    reading = labelled("x", ["01", "1", "a", "A", "NA"])
    assert [read(reading, cell) for cell in ("01", "1", " A ", "NA")] == ["01", "1", "A", "NA"]
    with pytest.raises(CellError, match="could be '01' or '1'"):
        read(reading, "1.0")


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("0", "1"),
        ("2", "1"),
        ("15.99999999999999999999", "1"),
        ("16", "2"),
        ("99.0", "2"),
        ("88", "gap"),
        ("-1.0", "unborn"),
        ("unborn", "unborn"),
    ],
)
def test_a_number_goes_by_its_bin_even_if_a_bin_has_that_name(cell, labels):
    assert read(AGES, cell) == labels


def test_the_top_bin_may_be_one_number():
    capped = AGES._replace(bins=(Bin(0, -math.inf, Fraction(90)), Bin(1, Fraction(90), Fraction(90))))
    assert [read(capped, cell) for cell in ("89.9", "90")] == ["1", "2"]


@pytest.mark.parametrize("cell", ["99.00000000000000000001", "-1e-400"])
def test_a_number_just_outside_the_bins(cell):
    with pytest.raises(CellError, match="in no bin"):
        read(AGES, cell)


@pytest.mark.parametrize(
    ("closed", "left", "right", "labels"),
    [
        ("right", "1", "3", "3 2"),
        ("left", "1", "3", "1 2"),
        ("both", "2", "2.0", "2"),
        ("right", "2", "Inf", "later 3"),
        ("right", "3", "", "later"),
        ("right", "2", "2", "2"),
        ("both", "NA", "1000", "later 3 1 2"),
    ],
)
def test_intervals(closed, left, right, labels):
    assert read(months(closed), left, right) == labels


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [
        ("3", "1", "ends before"),
        ("1.2", "1.7", "between two labels"),
        ("1", "-inf", "not a number"),
    ],
)
def test_bad_intervals(left, right, cause):
    with pytest.raises(CellError, match=cause):
        read(months("right"), left, right)


@pytest.mark.parametrize(
    ("closed", "left", "right", "expected"),
    [
        ("right", "0", "2", "1 2"),
        ("left", "2", "4", "2 3"),
        ("both", "", "2", "1 2"),
        ("both", "2", "", "2 3"),
        ("both", "0", "2", "past all labels"),
        ("right", "-1", "2", "past all labels"),
        ("right", "2", "4", "past all labels"),
        ("both", "3", "inf", "past all labels"),
        ("both", "-inf", "2", "past all labels"),
        ("left", "1", "2.5", "between two labels"),
    ],
)
def test_an_interval_is_never_cut_to_fit_the_labels(closed, left, right, expected):
    try:
        assert read(months(closed, "123"), left, right) == expected
    except CellError as error:
        assert "labels" in expected and expected in error.message


@pytest.mark.parametrize(
    ("text", "decimal", "number"),
    [
        ("1,234", None, None),
        ("1,234", "point", 1234),
        ("1,234", "comma", Fraction("1.234")),
        ("-1,234,567.5", "point", Fraction("-1234567.5")),
        ("1.234,5", "comma", Fraction("1234.5")),
        ("1\u202f234,5", "comma", Fraction("1234.5")),
        ("12,5%", "comma", Fraction(1, 8)),
        ("2.5", "comma", None),
        ("0.123", "comma", None),
        ("2,5", "point", None),
    ],
)
def test_decimal_marks(text, decimal, number):
    assert Cell(text, decimal).number == number


def test_filters_match_by_value_but_keep_leading_zeros():
    assert group_key(Cell("2.0")) == group_key(Cell("2")) != group_key(Cell("02"))
    assert group_key(Cell("North")) == group_key(Cell("north"))


def test_fuzzed_cells_give_labels_or_a_cell_error():
    pieces = [*'12349.|,-+e/% "\0\n²\uff11', "..", "top", "low", "NA", "inf", "e999999", "9" * 5000, "\ud800"]
    noise = random.Random(1)
    accepted = 0
    for _ in range(3000):
        texts = ["".join(noise.choices(pieces, k=noise.randrange(5))) for _ in range(2)]
        reading = noise.choice([GRADES, AGES, months("left"), None])
        try:
            if reading:
                assert read(reading, *texts[: len(reading.columns)])
            else:
                assert read_weight(Cell(texts[0], noise.choice([None, "comma", "point"]))) >= 0
            accepted += 1
        except CellError as error:
            assert len(error.message) < 200
    assert 300 < accepted < 2700

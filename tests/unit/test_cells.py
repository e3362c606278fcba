"""The syntax of single cells."""

import random
from fractions import Fraction

import pytest

from safeprob_cli.data.cells import CellError, Decoder, filter_key, weight
from safeprob_cli.labels import Labels
from safeprob_cli.model.data import Bin, Ends, Reading

GRADES = Reading(
    "grade",
    Labels(["1", "2", "3", "4", "top", "a|b"]),
    "grade",
    codes={"low": frozenset({0, 1}), "7": frozenset({4}), "2": frozenset({3})},
)
AGES = Reading(
    "age",
    Labels(["1", "2", "unborn"]),
    "age",
    codes={"-1": frozenset({2})},
    bins=(Bin(1, Fraction(16), Fraction(99)), Bin(0, Fraction(0), Fraction(16))),
)


def months(closed):
    return Reading("month", Labels(["later", "3", "1", "2"]), "", ends=Ends("a", "b", closed))


def read(reading, *cells, missing=("DK", "88", "4"), complete=False):
    mask = Decoder(reading, missing, complete)(*cells)
    return " ".join(name for index, name in enumerate(reading.labels.names) if mask >> index & 1)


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
        *((cell, "1 2 3 4 top a|b") for cell in ("", "  ", "NA", "na", "dk", "88.0")),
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
    reading = Reading("x", Labels(["01", "1", "a", "A", "NA"]), "x")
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
        ("88", "1 2 unborn"),
        ("-1.0", "unborn"),
        ("unborn", "unborn"),
    ],
)
def test_a_number_goes_by_its_bin_even_if_a_bin_has_that_name(cell, labels):
    assert read(AGES, cell) == labels


def test_the_top_bin_may_be_one_number():
    capped = AGES._replace(bins=(Bin(0, None, Fraction(90)), Bin(1, Fraction(90), Fraction(90))))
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
        ("right", "-inf", "1.5", "1"),
        ("both", "NA", "1000", "3 1 2"),
    ],
)
def test_intervals(closed, left, right, labels):
    assert read(months(closed), left, right) == labels


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [
        ("2", "2", "empty"),
        ("3", "1", "ends before"),
        ("1.2", "1.7", "no label"),
        ("1", "-inf", "not a number"),
    ],
)
def test_bad_intervals(left, right, cause):
    with pytest.raises(CellError, match=cause):
        read(months("right"), left, right)


def test_a_marginal_needs_one_label():
    assert read(GRADES, "7", complete=True) == "top"
    with pytest.raises(CellError, match="leaves 'grade' open"):
        read(GRADES, "low", complete=True)


def test_filters_match_by_value_but_keep_leading_zeros():
    assert filter_key("2.0") == filter_key(" 2") != filter_key("02")
    assert filter_key("North ") == filter_key("north")


def test_fuzzed_cells_give_labels_or_a_cell_error():
    pieces = [*'12349.|,-+e/% "\0\n²\uff11', "..", "top", "low", "NA", "inf", "e999999", "9" * 5000, "\ud800"]
    noise = random.Random(1)
    decoders = [Decoder(reading, ["DK"], False) for reading in (GRADES, AGES, months("left"))]
    accepted = 0
    for _ in range(3000):
        cells = ["".join(noise.choices(pieces, k=noise.randrange(5))) for _ in range(2)]
        decoder = noise.choice([*decoders, None])
        try:
            if decoder:
                assert 0 < decoder(*cells[: len(decoder.columns)]) < 1 << len(decoder.reading.labels)
            else:
                assert weight(cells[0]) >= 0
            accepted += 1
        except CellError as error:
            assert len(error.message) < 200
    assert 300 < accepted < 2700

"""Exact numbers from text, and short text from numbers."""

import math
from fractions import Fraction

import pytest

from safeprob_cli.numerals import parse, parse_ratio, short, short_alike


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", Fraction(1, 10)),
        (" 1 / 3 ", Fraction(1, 3)),
        ("12.5 %", Fraction(1, 8)),
        ("2.5e-3", Fraction(1, 400)),
        ("2.5e+03", 2500),
        ("\N{MINUS SIGN}.5", Fraction(-1, 2)),
        ("007", 7),
    ],
)
def test_both_parsers_are_exact(text, value):
    assert parse(text) == Fraction(*parse_ratio(text)) == value


@pytest.mark.parametrize(
    "text", ["", "1/0", "nan", "inf", "1,5", "1_000", "1e1001", "1/1e\N{MINUS SIGN}1001", "\N{SUPERSCRIPT TWO}"]
)
def test_what_is_no_number(text):
    assert (parse(text), parse_ratio(text)) == (None, None)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(2, 3), "2/3"),
        (Fraction(100, 301), "0.3322"),
        (Fraction(999_999, 10**6), "0.999999"),
        (Fraction(1_234_567), "1234567"),
        (-0.0, "0"),
        (123456.7, "123457"),
        (float("inf"), "inf"),
    ],
)
def test_short(value, text):
    assert short(value) == text


def test_the_ends_of_an_interval_have_one_format():
    assert short_alike([Fraction(1, 6), Fraction(7613, 10_000)]) == ["0.1667", "0.7613"]
    assert short_alike([Fraction(12, 29), Fraction(1)]) == ["12/29", "1"]
    assert short_alike([Fraction(1, 3), math.inf]) == ["1/3", "inf"]

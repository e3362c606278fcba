"""Exact arrays and index helpers, against plain Python."""

from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from safeprob_cli.credal.emptiness import least_that
from safeprob_cli.numerals import parse, parse_ratio, short
from safeprob_cli.numerics.indexing import components
from safeprob_cli.numerics.ratios import Ratios

sizes = st.sampled_from([1, 3, 2**31, 2**53 + 1, 2**61, 2**62 - 1, 2**63, 10**400]) | st.integers(1, 2**64)
fractions = st.builds(lambda num, den, sign: Fraction(sign * num, den), sizes, sizes, st.integers(-1, 1))


@given(st.lists(st.tuples(fractions, fractions), min_size=1, max_size=6))
def test_arithmetic_never_overflows(pairs):
    left, right = (Ratios.of(side) for side in zip(*pairs, strict=True))
    values = [a for a, _ in pairs]
    assert (left + right).fractions() == [a + b for a, b in pairs]
    assert (left * right - left).reduced().fractions() == [a * b - a for a, b in pairs]
    assert left.total() == sum(values)
    assert left.argmax() == values.index(max(values))
    gains = left.gains().tolist()
    assert all(g * b == h * a and (g > 0) == (a > 0) for g, a in zip(gains, values) for h, b in zip(gains, values))  # noqa: B905


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=14))
def test_components(edges):
    root = list(range(10))
    for _ in range(10):
        for one, hub in edges:
            root[one] = min(root[other] for other, shared in edges if shared == hub)
    left, right = np.array(edges, dtype=np.int64).reshape(-1, 2).T
    assert components(left, right, 10).tolist() == root


@given(st.from_regex(r"-?[0-9]{1,20}(\.[0-9]{0,20})?(e[-+]?[0-9]{1,2})?", fullmatch=True))
def test_both_parsers_agree_with_the_standard_one(text):
    assert parse(text) == Fraction(*parse_ratio(text)) == Fraction(text)


def test_short_numbers_do_not_round_to_certainty():
    shown = [short(Fraction(*ratio)) for ratio in [(1, 3), (1439, 2074), (999999, 10**6), (1, 10**9)]]
    assert shown == ["1/3", "0.6938", "0.999999", "1e-9"]


def test_a_threshold_at_a_simple_fraction_is_found_exactly():
    assert least_that(lambda bias: bias >= Fraction(1234, 7)) == Fraction(1234, 7)
    assert least_that(lambda bias: False) is None

"""Beta quantiles against binomial sums in 60-digit decimals, and against closed forms."""

from decimal import Decimal, localcontext

import numpy as np
import pytest

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics import beta
from safeprob_cli.numerics.beta import lower_quantile, upper_quantile


def mass_above(a, b, point):
    """Of Beta(a, b) with whole shapes: the chance of fewer than `a` successes in a + b - 1 trials."""
    with localcontext(prec=60, Emin=-(10**15)):
        chance, trials = Decimal(point), a + b - 1
        term, total = (1 - chance) ** trials, Decimal(0)
        for count in range(a):
            total += term
            term *= (trials - count) * chance / ((count + 1) * (1 - chance))
        return total


@pytest.mark.parametrize("a", [1, 2, 37, 999, 1000, 1001])
@pytest.mark.parametrize("b", [5, 1000, 10**6, 10**8, 10**10, 10**12])
@pytest.mark.parametrize("tail", [0.4, 0.025, 1e-15])
def test_quantiles_leave_the_tail_beyond_them(a, b, tail):
    low, high = lower_quantile(a, b, tail), upper_quantile(a, b, tail)
    down, up = 1 - 1e-10, 1 + 1e-10
    assert 1 - mass_above(a, b, low * down) < tail < 1 - mass_above(a, b, low * up)
    assert mass_above(a, b, min(high * up, 1 - 1e-16)) < tail < mass_above(a, b, high * down)
    assert upper_quantile(b, a, tail) == pytest.approx(1 - low, abs=1e-11)
    assert lower_quantile(b, a, tail) == pytest.approx(1 - high, abs=1e-11)


@pytest.mark.parametrize("shape", [0.01, 0.5, 7.3, 1e9 + 0.5])
@pytest.mark.parametrize("tail", [0.3, 0.025])
def test_real_shapes(shape, tail):
    """Beta(a, 1) has the distribution function x^a, and Beta(1, b) is its mirror."""
    assert lower_quantile(shape, 1, tail) == pytest.approx(tail ** (1 / shape), rel=1e-10, abs=0)
    assert upper_quantile(1, shape, tail) == pytest.approx(-np.expm1(np.log(tail) / shape), rel=1e-10, abs=0)


def test_a_shape_of_zero_puts_the_mass_at_an_end():
    shapes = [(0, 3), (3, 0), (0, 0)]
    assert [lower_quantile(a, b, 0.025) for a, b in shapes] == [0, 1, 0]
    assert [upper_quantile(a, b, 0.025) for a, b in shapes] == [0, 1, 1]
    assert type(lower_quantile(0, 3, 0.025)) is float


def test_a_quantile_too_near_an_end_for_a_float_is_rounded_outwards():
    assert (lower_quantile(1e-9, 1, 0.025), upper_quantile(1, 1e-9, 0.025)) == (0, 1)


@pytest.mark.parametrize("guess", [0.0, 0.3, 1.0, np.nan])
def test_a_bad_guess_changes_no_value(guess, monkeypatch):
    right = lower_quantile(2.5, 40.2, 0.01), upper_quantile(2.5, 40.2, 0.01)
    for inverse in ("betaincinv", "betainccinv"):
        monkeypatch.setattr(beta, inverse, lambda a, b, tail: guess)
    assert (lower_quantile(2.5, 40.2, 0.01), upper_quantile(2.5, 40.2, 0.01)) == pytest.approx(right, rel=1e-11)


def test_a_quantile_that_cannot_be_verified_is_undecided(monkeypatch):
    monkeypatch.setattr(beta, "betainc", lambda a, b, point: np.nan)
    with pytest.raises(UndecidedError, match="could not be verified"):
        lower_quantile(2, 3, 0.1)


@pytest.mark.parametrize("arguments", [(-1, 2, 0.1), (1, np.nan, 0.1), (np.inf, 2, 0.1), (1, 2, 0), (1, 2, 1)])
def test_arguments_out_of_range_are_refused(arguments):
    with pytest.raises(ValueError, match="a beta quantile needs"):
        upper_quantile(*arguments)

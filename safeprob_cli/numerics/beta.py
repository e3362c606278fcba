"""Quantiles of the beta distribution, each verified against the distribution function.

SciPy's inverse is fast, but for some shapes it is wrong with no warning: in SciPy 1.17 its upper 2.5% point of
Beta(1000, 10^10) has 99.8% of the mass above it. So its answer is only a guess here. A bad guess costs time and never
changes a value.
"""

from collections.abc import Callable
from typing import overload

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincc, betainccinv, betaincinv

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import Floats

_GUESS_ERROR = 1e-12
"""A guess is kept if the quantile is within this share of the guess's distance from 0, or from 1 if that is nearer."""

_Excess = Callable[[Floats, Floats, Floats, Floats], Floats]
"""Of the two shapes, the tail and a point. It rises with the point, and is 0 at the quantile."""


@overload
def lower_quantile(a: float, b: float, tail: float) -> float: ...
@overload
def lower_quantile(a: Floats, b: Floats | float, tail: Floats | float) -> Floats: ...
def lower_quantile(a: Floats | float, b: Floats | float, tail: Floats | float) -> Floats | float:
    """The point that has the mass `tail` of Beta(a, b) below it, rounded down: a lower confidence limit.

    The shapes are real numbers from 0 on, and `tail` is strictly between 0 and 1. Arrays broadcast. A shape of 0 puts
    all the mass at an end, as Clopper and Pearson's limits need: the answer is 0 if a = 0, and else 1 if b = 0.
    """
    below, _ = _bracket(a, b, tail, betaincinv, _excess_below)
    found = np.select([np.equal(a, 0), np.equal(b, 0)], [0.0, 1.0], below)
    return found if found.ndim else float(found)


@overload
def upper_quantile(a: float, b: float, tail: float) -> float: ...
@overload
def upper_quantile(a: Floats, b: Floats | float, tail: Floats | float) -> Floats: ...
def upper_quantile(a: Floats | float, b: Floats | float, tail: Floats | float) -> Floats | float:
    """The point that has the mass `tail` of Beta(a, b) above it, rounded up: an upper confidence limit.

    The arguments are those of `lower_quantile`. The answer is 1 if b = 0, and else 0 if a = 0.
    """
    _, above = _bracket(a, b, tail, betainccinv, _shortfall_above)
    found = np.select([np.equal(b, 0), np.equal(a, 0)], [1.0, 0.0], above)
    return found if found.ndim else float(found)


def _excess_below(a: Floats, b: Floats, tail: Floats, point: Floats) -> Floats:
    return np.asarray(betainc(a, b, point) - tail)


def _shortfall_above(a: Floats, b: Floats, tail: Floats, point: Floats) -> Floats:
    return np.asarray(tail - betaincc(a, b, point))


def _bracket(
    a: ArrayLike, b: ArrayLike, tail: ArrayLike, inverse: Callable[[Floats, Floats, Floats], Floats], excess: _Excess
) -> tuple[Floats, Floats]:
    """Two close points with the quantile between them: on either side of SciPy's guess, or else found by bisection."""
    given = np.broadcast_arrays(*(np.asarray(part, dtype=float) for part in (a, b, tail)))
    a, b, tail = (part.ravel() for part in given)
    if not ((a >= 0) & (b >= 0) & np.isfinite(a + b) & (tail > 0) & (tail < 1)).all():
        raise ValueError("a beta quantile needs finite shapes from 0 on, and a tail strictly between 0 and 1")
    # The callers answer for a shape of 0 themselves, so any proper shape can stand in for it.
    a, b = np.where(a > 0, a, 1.0), np.where(b > 0, b, 1.0)

    guess = inverse(a, b, tail)
    margin = np.maximum(_GUESS_ERROR * np.minimum(guess, 1 - guess), 2 * np.spacing(guess))
    below, above = np.maximum(guess - margin, 0), np.minimum(guess + margin, 1)
    verified = (excess(a, b, tail, below) <= 0) & (excess(a, b, tail, above) >= 0)
    wrong = ~verified
    below[wrong], above[wrong] = _bisect(a[wrong], b[wrong], tail[wrong], excess)
    return below.reshape(given[0].shape), above.reshape(given[0].shape)


def _bisect(a: Floats, b: Floats, tail: Floats, excess: _Excess) -> tuple[Floats, Floats]:
    """The neighbouring floats on either side of each quantile.

    The floats from 0 to 1 are in the order of their bits read as integers. Halving that range takes 62 steps, however
    tiny the quantile.
    """
    below, above = np.zeros(len(a)).view(np.int64), np.ones(len(a)).view(np.int64)
    while (above - below > 1).any():
        middle = (below + above) // 2
        found = excess(a, b, tail, middle.view(np.float64))
        if np.isnan(found).any():
            raise UndecidedError("a beta quantile could not be verified, as its distribution function has no value")
        below, above = np.where(found < 0, middle, below), np.where(found < 0, above, middle)
    return below.view(np.float64), above.view(np.float64)

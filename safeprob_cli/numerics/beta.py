"""Quantiles of the beta distribution, each verified against the distribution function.

SciPy's inverse is fast, but for some shapes it is wrong with no warning: in SciPy 1.17 its upper 2.5% point of
Beta(1000, 10^10) has 99.8% of the mass above it. So its answer is only a guess here. A bad guess costs time and never
changes a value.
"""

import math
from collections.abc import Callable

from scipy.special import betainc, betaincc, betainccinv, betaincinv

from safeprob_cli.errors import UndecidedError

_GUESS_ERROR = 1e-12
"""A guess is kept if the quantile is within this share of the guess's distance from 0, or from 1 if that is nearer."""


def lower_quantile(a: float, b: float, tail: float) -> float:
    """The point that has the mass `tail` of Beta(a, b) below it, rounded down: a lower confidence limit.

    The shapes are real numbers from 0 on, and `tail` is strictly between 0 and 1. A shape of 0 puts all the mass at
    an end, as Clopper and Pearson's limits need: the answer is 0 if a = 0, and else 1 if b = 0.
    """
    if _has_a_zero_shape(a, b, tail):
        return 0.0 if a == 0 else 1.0
    below, _ = _bracket(float(betaincinv(a, b, tail)), lambda point: betainc(a, b, point) - tail)
    return below


def upper_quantile(a: float, b: float, tail: float) -> float:
    """The point that has the mass `tail` of Beta(a, b) above it, rounded up: an upper confidence limit.

    The arguments are those of `lower_quantile`. The answer is 1 if b = 0, and else 0 if a = 0.
    """
    if _has_a_zero_shape(a, b, tail):
        return 1.0 if b == 0 else 0.0
    _, above = _bracket(float(betainccinv(a, b, tail)), lambda point: tail - betaincc(a, b, point))
    return above


def _has_a_zero_shape(a: float, b: float, tail: float) -> bool:
    """Raises ValueError for arguments that are out of range."""
    if not (0 <= a < math.inf and 0 <= b < math.inf and 0 < tail < 1):
        raise ValueError("a beta quantile needs finite shapes from 0 on, and a tail strictly between 0 and 1")
    return a == 0 or b == 0


def _bracket(guess: float, excess: Callable[[float], float]) -> tuple[float, float]:
    """Two close points with the root of a rising function between them: beside the guess, or else by bisection."""
    margin = max(_GUESS_ERROR * min(guess, 1 - guess), 2 * math.ulp(guess))
    below, above = max(guess - margin, 0.0), min(guess + margin, 1.0)
    if excess(below) <= 0 <= excess(above):
        return below, above
    below, above = 0.0, 1.0
    while below < (middle := (below + above) / 2) < above:
        found = excess(middle)
        if math.isnan(found):
            raise UndecidedError("a beta quantile could not be verified, as its distribution function has no value")
        below, above = (middle, above) if found < 0 else (below, middle)
    return below, above

"""Verdicts and roots in floats. No verdict rests on the last digits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.inference import CHANCE_RELATIVE_ERROR
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

VALIDITY = "the method inverts an exact test, so neither its intervals nor its beliefs err too often"
_TIE = 1e-12
_ROOT_TOLERANCES = {"xatol": 2e-15, "xrtol": 2e-15, "fatol": 0}
"""A root is found to the last few digits of a float, however small the function is near it."""


def tie(t: Floats | float) -> Floats:
    """The distance within which other log-odds cannot be told from `t`."""
    return _TIE * np.where(np.isfinite(t), np.maximum(1, np.abs(t)), 0)


def judge(least: float, most: float, alpha: float, theorem: str | None, cause: str) -> tuple[Verdict, str | None]:
    """Whether an error rate, known to lie from `least` to `most`, is at most `alpha`; and the reason.

    A `theorem` that says so settles a close call, but never overrules the figures. `cause` says what
    keeps `least` and `most` apart.
    """
    clearly_below, clearly_above = alpha * (1 - CHANCE_RELATIVE_ERROR), alpha * (1 + CHANCE_RELATIVE_ERROR)
    if least > clearly_above:
        if theorem:
            return Verdict.UNDECIDED, f"the computed error rate {least:.12g} contradicts a theorem"
        return Verdict.UNSAFE, None
    if theorem or most < clearly_below:
        return Verdict.SAFE, theorem
    if most <= clearly_above or least == most:
        cause = "the figure is within rounding of its limit"
    return Verdict.UNDECIDED, f"{cause}; a slightly different level may settle it"


def first_greatest(values: Floats) -> int:
    """The first index that ties for the maximum, so that mirror images are chosen between in one way."""
    return int(np.argmax(values >= values.max() * (1 - _TIE)))


def roots(function: Callable[..., Floats], low: ArrayLike, high: ArrayLike, *arguments: ArrayLike) -> Floats:
    """For each entry, a point from `low` to `high` at which `function(point, *arguments)` is 0.

    Raises UndecidedError unless the function is seen to change sign there.
    """
    found = find_root(function, (low, high), args=arguments, tolerances=_ROOT_TOLERANCES)
    if not np.all(found.success):
        raise UndecidedError("an interval's end could not be found")
    return np.asarray(found.x)

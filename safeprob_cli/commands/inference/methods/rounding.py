"""Verdicts from floats, which never rest on the last digits."""

import numpy as np

from safeprob_cli.limits.inference import CHANCE_RELATIVE_ERROR
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

VALIDITY = "the method inverts an exact test, so neither its intervals nor its beliefs err too often"
_TIE = 1e-12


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

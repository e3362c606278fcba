"""Confidence limits for the points of a sweep."""

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Ends
from safeprob_cli.claims.shifts import ShiftedClaim, Shifts
from safeprob_cli.errors import UndecidedError


def shifted_limits(question: Question, shifted: ShiftedClaim, shifts: Shifts) -> Ends:
    raise UndecidedError("a sweep has no confidence limits; leave `confidence` out")

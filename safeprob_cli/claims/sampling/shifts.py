"""Confidence limits for the points of a sweep."""

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Ends
from safeprob_cli.claims.sampling.confidence import figure_limits
from safeprob_cli.claims.sampling.estimands import at_random_estimand
from safeprob_cli.claims.shifts import ShiftedClaim, Shifts
from safeprob_cli.numerics.ratios import as_float


def shifted_limits(question: Question, shifted: ShiftedClaim, shifts: Shifts) -> Ends:
    """Those of the at-random figure, once each side's missing values are shifted. The shifts count as known."""
    moved = shifted.at(shifts)
    estimand = at_random_estimand(question, shifted.lowered)._replace(claim=moved.claim)
    if shifted.is_event:
        assert moved.table.baseline is not None
        greatest = as_float(max(max(ratio, 1 / ratio) for ratio in shifts))
        estimand = estimand._replace(odds=moved.table.baseline.fit, unseen_tilt=greatest)
    return figure_limits(question, estimand)

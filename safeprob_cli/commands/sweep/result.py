"""What `safeprob sweep` finds, as plain data."""

from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.claims.result import ClaimResult, Interval
from safeprob_cli.numerals import Number


class SweepPoint(NamedTuple):
    given: Fraction
    versus: Fraction | None
    value: Number | None
    interval: Interval | None
    """The confidence limits if the spec has `confidence`, and else the bounds over all readings of "at random"."""
    holds: bool | None = None
    """By that interval. None without thresholds."""


class SweptSide(NamedTuple):
    given: str
    """Empty for all cases."""
    missing: Fraction
    """How many cases have a value that is shifted."""
    shifts: tuple[Fraction, ...]
    tipping: Fraction | None
    """The shift at which the verdict changes while the other side is not shifted. None if none within the grid."""


class Sweep(NamedTuple):
    claim: ClaimResult
    """Its description and its at-random figure."""
    by_odds_ratio: bool
    """Whether a shift multiplies an event's odds. If not, it is added to a mean's values."""
    sides: tuple[SweptSide, ...]
    points: tuple[SweepPoint, ...]
    """By the shift of `given`, then by that of `versus`."""
    confidence: Fraction | None
    sets_aside: bool
    """Whether the spec has `bias` or other assumptions, whose place the shifts take."""

    @property
    def has_intervals(self) -> bool:
        """Whether the verdicts rest on more than the values."""
        is_wide = (point.interval and point.interval.lower != point.interval.upper for point in self.points)
        return self.confidence is not None or any(is_wide)

    @property
    def shift_name(self) -> str:
        return "odds ratio" if self.by_odds_ratio else "delta"

    @property
    def no_shift(self) -> int:
        """The shift that is missing at random."""
        return 1 if self.by_odds_ratio else 0

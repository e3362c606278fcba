"""What the methods of confidence limits take and give."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, Protocol

from safeprob_cli.claims.design.simple import Design, Domain
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Floats


class Average(NamedTuple):
    """One side of a statement as a ratio of two functions in floats, which `gaps.Gaps` lays out."""

    numerator: Floats
    denominator: Floats
    """0 at the cases that are not given, and at most 1."""
    least: float
    most: float
    is_share: bool
    """Whether it is the probability of an event."""

    def end(self, sign: int) -> float:
        return self.most if sign > 0 else self.least


class Linearised(NamedTuple):
    """One end of a bound. All but `value` is measured outwards, so that more is always worse."""

    value: float
    sign: int
    """1 for the upper end and -1 for the lower."""
    influence: Floats
    """Of a unit of weight in each report."""
    design: Design
    domain: Domain
    simple_variance: float
    """What its variance would be in a simple random sample of one case, with the gaps filled in."""
    extra_case: float
    """How far one more case could move it, to first order, if that case can be anything that the spec declares."""
    finite_sample_bias: float
    """By how much it is expected to fall short of the population's."""
    off_mode: float
    """How many of the domain's cases do not have its commonest value. It may be overstated from 10 on."""
    is_plain: bool
    """Whether each report counts at its own extreme, with no baseline or constraint."""

    def rescaled(self, value: float, slope: float) -> "Linearised":
        """For a rising function of the bound, which has this value and slope."""
        return self._replace(
            value=value,
            influence=self.influence * slope,
            simple_variance=self.simple_variance * slope**2,
            extra_case=self.extra_case * slope,
            finite_sample_bias=self.finite_sample_bias * slope,
        )


class Limit(NamedTuple):
    """The confidence limit of one end of one side."""

    value: Number
    method: str
    bound: Linearised | None = None
    """What it widens. None where nothing is known, or the method does not linearise."""
    variance: float = 0.0
    """Of the bound, with any allowance for what the sample may have missed."""
    degrees_of_freedom: float | None = None
    effective_size: float | None = None
    is_student: bool = False
    """Whether it is a t limit, which rests on light tails."""
    is_coarse: bool = False
    """Whether it moves in steps too large for its error to be nearly normal."""
    remarks: tuple[str, ...] = ()


class ClaimLimit(NamedTuple):
    value: Number
    sides: list[Limit]
    """Those that it comes from."""
    joined_by: str = ""
    """The method that joins two sides."""


SideLimits = Callable[[int, int, float], Limit]
"""From a side's place, a sign and the chance to err, to its upper (1) or lower (-1) limit."""


class Limits(Protocol):
    """The confidence limits of one lowered claim."""

    def limit(self, bias: Fraction | None, sign: int) -> ClaimLimit:
        """The upper (sign 1) or lower (-1) limit of its bound at this bias."""

    def side_limit(self, bias: Fraction | None, place: int, sign: int, tail: float) -> Limit:
        """The same for one of its sides."""

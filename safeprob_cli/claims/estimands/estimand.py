"""A claim as a function of the cells' masses: its value, its extremes and its limits. This is the one-sided kind."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from safeprob_cli.claims.estimands.side import Expectation, Side, SideEnd
from safeprob_cli.credal.credal_set import CredalSet
from safeprob_cli.credal.difference import member_for_aims
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.model.problem import LinearRatio, LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerals import Number

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.limit import ClaimLimit, SideLimits

Change = Callable[[LinearRatio], LinearRatio]


class Reach(NamedTuple):
    """An extreme lies between `inner`, which the witness has, and `outer`, which no member passes."""

    inner: Number
    outer: Number
    witness: Callable[[], Member]


class Corner(NamedTuple):
    """A claim's value, and the end of each side that gives it: 1 for the upper one and -1 for the lower."""

    value: Number
    signs: tuple[int, ...]


class Estimand:
    """A sign of 1 asks for the greatest value, and -1 for the least."""

    is_quotient = False

    def __init__(
        self,
        statement: Statement,
        lowered: LinearStatement,
        sides: Sequence[Side],
        changed: Callable[[Change], "Estimand"],
    ) -> None:
        self.statement, self.lowered, self.sides = statement, lowered, sides
        self.changed = changed
        """Gives the same kind of estimand with the plain ratio of each side changed."""
        self.exact = all(side.exact for side in sides)
        self.is_determined = all(side.is_determined for side in sides)

    @property
    def directions(self) -> tuple[int, ...] | None:
        """For each side, 1 if the claim rises with it and -1 if it falls. None if that depends on the values."""
        return (1,)

    @property
    def is_linear(self) -> bool:
        """Whether each side is a ratio of linear functions. If not, its values are those of the data, never rounded."""
        return self.sides[0].is_linear

    def size_near(self, value: Fraction) -> Fraction:
        """What an error in the cells' shares is multiplied by, in a claim with about this value."""
        return self.sides[0].span

    def value(self, expectation: Expectation) -> Number | None:
        """Under one distribution; None where it is undefined."""
        return self.sides[0].value(expectation)

    def corner(self, end_of: Callable[[int, int], Number], sign: int) -> Corner:
        """The extreme, if each side can be anywhere between the ends that `end_of` gives for its place and a sign."""
        return Corner(end_of(0, sign), (sign,))

    def reach(self, credal: CredalSet, sign: int, goal: Fraction | None = None) -> Reach | None:
        """The extreme over a credal set; None if what is given can never happen.

        With a `goal`, the search may stop once it is known on which side of that the extreme lies.
        """
        if not credal.greatest(self.lowered.quantity.denominator):
            return None
        end = self.sides[0].extreme(credal, sign)
        return Reach(end.value, end.value, lambda: self._member_at(credal, [end]))

    def limit(self, side_limits: "SideLimits", sign: int, tail: float) -> "ClaimLimit":
        """The confidence limit, from those of the sides."""
        from safeprob_cli.claims.intervals.limit import ClaimLimit

        limit = side_limits(0, sign, tail)
        return ClaimLimit(limit.value, [limit])

    def _member_at(self, credal: CredalSet, ends: Sequence[SideEnd]) -> Member:
        """One that aims at an end of each side."""
        return member_for_aims(credal, [end.aim() for end in ends], [side.ratio.denominator for side in self.sides])

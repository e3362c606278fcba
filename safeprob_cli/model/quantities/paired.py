"""`minus`: one quantity less another, on the same cases."""

from dataclasses import dataclass

from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.events import AnyVariable, Event
from safeprob_cli.model.points import Points
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.quantities.mean import INFINITE_FACTOR
from safeprob_cli.numerics.ratios import Floats, plus, times


@dataclass(frozen=True)
class Paired(Quantity):
    """Both parts must have a constant denominator."""

    first: Quantity
    second: Quantity
    kind = "paired"

    @property
    def events(self) -> tuple[Event, ...]:
        return (*self.first.events, *self.second.events)

    @property
    def measured(self) -> tuple[AnyVariable, ...]:
        return (*self.first.measured, *self.second.measured)

    @property
    def shifted_event(self) -> Event | None:
        return self.second.shifted_event and self.first.shifted_event

    @property
    def takes_light_tails(self) -> bool:
        return self.first.takes_light_tails and self.second.takes_light_tails

    @property
    def is_rounded(self) -> bool:
        return self.first.is_rounded

    @property
    def range(self) -> Range:
        first, second = self.first.range, self.second.range
        name = "this difference" if self.measured else "a difference of probabilities"
        return Range(name, first.least - second.most, first.most - second.least)

    @property
    def scale(self) -> str:
        first, second = self.first.scale, self.second.scale
        return f"difference in {first}" if first == second else f"{first} less {second}"

    def event_slope(self, points: Points) -> Floats | None:
        first, second = self.first.event_slope(points), self.second.event_slope(points)
        return None if first is None or second is None else first - second

    def words(self, among: str) -> str:
        return f"{self.first.words(among)} - {self.second.words(among)}"

    def values(self, points: Points) -> Values:
        first, second = self.first.values(points), self.second.values(points)
        assert isinstance(first.denominator, int) and isinstance(second.denominator, int)
        if self.is_rounded and all(own.numerator.max() > INFINITE_FACTOR for own in (first, second)):
            raise UndecidedError("both losses can be infinite, so their difference is undefined")
        difference = plus(times(first.numerator, second.denominator), times(second.numerator, -first.denominator))
        scale = first.denominator * second.denominator
        return Values(difference, scale, first.least - second.most, first.most - second.least)

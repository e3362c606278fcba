"""What every kind of quantity says of itself: its variables, its range, its words and its definition."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import ClassVar, NamedTuple

from safeprob_cli.labels import Labels
from safeprob_cli.model.events import AnyVariable, Event, Numeric
from safeprob_cli.model.points import Points
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Exact, Floats


class Values(NamedTuple):
    """A quantity is sum(mass * numerator) / sum(mass * denominator) over some points, between `least` and `most`."""

    numerator: Exact
    denominator: Exact | int
    least: Fraction
    most: Fraction


class Range(NamedTuple):
    """The least and the greatest value of a quantity, and what an error message calls it."""

    name: str
    least: Number
    most: Number


class Quantity(ABC):
    """A function of the distribution of some cases, before anything is given."""

    kind: ClassVar[str]
    """Its name in results."""
    is_ranked: ClassVar[bool] = False
    """Whether it compares cases with one another, so that its bounds come with no counterexample."""

    @property
    def events(self) -> tuple[Event, ...]:
        """The events that its definition tests."""
        return ()

    @property
    def measured(self) -> tuple[AnyVariable, ...]:
        """The variables whose values it averages or ranks."""
        return ()

    @property
    def labels(self) -> Labels | None:
        """The labels that its values and thresholds are places among. None for a quantity that is a number."""
        return None

    @property
    def shifted_event(self) -> Event | None:
        """The event whose odds a sweep multiplies. With None, a sweep adds a delta to the first measured variable."""
        return next(iter(self.events), None)

    @property
    def has_open_end(self) -> bool:
        """Whether its range is infinite."""
        return self.range.least == -math.inf or self.range.most == math.inf

    @property
    def numbers(self) -> tuple[Numeric, ...]:
        """The measured variables that are declared with a `range`."""
        return tuple(dict.fromkeys(variable for variable in self.measured if isinstance(variable, Numeric)))

    @property
    def takes_light_tails(self) -> bool:
        """Whether `tails: light` on its numbers can cover it. That says nothing of an event, which may be rare."""
        return bool(self.measured)

    @property
    def is_rounded(self) -> bool:
        """Whether its values are not exact, as logarithms are not."""
        return False

    def event_slope(self, points: Points) -> Floats | None:
        """For a score: how much greater it is at each point with its event than without. Else None."""
        return None

    def on_side(self, place: int) -> "Quantity":
        """What a statement takes on its first (0) or its second (1) side."""
        return self

    @property
    @abstractmethod
    def range(self) -> Range: ...

    @property
    @abstractmethod
    def scale(self) -> str:
        """What kind of number it is, such as `mean change`."""

    @abstractmethod
    def words(self, among: str) -> str:
        """Its notation in reports. `among` is empty, or such as ` given arm=drug`."""

    @abstractmethod
    def values(self, points: Points) -> Values:
        """Its definition at these points."""

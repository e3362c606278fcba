"""A figure of a decision that follows a forecast, such as its loss or its promise."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.model.evaluation import codes_at, holds
from safeprob_cli.model.events import AnyVariable, Derived, Event
from safeprob_cli.model.points import Points
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.quantities.mean import Mean
from safeprob_cli.numerics.ratios import over_common, plus, times


class Line(NamedTuple):
    """intercept + slope * forecast, for forecasts from `low` to `high`."""

    intercept: Fraction
    slope: Fraction
    low: Fraction
    high: Fraction


@dataclass(frozen=True)
class Stake(Quantity):
    """The mean of a function that is linear in the forecast, given the act and whether the event happens."""

    name: str
    score: AnyVariable
    event: Event
    act: Derived
    """Has a label for each stretch of forecasts with the same Bayes acts."""
    lines: tuple[Line, ...]
    """Two for each of those labels: without the event, and then with it."""
    kind = "stake"
    scale = "loss"
    takes_light_tails = False
    shifted_event = None

    @property
    def events(self) -> tuple[Event, ...]:
        return self.event, *self.act.events

    @property
    def measured(self) -> tuple[AnyVariable, ...]:
        return (self.score,)

    @property
    def range(self) -> Range:
        return Range(self.name, *self._ends)

    @property
    def _ends(self) -> tuple[Fraction, Fraction]:
        ends = [line.intercept + line.slope * end for line in self.lines for end in (line.low, line.high)]
        return min(ends), max(ends)

    def words(self, among: str) -> str:
        return f"mean({self.name}{among})"

    def values(self, points: Points) -> Values:
        score = Mean(self.score).values(points)
        assert isinstance(score.denominator, int)
        terms, scale = over_common(term for line in self.lines for term in (line.intercept, line.slope))
        line = 2 * codes_at(self.act, points) + holds(self.event, points)
        values = plus(times(terms[2 * line], score.denominator), times(terms[2 * line + 1], score.numerator))
        return Values(values, scale * score.denominator, *self._ends)

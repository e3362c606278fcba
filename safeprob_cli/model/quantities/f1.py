"""`f1`: the F1 score, 2TP / (2TP + FP + FN)."""

from dataclasses import dataclass
from fractions import Fraction

from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import Event
from safeprob_cli.model.points import Points
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerics.ratios import indicator


@dataclass(frozen=True)
class F1(Quantity):
    predicted: Event
    actual: Event
    less: "F1 | None" = None
    """Another F1 score on the same cases, which a statement takes on its second side."""
    kind = "f1"
    scale = "proportion"
    range = Range("an F1 score", Fraction(0), Fraction(1))

    @property
    def events(self) -> tuple[Event, ...]:
        return self.predicted, self.actual, *(self.less.events if self.less else ())

    def on_side(self, place: int) -> "F1":
        return self.less if place and self.less else self

    @property
    def shifted_event(self) -> Event:
        return self.actual

    def words(self, among: str) -> str:
        return f"F1({event_in_words(self.predicted)} for {event_in_words(self.actual)}{among})"

    def values(self, points: Points) -> Values:
        predicted, actual = (indicator(holds(event, points)) for event in (self.predicted, self.actual))
        return Values(2 * predicted * actual, predicted + actual, Fraction(0), Fraction(1))

"""`event`: the probability of an event."""

from dataclasses import dataclass
from fractions import Fraction

from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import Event
from safeprob_cli.model.points import Points
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerics.ratios import indicator


@dataclass(frozen=True)
class Probability(Quantity):
    event: Event
    kind = "probability"
    scale = "proportion"
    range = Range("a probability", Fraction(0), Fraction(1))

    @property
    def events(self) -> tuple[Event, ...]:
        return (self.event,)

    def words(self, among: str) -> str:
        return f"P({event_in_words(self.event)}{among})"

    def values(self, points: Points) -> Values:
        return Values(indicator(holds(self.event, points)), 1, Fraction(0), Fraction(1))

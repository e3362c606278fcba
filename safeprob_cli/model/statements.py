"""Claims and assumptions as a spec states them: a quantity, the cases that it is about, and its thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction

from safeprob_cli.errors import KeyPath
from safeprob_cli.model.events import (
    EVERYTHING,
    AnyVariable,
    Derived,
    Event,
    Labelled,
    Relation,
    conditions,
    variables_of,
)
from safeprob_cli.model.quantities.base import Quantity
from safeprob_cli.model.words import event_in_words, thresholds_in_words
from safeprob_cli.numerals import short


class Contrast(StrEnum):
    """How the two sides of a `versus` are compared."""

    DIFFERENCE = "difference"
    RATIO = "ratio"
    ODDS_RATIO = "odds ratio"


@dataclass(frozen=True)
class Statement:
    """An entry of `assume` or `claims`."""

    name: str
    """Empty for an assumption."""
    path: KeyPath
    quantity: Quantity
    given: Event = EVERYTHING
    versus: Event | None = None
    contrast: Contrast = Contrast.DIFFERENCE
    times: Fraction = Fraction(1)
    """Multiplies the side of `versus` in a difference."""
    thresholds: Mapping[Relation, Fraction] = field(default_factory=dict)
    """For a quantity whose values are labels, each is the index of a label."""
    by: tuple[Labelled | Derived, ...] = ()
    standardise: tuple[AnyVariable, ...] = ()
    """The variables whose distribution is made the same on both sides."""
    expects_safe_complete_cases: bool | None = None
    """The gate `complete_cases`: whether dropping the cases with gaps must be safe or unsafe. None without it."""

    @property
    def sides(self) -> tuple[Event, ...]:
        return (self.given,) if self.versus is None else (self.given, self.versus)

    @property
    def events(self) -> tuple[Event, ...]:
        return (*self.quantity.events, *self.sides)

    @property
    def variables(self) -> tuple[AnyVariable, ...]:
        """Those that it names, each once."""
        in_events = (variable for event in self.events for variable in variables_of(event))
        return tuple(dict.fromkeys((*self.quantity.measured, *in_events, *self.by, *self.standardise)))

    def mentions(self, *kinds: type) -> bool:
        """Whether one of its events has a condition of these kinds, such as `Asked`."""
        return any(isinstance(condition, kinds) for event in self.events for condition in conditions(event))


def scale_in_words(statement: Statement) -> str:
    """What kind of number a statement's value is, such as `difference in mean change`."""
    scale = statement.quantity.scale
    if statement.versus is None:
        return scale
    if statement.contrast is Contrast.ODDS_RATIO:
        return "odds ratio"
    return f"ratio of {scale}" if statement.contrast is Contrast.RATIO else f"difference in {scale}"


def statement_in_words(statement: Statement) -> str:
    """Such as `P(cured=yes) is at least 0.5`."""
    return f"{quantity_in_words(statement)} {thresholds_in_words(statement.thresholds.items())}".strip()


def quantity_in_words(statement: Statement) -> str:
    """What a statement bounds, without its thresholds."""
    if statement.standardise:
        names = ", ".join(variable.name for variable in statement.standardise)
        return f"{quantity_in_words(replace(statement, standardise=()))}, standardised by {names}"
    among = ["" if given == EVERYTHING else f" given {event_in_words(given)}" for given in statement.sides]
    sides = [statement.quantity.on_side(place).words(given) for place, given in enumerate(among)]
    if len(sides) == 1:
        return sides[0]
    if statement.quantity.kind == "paired" or len(statement.quantity.measured) > 1:
        sides = [f"({side})" for side in sides]
    if statement.contrast is Contrast.ODDS_RATIO:
        return f"odds ratio of {sides[0]} to {sides[1]}"
    if statement.contrast is Contrast.RATIO:
        return f"{sides[0]} / {sides[1]}"
    factor = "" if statement.times == 1 else f"{short(statement.times)} * "
    return f"{sides[0]} - {factor}{sides[1]}"

"""Claims and assumptions as a spec states them: a quantity, the cases that it is about, and its thresholds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Probability:
    event: Event


@dataclass(frozen=True)
class Mean:
    """Of a numeric variable, or of one whose labels are all numbers."""

    variable: AnyVariable


@dataclass(frozen=True)
class Quantile:
    """The least value whose cumulative chance reaches `level`. Labels count in declared order."""

    variable: AnyVariable
    level: Fraction


@dataclass(frozen=True)
class F1:
    """2TP / (2TP + FP + FN)."""

    predicted: Event
    actual: Event


@dataclass(frozen=True)
class Paired:
    """One probability or mean less another, on the same cases."""

    first: Probability | Mean
    second: Probability | Mean


Quantity = Probability | Mean | Quantile | F1 | Paired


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
    """For a quantile of labels that are not rising numbers, each is the index of a label."""
    by: tuple[Labelled | Derived, ...] = ()
    expects_safe_complete_cases: bool | None = None
    """The gate `complete_cases`: whether dropping the cases with gaps must be safe or unsafe. None without it."""

    @property
    def sides(self) -> tuple[Event, ...]:
        return (self.given,) if self.versus is None else (self.given, self.versus)

    @property
    def events(self) -> tuple[Event, ...]:
        return (*events_in(self.quantity), *self.sides)

    @property
    def variables(self) -> tuple[AnyVariable, ...]:
        """Those that it names, each once."""
        in_events = (variable for event in self.events for variable in variables_of(event))
        return tuple(dict.fromkeys((*measured_in(self.quantity), *in_events, *self.by)))

    def mentions(self, *kinds: type) -> bool:
        """Whether one of its events has a condition of these kinds, such as `Asked`."""
        return any(isinstance(condition, kinds) for event in self.events for condition in conditions(event))


def events_in(quantity: Quantity) -> Iterator[Event]:
    match quantity:
        case Probability(event):
            yield event
        case F1(predicted, actual):
            yield from (predicted, actual)
        case Paired(first, second):
            yield from (*events_in(first), *events_in(second))


def measured_in(quantity: Quantity) -> Iterator[AnyVariable]:
    """The variables whose values are averaged or ranked."""
    match quantity:
        case Mean(variable) | Quantile(variable):
            yield variable
        case Paired(first, second):
            yield from (*measured_in(first), *measured_in(second))

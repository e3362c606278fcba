"""Variables and events as a spec states them: small trees that know nothing of outcomes or cells.

`model.evaluation` lays them over the points of a grid.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from safeprob_cli.labels import Labels
from safeprob_cli.numerals import Number

Relation = Literal["equals", "at_least", "at_most", "above", "below"]


@dataclass(frozen=True, eq=False)
class Labelled:
    """A declared variable with finitely many labels."""

    name: str
    labels: Labels


@dataclass(frozen=True, eq=False)
class Numeric:
    """A declared variable that is any number from `low` to `high`. An end may be infinite."""

    name: str
    low: Number
    high: Number
    light_tails: bool = False
    """Whether the spec assumes that a sample shows its tails, so that its mean may get t limits."""


@dataclass(frozen=True, eq=False)
class Derived:
    """A partition of the outcomes: each label stands for the event in the same place of `events`."""

    name: str
    labels: Labels
    events: tuple["Event", ...]


Declared = Labelled | Numeric
AnyVariable = Labelled | Numeric | Derived


@dataclass(frozen=True)
class AllOf:
    """With no parts, it always holds."""

    parts: tuple["Event", ...] = ()


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Event", ...]


@dataclass(frozen=True)
class Not:
    part: "Event"


@dataclass(frozen=True)
class HasLabel:
    variable: Labelled | Derived
    codes: tuple[int, ...]
    """Indices into the variable's labels."""


@dataclass(frozen=True)
class Comparison:
    """A numeric variable, or one whose labels are all numbers, against a number."""

    variable: AnyVariable
    relation: Relation
    number: Fraction


@dataclass(frozen=True)
class SameAs:
    """Two variables have the same label, or the same number."""

    left: AnyVariable
    right: AnyVariable


@dataclass(frozen=True)
class Missing:
    """The report leaves at least one of these variables open."""

    variables: tuple[AnyVariable, ...]


@dataclass(frozen=True)
class Reported:
    """What was seen is one of these reports of the whole problem."""

    key: Literal["message", "report"]
    names: tuple[str, ...]
    """As the spec has them."""
    reports: tuple[int, ...]


@dataclass(frozen=True)
class Asked:
    """The task that is asked is one of these."""

    names: tuple[str, ...]
    tasks: tuple[int, ...]
    outside: tuple[int, ...] = ()
    """The tasks with `when`, which the task selector never chooses."""


Condition = HasLabel | Comparison | SameAs | Missing | Reported | Asked
Event = AllOf | AnyOf | Not | Condition

EVERYTHING = AllOf()


def conditions(event: Event) -> Iterator[Condition]:
    """The leaves of an event's tree."""
    match event:
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from conditions(part)
        case Not(part):
            yield from conditions(part)
        case _:
            yield event


def variables_of(event: Event) -> Iterator[AnyVariable]:
    """The variables that an event names, perhaps repeatedly."""
    for condition in conditions(event):
        match condition:
            case HasLabel(variable) | Comparison(variable):
                yield variable
            case SameAs(left, right):
                yield from (left, right)
            case Missing(variables):
                yield from variables


def declared_behind(variable: AnyVariable) -> list[Declared]:
    """The declared variables that determine this one, each once."""
    if not isinstance(variable, Derived):
        return [variable]
    named = dict.fromkeys(own for event in variable.events for own in variables_of(event))
    return list(dict.fromkeys(declared for own in named for declared in declared_behind(own)))

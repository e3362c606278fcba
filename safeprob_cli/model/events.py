"""Variables and events as a spec states them: small trees that know nothing of outcomes or cells.

`model.evaluation` lays them over the points of a grid.
"""

import itertools
from collections.abc import Iterable, Iterator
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

    def typical_numbers(self, cuts: Iterable[Fraction]) -> list[Fraction]:
        """The ends of the range and the cuts, and two numbers from each stretch between or beyond them."""
        ends = (end for end in (self.low, self.high) if isinstance(end, Fraction))
        ordered = sorted({*cuts, *ends}) or [Fraction(0)]
        numbers = [*ordered, ordered[-1] + 1, ordered[-1] + 2, ordered[0] - 1, ordered[0] - 2]
        for low, high in itertools.pairwise(ordered):
            numbers += [(low + high) / 2, (3 * low + high) / 4]
        return numbers


@dataclass(frozen=True, eq=False)
class Derived:
    """A partition of the outcomes: each label stands for the event in the same place of `events`."""

    name: str
    labels: Labels
    events: tuple["Event", ...]

    @property
    def sources(self) -> Iterator["AnyVariable"]:
        """The variables that its events name, perhaps repeatedly."""
        return variables_of(AnyOf(self.events))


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


def declared_behind(*variables: AnyVariable) -> list[Declared]:
    """The declared variables that determine these, each once."""
    found: list[Declared] = []
    for variable in dict.fromkeys(variables):
        found += declared_behind(*variable.sources) if isinstance(variable, Derived) else [variable]
    return list(dict.fromkeys(found))


def conditions_behind(variables: Iterable[AnyVariable], events: Iterable[Event] = ()) -> Iterator[Condition]:
    """The leaves of these events, and of all the definitions on which these variables rest."""
    for event in events:
        yield from conditions(event)
    for variable in dict.fromkeys(variables):
        if isinstance(variable, Derived):
            yield from conditions_behind(variable.sources, variable.events)

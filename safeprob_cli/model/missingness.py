"""Assumptions by name: why values are missing, which variables are independent, and how labels are misrecorded."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.errors import KeyPath
from safeprob_cli.model.events import AnyVariable, Derived, Labelled, Numeric


class GapCauses(NamedTuple):
    """One entry of a missingness graph.

    Given its causes, the gap is independent of every variable, and of every gap that does not depend on it. A gap
    without an entry may depend on anything that does not depend on it.
    """

    variable: AnyVariable
    """Whose gap it is: a variable with a column."""
    values: tuple[AnyVariable, ...]
    """The variables whose values are causes."""
    gaps: tuple[AnyVariable, ...]
    """The variables whose gaps are causes."""
    path: KeyPath


class PatternCauses(NamedTuple):
    """Given these variables, the whole pattern of gaps is independent of all the others."""

    values: tuple[AnyVariable, ...]
    path: KeyPath


class Independence(NamedTuple):
    """The variables of `first` are jointly independent of those of `second`, at each value of those of `given`."""

    first: tuple[AnyVariable, ...]
    second: tuple[AnyVariable, ...]
    given: tuple[AnyVariable, ...]
    path: KeyPath


class ErrorRates(NamedTuple):
    """The variable's column holds a recorded label, which may differ from the true one."""

    variable: Labelled | Derived
    chances: Mapping[tuple[int, int], tuple[Fraction, Fraction]]
    """For a true and a recorded label, the least and the greatest chance, at every value of the other variables.

    The pairs that are left out share the rest freely.
    """
    path: KeyPath

    def range_of(self, true: int, recorded: int) -> tuple[Fraction, Fraction]:
        return self.chances.get((true, recorded), (Fraction(0), Fraction(1)))


class DropoutMethod(StrEnum):
    JUMP_TO_REFERENCE = "jump to reference"
    COPY_REFERENCE = "copy reference"
    COPY_INCREMENTS = "copy increments"


class Dropouts(NamedTuple):
    """What stands in for missing at random at the visits after a case's last one."""

    method: DropoutMethod
    reference: tuple[tuple[Labelled, int], ...]
    """The labels that make the reference arm."""
    visits: tuple[Numeric, ...]
    """In order of time."""

    @property
    def variables(self) -> tuple[AnyVariable, ...]:
        return (*(variable for variable, _ in self.reference), *self.visits)


@dataclass(frozen=True)
class NamedAssumptions:
    """What a spec says of how its data came about. It has a graph or a `pattern`, and never both."""

    path: KeyPath
    """The place of the first of these keys."""
    graph: tuple[GapCauses, ...] = ()
    """It has no cycle."""
    pattern: PatternCauses | None = None
    independences: tuple[Independence, ...] = ()
    errors: tuple[ErrorRates, ...] = ()
    derived_columns: tuple[Derived, ...] = ()
    """The derived variables that have a column of their own."""
    unobserved: tuple[AnyVariable, ...] = ()
    """The declared variables without a column. In the cases, each is a column of gaps."""

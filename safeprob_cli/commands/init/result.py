"""A drafted spec, as plain data."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class VariableGuess(NamedTuple):
    """A variable, and how to read it."""

    name: str
    labels: Sequence[str] | None
    """None for a number."""
    column: Mapping[str, str | Sequence[str]]
    """Its keys under `observed.columns`."""
    gaps: int
    """How many rows leave it open."""
    evidence: Sequence[str] = ()
    claimed: str | None = None
    """The label that a first claim would be about."""


class KeyGuess(NamedTuple):
    """A key of `observed`."""

    key: str
    value: str
    evidence: str


class Draft(NamedTuple):
    variables: Sequence[VariableGuess]
    keys: Sequence[KeyGuess]
    questions: Sequence[str]
    """What the user must settle before `check` accepts the spec, since a wrong guess could narrow a bound."""
    left_out: Sequence[tuple[str, str]]
    """Columns, each with the reason."""

    @property
    def subject(self) -> VariableGuess:
        """The variable that the first claim is about."""
        with_most_gaps = max(self.variables, key=lambda variable: variable.gaps)
        return with_most_gaps if with_most_gaps.gaps else self.variables[-1]

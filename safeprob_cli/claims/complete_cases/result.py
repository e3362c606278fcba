"""What shows complete cases to be unsafe, as plain, labelled data."""

from typing import NamedTuple

from safeprob_cli.numerals import Number


class PopulationRow(NamedTuple):
    """The cases of an invented population that have the same values and the same gaps."""

    values: tuple[tuple[str, str], ...]
    """Each variable with its true label."""
    gaps: tuple[str, ...]
    """The variables that are missing."""
    cases: int


class OpenPath(NamedTuple):
    """How values reach the gaps for which a claim's cases are dropped."""

    causes: tuple[str, ...]
    """The variables on which the first gap depends."""
    gaps: tuple[str, ...]
    """Each depends on the one before it. Empty where the other columns alone decide which cases are complete."""
    unlisted: bool
    """Whether nothing is assumed of the first gap, so that it may depend on anything."""


class CompleteCasesCounterexample(NamedTuple):
    """A population that meets the assumptions, and in which dropping the cases with gaps gives a wrong value."""

    rows: tuple[PopulationRow, ...]
    value: Number
    complete_cases: Number
    path: OpenPath
    group: tuple[tuple[str, str], ...] = ()
    """The group of `by` that it is about."""

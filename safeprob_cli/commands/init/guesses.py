"""What the columns of a data file hold, and the spec that is guessed from that."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Profile(NamedTuple):
    """One column. Texts have no outer spaces; each mapping counts the commonest of its kind, commonest first."""

    name: str
    rows: int
    distinct: int
    texts: Mapping[str, int]
    words: Mapping[str, int]
    """The texts that are not decimal numbers."""
    codes: Mapping[str, int]
    """The numbers that look like codes for a missing value."""
    numbers: int
    """How many cells hold a number."""
    whole: bool
    quartiles: tuple[float, ...]
    """The least number, the three quartiles and the greatest, codes aside. Empty if there is no number."""
    below_next: bool
    """Whether its numbers are whole, and no row has a smaller one in the next column."""


class Guess(NamedTuple):
    """A variable, and how to read it."""

    name: str
    columns: tuple[str, ...]
    """One column, or the two ends of an interval."""
    labels: Sequence[str]
    claimed: str
    """The label or range that a first claim would be about."""
    open_rows: int
    """How many rows leave it open."""
    missing: Sequence[str] = ()
    bins: Mapping[str, tuple[str, str]] = {}
    codes: Mapping[str, Sequence[str]] = {}
    notes: Sequence[str] = ()


class Draft(NamedTuple):
    variables: Sequence[Guess]
    subject: Guess
    """The variable that the claim is about."""
    weight: str | None
    missing: Sequence[str]
    left_out: Sequence[tuple[str, str]]
    """Columns, each with the reason."""
    spare: Sequence[Guess]
    """Variables for which there was no room."""

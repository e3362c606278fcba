"""What a spec asks of a data file, and what the file holds. Reading is in `sources.tables`."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import Labels


class FileSource(NamedTuple):
    """A path or a glob as typed, and the folder that it is relative to."""

    folder: Path
    pattern: str


class FrameSource(NamedTuple):
    """A pandas, Polars or Arrow table in memory."""

    frame: object


class PipedSource(NamedTuple):
    """All that came from standard input, so that several specs can read it."""

    content: bytes


TableSource = FileSource | FrameSource | PipedSource


class Bin(NamedTuple):
    """The numbers with `low <= value < high`; None is infinite. The top bin also holds its `high`."""

    label: int
    low: Fraction | None
    high: Fraction | None


class Ends(NamedTuple):
    """The `from` and `to` columns of a variable that is recorded as an interval."""

    left: str
    right: str
    closed: Literal["left", "right", "both"]


class Reading(NamedTuple):
    """How the cells of a row give the possible labels of one variable."""

    variable: str
    labels: Labels
    column: str
    """Not used with `ends`."""
    codes: Mapping[str, frozenset[int]] = {}
    bins: tuple[Bin, ...] = ()
    """They must not overlap."""
    ends: Ends | None = None


class Request(NamedTuple):
    """A section of a spec that names a data file."""

    folder: Path
    pattern: str
    """`file` as typed: a path or a glob, relative to `folder`."""
    readings: tuple[Reading, ...]
    path: KeyPath
    """The section's place in the spec."""
    weight: str | None = None
    where: Mapping[str, tuple[str, ...]] = {}
    missing: tuple[str, ...] = ()
    encoding: str = "utf-8"
    complete: bool = False
    """Refuse a cell that leaves more than one label open."""


class Accounting(NamedTuple):
    """Where every row went."""

    files: tuple[str, ...]
    read: int
    """All rows but the headers, with those that are filtered or skipped."""
    filtered: int
    """Rows that `where` left out."""
    skipped: int
    """Lines above a header, blank lines, and rows of empty cells in a file with a weight column."""
    unsure: int = 0
    """Those of the filtered rows that might belong: `where` left them out only for a missing cell."""

    @property
    def used(self) -> int:
        return self.read - self.filtered - self.skipped


class Cases(NamedTuple):
    """The distinct rows of the data, in an order that does not depend on that of the files."""

    masks: list[tuple[int, ...]]
    """For each row and variable, the possible labels: bit `i` stands for label `i`."""
    weights: list[Fraction]
    """The total weight of each row, which is positive."""
    counts: bool
    """Whether the weight of every single row of the files was a whole number."""
    accounting: Accounting

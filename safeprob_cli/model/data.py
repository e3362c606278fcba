"""What a spec asks of a table. `data.reader` answers with `model.cases.Cases`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from safeprob_cli.errors import KeyPath
from safeprob_cli.model.events import Declared
from safeprob_cli.numerals import Number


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
    """The numbers with `low <= value < high`. The top bin also holds its `high`."""

    label: int
    low: Number
    high: Number


class EndColumns(NamedTuple):
    """The `from` and `to` columns of a variable that is recorded as an interval."""

    left: str
    right: str
    closed: Literal["left", "right", "both"]


class TickBox(NamedTuple):
    """One item of cells that list several, and the labels for a cell with it and without it."""

    item: str
    ticked: int
    unticked: int
    separator: str | None = None


class Reading(NamedTuple):
    """How the cells of a row give the possible values of one variable. Labels are given by their index."""

    variable: Declared
    column: str
    """Not used with `ends`."""
    codes: Mapping[str, frozenset[int]] = {}
    """Cells that stand for labels."""
    number_codes: Mapping[str, str] = {}
    """Cells that stand for a number or an interval, as `<5` may for `0..5`."""
    otherwise: frozenset[int] = frozenset()
    """The labels for a cell that nothing else explains."""
    bins: tuple[Bin, ...] = ()
    """They must not overlap."""
    ends: EndColumns | None = None
    tick_box: TickBox | None = None
    missing: Sequence[str] | None = None
    """Replaces the request's `missing`, and wins over labels."""
    at: Mapping[str, Sequence[str]] = {}
    """In a long table: the columns, and their values, that pick a case's row."""
    censored: Mapping[str, Sequence[str]] = {}
    """The columns, and their values, that say that the true value lies above the cell's."""

    @property
    def columns(self) -> Sequence[str]:
        return (self.ends.left, self.ends.right) if self.ends else (self.column,)


class FileForm(NamedTuple):
    """What a file does not say about itself."""

    encoding: str | None = None
    decimal: Literal["comma", "point"] | None = None
    sheet: str | None = None
    skip: int | None = None
    """Rows below the header that are not data."""


ReplicateMethod = Literal["jackknife", "sdr", "brr", "bootstrap"]


class ReplicateColumns(NamedTuple):
    """The columns of replicate weights, as names or glob patterns. A `scale` replaces the method's own."""

    patterns: Sequence[str]
    method: ReplicateMethod | None
    scale: Fraction | None = None


@dataclass(frozen=True)
class Request:
    """A section of a spec that names a table. Columns are given by their names."""

    source: TableSource
    readings: Sequence[Reading]
    path: KeyPath
    """The section's place in the spec."""
    form: FileForm = field(default_factory=FileForm)
    count: str | None = None
    weight: str | None = None
    empty_rows: Literal["cases", "skip"] | None = None
    ignore: Sequence[str] = ()
    """Columns that raise no question."""
    cluster: Sequence[str] = ()
    """The columns that name the unit together, as for `strata` and `case`."""
    strata: Sequence[str] = ()
    case: Sequence[str] = ()
    roster: FileSource | None = None
    replicates: ReplicateColumns | None = None
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unsure: Literal["keep", "drop"] | None = None
    missing: Sequence[str] = ()
    complete: bool = False
    """Refuse a cell that leaves more than one label open."""
    only_declared: frozenset[str] = frozenset()
    """The variables that no claim or key names. Their columns count as unused."""
    sampled: bool = False
    """Whether sampling error is allowed for, so that it matters how the cases were drawn."""


class Accounting(NamedTuple):
    """Where every row went."""

    files: tuple[str, ...]
    read: int
    """All rows but the headers, with those that are filtered or skipped."""
    filtered: int
    """Rows that `where` left out."""
    skipped: int
    """Lines above a header, blank lines, the rows of `skip`, and empty rows that are no cases."""
    unsure: int = 0
    """Those of the filtered rows that might belong: `where` left them out only for a missing cell."""

    @property
    def used(self) -> int:
        return self.read - self.filtered - self.skipped

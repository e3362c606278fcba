"""The keys that say how to read a data file, under `observed` or `marginal`."""

from typing import Annotated, Literal

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.spec.validation import Section, Word
from safeprob_cli.spec.values import CellTexts, EventNode, Named, Stretch, Text


class Column(Section):
    """How to read one variable."""

    name: Text | None = None
    """The column's name in the file."""
    codes: Named[EventNode] = Field(default_factory=dict)
    """For each other text that a cell may hold, the labels that it stands for."""
    bins: Named[Stretch] = Field(default_factory=dict)
    """For each label, the numbers with low <= value < high. The top bin also holds its high."""
    from_: Text | None = Field(default=None, alias="from")
    """The column with the low end of an interval."""
    to: Text | None = None
    """The column with the high end of an interval."""
    closed: Annotated[Literal["left", "right", "both"], Word("kind of interval")] | None = None
    """Which ends belong to the interval. `from` and `to` need it."""

    def check(self) -> None:
        interval = {"from": self.from_, "to": self.to, "closed": self.closed}
        if not any(interval.values()):
            return
        for key in ("name", "codes", "bins"):
            if self.has(key):
                raise refuse(f"'{key}' cannot stand beside `from` and `to`", (key,), on_key=True)
        for key, value in interval.items():
            if value is None:
                hint = "`closed` says which ends belong to the interval: left, right or both"
                raise refuse(f"the key '{key}' is missing", (), hint if key == "closed" else None, on_key=True)


class DataFile(Section):
    """The keys that every data file has."""

    file: Text
    """CSV, TSV or Parquet, relative to the spec: one row an outcome or a case, one column a variable."""
    weight: Text | None = None
    """The column of counts or weights."""
    encoding: Text = "utf-8"
    """The file's encoding, if it is not UTF-8."""


class MarginalFile(DataFile):
    """A data file without gaps, as the marginal."""


class ObservedRows(DataFile):
    """A data file whose rows may have gaps. `observed.ObservedFile` adds the keys that are not about reading."""

    where: Named[CellTexts] = Field(default_factory=dict)
    """Keep only the rows with one of these values in each of these columns."""
    missing: CellTexts = Field(default_factory=list)
    """Cells that mean a missing value, beside the empty cell and NA."""
    columns: Named[Column] = Field(default_factory=dict)
    """How to read a variable that is not simply the column of its name."""

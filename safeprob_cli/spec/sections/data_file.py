"""The keys that say how to read a data file, under `observed` or `marginal`."""

from typing import Annotated, Literal

from pydantic import Field

from safeprob_cli.errors import Fault, InputError, KeyPath, refuse
from safeprob_cli.labels import fold
from safeprob_cli.model.data import ReplicateMethod
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.validation import ReadBy, Section, Word, by_shape
from safeprob_cli.spec.values import (
    CellTexts,
    Chance,
    EventNode,
    Named,
    Names,
    NonNegative,
    SomeCellTexts,
    Stretch,
    Text,
)


class Column(Section):
    """How to read one variable."""

    name: Text | None = None
    """The column's name in the file."""
    missing: CellTexts | None = None
    """This column's cells that mean a missing value. It replaces `observed.missing`, and wins over labels."""
    codes: Named[EventNode] = Field(default_factory=dict)
    """For each other text that a cell may hold, the labels, or the number or interval, that it stands for."""
    otherwise: EventNode | None = None
    """The label of every cell that is no label, code or missing value."""
    bins: Named[Stretch] = Field(default_factory=dict)
    """For each label, the numbers with low <= value < high. The top bin also holds its high."""
    from_: Text | None = Field(default=None, alias="from")
    """The column with the low end of an interval."""
    to: Text | None = None
    """The column with the high end of an interval."""
    closed: Annotated[Literal["left", "right", "both"], Word("kind of interval")] | None = None
    """Which ends belong to the interval. `from` and `to` need it."""
    contains: Text | None = None
    """For cells that list several items: `yes` if this is one of them, else `no`."""
    separator: Text | None = None
    """The text between those items, where the cells leave it in doubt."""
    at: Named[CellTexts] = Field(default_factory=dict)
    """With `case`: the values of other columns that pick the row to read."""
    censored: Named[SomeCellTexts] = Field(default_factory=dict)
    """The values of another column which say that the true value lies above the cell's, as in {CNSR: 1}."""
    errors: Named[Named[Chance]] = Field(default_factory=dict)
    """For a true label, the chance that the column records each label. Those left out share the rest freely."""

    def check(self) -> None:
        interval = {"from": self.from_, "to": self.to, "closed": self.closed}
        if any(interval.values()):
            self._refuse_beside("`from` and `to`", "name", "codes", "bins", "otherwise", "contains", "censored")
            for key, value in interval.items():
                if value is None:
                    hint = "`closed` says which ends belong to the interval: left, right or both"
                    raise refuse(f"the key '{key}' is missing", (), hint if key == "closed" else None, on_key=True)
        if self.contains is not None:
            self._refuse_beside("`contains`", "codes", "bins", "otherwise", "censored")
        elif self.separator is not None:
            raise refuse("`separator` needs `contains`", ("separator",), on_key=True)

    def _refuse_beside(self, what: str, *keys: str) -> None:
        for key in keys:
            if self.has(key):
                raise refuse(f"'{key}' cannot stand beside {what}", (key,), on_key=True)


class NoColumn(Column):
    """What the word `unobserved` stands for."""


def _no_column(node: Node) -> NoColumn:
    if not isinstance(node, str) or fold(node) != "unobserved":
        raise refuse("expected `unobserved`, or a mapping", (), "to name the column, write {name: COLUMN}")
    return NoColumn.model_validate({})


_Unobserved = Annotated[NoColumn, ReadBy(Literal["unobserved"], _no_column)]


class ReplicatesEntry(Section):
    """A survey's replicate weights."""

    columns: Names
    """Their columns, as a list or as a pattern such as "PWGTP?*"."""
    method: Annotated[ReplicateMethod, Word("method")] | None = None
    """How they were made. For R replicates the scale is (R-1)/R for jackknife, 4/R for sdr, and else 1/R."""
    scale: NonNegative | None = None
    """The variance is this times the sum of the replicates' squared departures from the full sample's value."""

    def check(self) -> None:
        if self.method is None and self.scale is None:
            hint = "the survey's documentation names it: jackknife, sdr, brr or bootstrap"
            raise refuse("replicate weights need a `method` or a `scale`", (), hint, on_key=True)
        if self.scale == 0:
            raise refuse("a scale of 0 would leave no sampling error", ("scale",))


class DataFile(Section):
    """The keys that every data file has. One without gaps, as the marginal, has no others."""

    file: Text
    """A table, relative to the spec: CSV, JSON Lines, Parquet, Excel, SPSS, Stata or SAS. It may be a glob."""
    count: Text | None = None
    """The column that says how many cases a row stands for."""
    weight: Text | None = None
    """The column with the sampling weight of a row's case."""
    encoding: Text | None = None
    """The file's encoding, if it is not UTF-8."""
    decimal: Annotated[Literal["comma", "point"], Word("decimal mark")] | None = None
    """The decimal mark, which settles what 1,234 and 1.234 mean."""
    skip: NonNegative | None = None
    """How many rows below the header are not data."""
    sheet: Text | None = None
    """The sheet of a workbook in which several have data."""
    empty_rows: Annotated[Literal["cases", "skip"], Word("choice")] | None = None
    """Whether rows that are empty in every column are cases that answered nothing."""
    ignore: Names = Field(default_factory=list)
    """Unused columns that are not what they seem, such as counts, weights or identifiers. They raise no question."""

    def check(self) -> None:
        if self.skip is not None and (self.skip.denominator != 1 or self.skip >= 2**31):
            raise refuse("`skip` must be a whole number of rows", ("skip",))
        if self.count is not None and self.count == self.weight:
            raise refuse("`count` and `weight` name the same column", ("weight",), "keep the one that it holds")


class ObservedRows(DataFile):
    """A data file whose rows may have gaps. `observed.ObservedFile` adds the keys that are not about reading."""

    cluster: Names = Field(default_factory=list)
    """The column, or the columns, that name the units that were drawn, such as schools or queries."""
    strata: Names = Field(default_factory=list)
    """The column, or the columns, that name the strata in which units were drawn."""
    replicates: ReplicatesEntry | None = None
    """Replicate weights, which give the sampling error in place of `cluster` and `strata`."""
    case: Names = Field(default_factory=list)
    """For a file with several rows a case, or beside `roster`: the column, or the columns, that name the case."""
    roster: Text | None = None
    """A table with a row for every case that should be there. A case that the data file lacks has gaps."""
    where: Named[SomeCellTexts] = Field(default_factory=dict)
    """Keep only the cases with one of these values in each of these columns."""
    unsure: Annotated[Literal["keep", "drop"], Word("choice")] | None = None
    """What to do with the rows that `where` cannot place, as their cell is missing."""
    missing: CellTexts = Field(default_factory=list)
    """Cells that mean a missing value, beside the empty cell and NA. An entry may be a range, as 990..999."""
    columns: Named[Annotated[Column | _Unobserved, by_shape({dict: Column}, _Unobserved)]] = Field(default_factory=dict)
    """How to read a variable that is not simply the column of its name. `unobserved` says that it has none."""
    unordered: Names = Field(default_factory=list)
    """Variables whose labels are in no meaningful order, so that a median or a quantile of them is refused."""
    confirm: Names = Field(default_factory=list)
    """Questions that `init` could not answer. The spec is refused until they are settled and deleted."""

    def check(self) -> None:
        super().check()
        if self.confirm:
            hint = "mend the keys above if need be, then delete the question; with the last one, delete `confirm`"
            raise InputError(Fault(question, ("confirm", index), hint) for index, question in enumerate(self.confirm))
        if self.unsure is not None and not self.where:
            raise refuse("`unsure` needs `where`", ("unsure",), on_key=True)
        if self.replicates is not None and (self.cluster or self.strata):
            hint = "the replicate weights already allow for the design, so keep one or the other"
            raise refuse("`replicates` cannot stand beside `cluster` or `strata`", ("replicates",), hint, on_key=True)
        needing_case: list[KeyPath] = [("columns", name, "at") for name, column in self.columns.items() if column.at]
        needing_case += [("roster",)] if self.roster else []
        if needing_case and not self.case:
            hint = "name the column that tells whose row it is, as in `case: patient`"
            raise refuse(f"`{needing_case[0][-1]}` needs `case`", needing_case[0], hint, on_key=True)

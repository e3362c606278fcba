"""The cells on which a claim is answered, with the weight of each report."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.model.points import Points
from safeprob_cli.model.projection import Patterns
from safeprob_cli.numerics.indexing import marks, starts_run
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, times, total


class ValueFit(NamedTuple):
    """What the fitted distribution of one measured number rests on."""

    value: Indices
    """Of each cell: its labels and this number's value, as one number."""
    informs: Mask
    """The reports from which the distribution is estimated."""


class Baseline(NamedTuple):
    """The missing-at-random fit, at each cell."""

    fit: Exact
    """In proportion to the cell's share of its report."""
    seen: Mask
    """Whether some case showed the cell's outcome on its own. Only then does `bias` bind it."""
    outcome: Indices
    """The cell's labels, as one number. The cells of a measured number share it."""
    arbitrary: Mask
    """Cells whose share is made up, as the data say nothing on it."""
    exact: bool = True
    leverage: Floats | None = None
    """Where several fits are equally likely: how the cell's mass moves with its outcome's probability."""
    determines: Callable[[Floats], bool] | None = None
    """Whether a function of the outcome has the same mean under all of those fits."""
    values: tuple[ValueFit, ...] = ()
    """One for each measured number."""

    @property
    def odds(self) -> Exact:
        """What `bias` is measured against; 0 at the cells that it leaves free."""
        return np.where(self.seen, self.fit, 0)


@dataclass(frozen=True, eq=False)
class CellTable:
    """Cells are sorted by report, and every report has at least one."""

    points: Points
    weight: Exact
    """Of each report, in any unit."""
    cases: Exact
    """How many cases each report stands for, over `case_scale`."""
    case_scale: int = 1
    patterns: Patterns | None = None
    """For a projection of a data file: its reports are these patterns."""
    baseline: Baseline | None = None

    @property
    def cell_report(self) -> Indices:
        assert self.points.report is not None
        return self.points.report

    @property
    def reports(self) -> int:
        return len(self.weight)

    @cached_property
    def starts_report(self) -> Mask:
        """Whether each cell is the first of its report."""
        return starts_run(self.cell_report)

    @cached_property
    def sizes(self) -> Indices:
        """How many cells each report has."""
        return np.bincount(self.cell_report, minlength=self.reports)

    def reports_with(self, cells: Mask) -> Mask:
        """The reports that have one of these cells."""
        return marks(self.cell_report[cells], self.reports)

    def varies(self, values: Exact, among: Mask | None = None) -> Mask:
        """The reports in which these values, one for each cell, are not all the same."""
        if among is None:
            return self.reports_with(starts_run(values) & ~self.starts_report)
        report = self.cell_report[among]
        return marks(report[starts_run(values[among]) & ~starts_run(report)], self.reports)

    def open_reports(self, values: Exact) -> Mask:
        """The reports that have weight, and that leave these values open."""
        return self.varies(values) & (self.weight > 0)

    def fixed_total(self, values: Exact) -> int:
        """The weighted sum of values, one for each cell, that no report leaves open."""
        return total(times(self.weight, values[self.starts_report]))

    def cases_in(self, reports: Mask | Indices) -> Fraction:
        """How many cases these reports stand for."""
        return Fraction(total(self.cases[reports]), self.case_scale)

"""Points at which events are evaluated: outcomes, or cells, with the value of each variable there."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.model.events import AnyVariable, Numeric, SameAs
from safeprob_cli.model.problem import ANY_TASK, Reports
from safeprob_cli.model.space import Grid
from safeprob_cli.numerics.ratios import Exact, Indices, Mask

KEY_STEP = 3
"""The key `3 * n` is the number `n / scale`. The keys beside it lie just below and just above that number, which is
how an excluded end is held. So intervals of every kind are compared as whole numbers."""


def nearest_numerators(keys: Exact) -> Exact:
    """The number at or beside each key, as its numerator over the scale."""
    return np.asarray((keys + 1) // KEY_STEP)


class Positions(NamedTuple):
    """A place on the number line for each point, as the keys that `KEY_STEP` explains."""

    key: Exact
    scale: int
    beyond: int
    """A key of this size, with either sign, stands for an infinite end. It is greater than any other."""

    @property
    def numerators(self) -> Exact:
        """Of the nearest numbers, over `scale`."""
        return nearest_numerators(self.key)


@dataclass(frozen=True, eq=False)
class Points:
    size: int
    codes: Mapping[AnyVariable | SameAs, Indices] = field(default_factory=dict)
    """The label at each point, of the variables that are not on `grid`. For a `SameAs`, 1 where it holds."""
    positions: Mapping[Numeric, Positions] = field(default_factory=dict)
    grid: Grid | None = None
    outcome: Indices | None = None
    """Of each point, on `grid`."""
    report: Indices | None = None
    """Of each point, in order. None for outcomes, where no report is chosen yet."""
    inexact: Mapping[Numeric, Mask] = field(default_factory=dict)
    """Whether the report of each point leaves this number open."""
    task: int = ANY_TASK

    @classmethod
    def of_outcomes(cls, grid: Grid, outcomes: Indices) -> "Points":
        return cls(len(outcomes), grid=grid, outcome=outcomes)

    @classmethod
    def of_cells(cls, grid: Grid, reports: Reports) -> "Points":
        return cls(reports.cells, grid=grid, outcome=reports.cell_outcome, report=reports.cell_report)

    def asking(self, task: int) -> "Points":
        return replace(self, task=task)

    def take(self, index: Indices) -> "Points":
        """These points, perhaps repeated. To keep the reports in order, the indices must not fall."""
        return replace(
            self,
            size=len(index),
            codes={key: codes[index] for key, codes in self.codes.items()},
            positions={key: own._replace(key=own.key[index]) for key, own in self.positions.items()},
            outcome=None if self.outcome is None else self.outcome[index],
            report=None if self.report is None else self.report[index],
            inexact={key: mask[index] for key, mask in self.inexact.items()},
        )

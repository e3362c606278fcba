"""What an update predicts or does for each report, as plain, labelled data."""

from typing import NamedTuple

import numpy as np

from safeprob_cli.model.space import Grid
from safeprob_cli.numerics.ratios import Indices, Ratios


class ReportRule(NamedTuple):
    """A distribution over `choices` for each group of reports. A group with no rows has none."""

    choices: Grid
    """The values of a task, or the actions of a decision."""
    group: Indices
    """Of each report."""
    starts: Indices
    """The first row of each group, and then the number of rows."""
    choice: Indices
    chance: Ratios
    """Of each row. All are positive."""
    exact: bool

    def rows(self, report: int) -> slice:
        group = self.group.item(report)
        return slice(self.starts.item(group), self.starts.item(group + 1))

    def entries(self, reports: Indices) -> int:
        """How many rows these reports have in all."""
        return int(np.diff(self.starts)[self.group[reports]].sum())

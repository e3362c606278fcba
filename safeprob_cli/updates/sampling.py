"""What is left of an update's verdict and levels where the counts are a sample.

Whatever holds in the sample must also hold within the confidence limits of its errors, which hold together.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.updates import MAX_SAMPLED_ERRORS
from safeprob_cli.model.problem import ANY_TASK, CellMean, SampledMean, Update
from safeprob_cli.model.verdicts import Level
from safeprob_cli.numerics.indexing import distinct, pairs
from safeprob_cli.numerics.ratios import Indices, Mask
from safeprob_cli.updates.averages import ForecastErrors

BY_CHANCE = "the counts are a sample, and its confidence limits do not settle this"


def asked_cells(solver: ProblemSolver, task: int) -> Mask:
    """The cells that can occur while a task, or `ANY_TASK`, is asked. Raises UndecidedError if a selector decides."""
    problem = solver.problem
    live: Mask = problem.live[problem.reports.cell_outcome]
    if task in problem.task_selector.when:
        return live & problem.task_selector.when[task]
    if task != ANY_TASK and solver.credal.key(task) != ANY_TASK:
        raise UndecidedError("a task that `task_selector` picks has no confidence limits, as no counts of it are given")
    return live


class SampledErrors:
    def __init__(self, errors: ForecastErrors, update: Update) -> None:
        self._errors, self._problem = errors, errors.solver.problem
        self._asked = asked_cells(errors.solver, errors.task)
        self._cell_report, observed = self._problem.reports.cell_report, self._problem.observed
        self._has_whole_groups = observed is None or observed.accounting is None or update.name == "naive"
        """A data file lists only the reports that it shows, and others may belong to the same groups."""

    def of_row(self, group: Indices, own: int, value: int) -> CellMean:
        """The error on one value's chance, given one of these groups of reports."""
        errors, report = self._errors, int(np.argmax(group == own))
        said = float(errors.forecast.at(errors.forecast.group[[report]], np.array([value])).at(0))
        given = self._asked & (group[self._cell_report] == own)
        return CellMean((errors.cell_value == value) - said, given, (-said, 1 - said))

    def _rows(self, group: Indices) -> Iterator[CellMean]:
        """The error of each group on each value, unless the group's own word makes it right."""
        errors, cell_group = self._errors, group[self._cell_report]
        groups, values, _ = pairs(cell_group[self._asked], errors.cell_value[self._asked])
        is_certain = (np.bincount(groups) == 1)[groups] & self._has_whole_groups
        for own, value, certain in zip(groups.tolist(), values.tolist(), is_certain.tolist(), strict=True):
            row = self.of_row(group, own, value)
            if not certain or row.ends[1] > self._problem.tolerance:
                yield row

    def averages(self, level: Level, given: Iterable[Mask | bool] = (True,)) -> Iterator[CellMean]:
        """The errors of the chances, for `right_on_average`, or else that of the mean, among each of some cells."""
        errors = self._errors
        for cells in given:
            values = distinct(errors.cell_value[self._asked & cells])[0].tolist()
            of_chances = level is Level.RIGHT_ON_AVERAGE
            for error in map(errors.of_value, values) if of_chances else [errors.of_mean] * bool(values):
                yield CellMean(error.rough, self._asked & cells, (-1.0, 1.0), float(error.share))

    def limits(self, error: CellMean, shares: int) -> SampledMean:
        assert self._problem.sampled is not None
        return self._problem.sampled(error, shares)

    def all_vanish(self, errors: Callable[[], Iterable[CellMean]]) -> bool:
        """Whether the limits of all these lie within the tolerance. Raises UndecidedError."""
        shares = sum(1 for _ in itertools.islice(errors(), MAX_SAMPLED_ERRORS + 1))
        if shares > MAX_SAMPLED_ERRORS:
            raise UndecidedError(f"confidence limits take at most {MAX_SAMPLED_ERRORS:,} predictions of one update")
        return all(
            max(map(abs, self.limits(error, shares).limits)) <= self._problem.tolerance * error.share
            for error in errors()
        )

    def is_safe(self) -> bool:
        return self.all_vanish(lambda: self._rows(self._errors.forecast.group))

    def levels(self, in_sample: dict[Level, bool | None], safe: bool) -> dict[Level, bool | None]:
        """Those of the sample's levels that its limits prove too. No limits prove `pivotal`."""
        forecast = self._errors.forecast
        reports = np.arange(len(forecast.group))

        def holds(level: Level) -> bool:
            match level:
                case Level.VALID:
                    return safe and self._has_whole_groups and self.all_vanish(lambda: self._rows(reports))
                case Level.CALIBRATED:
                    return safe or self.all_vanish(lambda: self._rows(forecast.merged().group))
                case Level.RIGHT_ON_AVERAGE:
                    return safe or self.all_vanish(lambda: self.averages(level))
                case Level.UNBIASED:
                    return self.all_vanish(lambda: self.averages(level))
                case Level.MEAN_VALID:
                    return self.all_vanish(lambda: self.averages(level, (self._cell_report == own for own in reports)))
            return False

        return {level: found and holds(level) for level, found in in_sample.items()}

"""The safety hierarchy (Grünwald, "Safe probability", 2018). Every level is given that the task is asked.

A stronger level settles the weaker ones that it implies. The rest each say that some averages are 0 under
every member, and stop at the first that is not.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.verdicts import Level
from safeprob_cli.numerics.indexing import distinct, float_sums, marks
from safeprob_cli.numerics.ratios import sums
from safeprob_cli.updates.averages import ROUNDING, ForecastErrors, Residual, indicator_error
from safeprob_cli.updates.forecast import ForecastBounds, WorstRow, compare
from safeprob_cli.updates.pivots import are_rearrangements, ranks_are_right

_UNBOUNDED = "it needs every group's bounds, which take too long"


class Levels(NamedTuple):
    holds: dict[Level, bool | None]
    """None where the level does not apply, or is undecided."""
    undecided: dict[Level, str]
    """Each with its reason."""


def every_level(errors: ForecastErrors, holds: bool) -> Levels:
    """One answer for all that apply: where the task is never asked, or a report has no prediction."""
    return Levels(dict.fromkeys(Level) | dict.fromkeys(_applicable(errors), holds), {})


def judge_levels(errors: ForecastErrors, table: ForecastBounds, worst: WorstRow, safe: bool | None) -> Levels:
    """`safe` is the verdict that the table's worst row gives; None if rounding would decide."""
    judge, levels = _LevelJudge(errors, table, worst, safe), Levels(dict.fromkeys(Level), {})
    tests: dict[Level, Callable[[], bool | None]] = {
        Level.VALID: lambda: safe and judge.valid(),
        Level.CALIBRATED: lambda: safe or judge.calibrated(),
        Level.RIGHT_ON_AVERAGE: lambda: levels.holds[Level.CALIBRATED] or judge.right_on_average(),
        Level.MEAN_VALID: judge.mean_valid,
        Level.UNBIASED: lambda: levels.holds[Level.MEAN_VALID] or judge.unbiased(),
        Level.PIVOTAL: judge.pivotal,
    }
    for level in _applicable(errors):
        try:
            levels.holds[level] = tests[level]()
        except UndecidedError as error:
            levels.undecided[level] = str(error)
        if levels.holds[level] is None:
            levels.undecided.setdefault(level, ROUNDING)
    return levels


def _applicable(errors: ForecastErrors) -> list[Level]:
    return [level for level in Level if errors.numbers is not None or level not in (Level.MEAN_VALID, Level.UNBIASED)]


def _summed_gap(table: ForecastBounds, worst: WorstRow) -> Fraction:
    """No sum of a group's errors is greater than this."""
    return worst.gap * int(np.bincount(table.group).max()) if table.complete else Fraction(2)


class _LevelJudge:
    """A method for each level. It gives None where rounding would decide, and raises UndecidedError at a limit."""

    def __init__(self, errors: ForecastErrors, table: ForecastBounds, worst: WorstRow, safe: bool | None) -> None:
        self.errors, self.table, self.worst, self.safe = errors, table, worst, safe
        self.solver, self.forecast = errors.solver, errors.forecast
        self.summed_gap = _summed_gap(table, worst)
        self.summed_gap_by_report = Fraction(1)
        """The same for single reports. `valid` lowers it."""

    def valid(self) -> bool | None:
        forecast, reports = self.forecast, len(self.forecast.group)
        if forecast.groups == reports:
            self.summed_gap_by_report = self.summed_gap
            return True
        if self.errors.check(self._first_report_error()).holds is False:
            return False
        bounds = self.solver.bounds(self.errors.task, np.arange(reports))
        predicted = forecast.at(forecast.group[bounds.group], bounds.value)
        # A value that the group predicts must not be impossible for one of its reports.
        tolerance = self.solver.problem.tolerance
        needed = sums((forecast.probability - tolerance).num > 0, forecast.row_group, forecast.groups)[forecast.group]
        possible = sums((predicted - tolerance).num > 0, bounds.group, reports)
        if (possible < needed)[bounds.group].any():
            return False
        table = ForecastBounds(bounds.group, bounds.value, predicted, bounds.lower, bounds.upper)
        worst = table.worst()
        assert worst is not None
        self.summed_gap_by_report = _summed_gap(table, worst)
        return self.solver.tolerates(worst.gap, self.errors.exact)

    def _first_report_error(self) -> Residual:
        """One report often refutes validity where all reports' bounds would be costly."""
        value = self.errors.cell_value
        chance = self.forecast.at(self.forecast.group[:1], value[:1]).at(0)
        return indicator_error(value == value[0], chance).within(self.solver.problem.reports.cell_report == 0)

    def calibrated(self) -> bool | None:
        forecast, group = self.forecast, self.table.group[self.worst.row]
        checksum = float_sums(forecast.probability.floats() * np.cos(forecast.row_value), forecast.row_group)
        may_be_alike = np.abs(checksum - checksum[group]) < (1e-11 if forecast.exact else 1e-7)
        if may_be_alike.sum() == 1:
            return self.safe  # No other group predicts like the worst one.
        merged = forecast.merged()
        if not self.table.complete:
            alike = merged.group == merged.group[np.argmax(forecast.group == group)]
            error = self.errors.of_value(self.table.value.item(self.worst.row))
            if self.errors.check(error.within(alike[self.solver.problem.reports.cell_report])).holds is False:
                return False
            raise UndecidedError(_UNBOUNDED)
        worst = compare(merged, self.solver.bounds(self.errors.task, merged.group)).worst()
        return worst is None or self.solver.tolerates(worst.gap, self.errors.exact)

    def right_on_average(self) -> bool | None:
        return self.errors.all_vanish(self._value_errors())

    def _value_errors(self) -> Iterator[Residual]:
        """The worst row's value comes first, as the likeliest to refute the level."""
        first = self.table.value.item(self.worst.row)
        yield self.errors.of_value(first)
        values = self.table.value if self.table.complete else np.append(self.errors.cell_value, self.forecast.row_value)
        for value in distinct(values)[0].tolist():
            if value != first:
                yield self.errors.of_value(value)

    def mean_valid(self) -> bool | None:
        error, report = self.errors.of_mean, self.solver.problem.reports.cell_report
        if self.errors.is_negligible(self.summed_gap_by_report, error.share):
            return True
        widest_first = np.argsort(-float_sums(np.abs(error.rough), report), kind="stable")
        return self.errors.all_vanish(error.within(report == own) for own in widest_first)

    def unbiased(self) -> bool | None:
        error = self.errors.of_mean
        return self.errors.is_negligible(self.summed_gap, error.share) or self.errors.check(error).holds

    def pivotal(self) -> bool | None:
        occurs = marks(self.table.group, self.forecast.groups) if self.table.seen is None else self.table.seen
        if not are_rearrangements(self.forecast, occurs):
            return False
        if not self.table.complete and not occurs.all():
            raise UndecidedError(_UNBOUNDED)
        return self.errors.is_negligible(self.summed_gap) or ranks_are_right(self.errors, occurs, self.safe)

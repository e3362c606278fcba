"""The safety hierarchy (Grünwald, "Safe probability", 2018). Every level is given that the task is asked.

A stronger level settles the weaker ones that it implies. The rest each say that some averages are 0 under
every member, and stop at the first that is not.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.verdicts import Level
from safeprob_cli.numerics.indexing import distinct, find_pairs, first_of, float_sums, marks
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios, sums, times
from safeprob_cli.updates.comparison import Comparison, Worst, compare
from safeprob_cli.updates.forecast import Forecast

_GRAIN = 2**34
"""Errors are first rounded to this many steps, which refutes most levels without long fractions."""


class Levels(NamedTuple):
    holds: dict[Level, bool | None]
    """None where the level does not apply, or is undecided."""
    undecided: dict[Level, str]


class _Error(NamedTuple):
    """A function of the cell whose mean, given some cells, should be 0."""

    rough: Floats
    precise: Callable[[], Ratios]
    given: Mask | None = None
    share: Fraction = Fraction(1)
    """Of the tolerance, that it may use."""


def hierarchy(
    solver: ProblemSolver, task: int, forecast: Forecast, table: Comparison, worst: Worst | None, safe: bool | None
) -> Levels:
    numbers = solver.remember(("numbers", task), solver.problem.tasks[task].values.numbers)
    applicable = [level for level in Level if numbers is not None or level not in (Level.MEAN_VALID, Level.UNBIASED)]
    levels = Levels(dict.fromkeys(Level), {})
    if worst is None:  # Either the task is never asked, or a report has no prediction.
        levels.holds.update(dict.fromkeys(applicable, bool(safe)))
        return levels
    judge = _Judge(solver, task, forecast, table, worst, safe, numbers)
    holds = levels.holds
    tests: dict[Level, Callable[[], bool | None]] = {
        Level.VALID: lambda: safe and judge.valid(),
        Level.CALIBRATED: lambda: safe or judge.calibrated(),
        Level.RIGHT_ON_AVERAGE: lambda: holds[Level.CALIBRATED] or judge.vanish(judge.value_errors()),
        Level.MEAN_VALID: lambda: judge.means_agree(judge.summed_gap_by_report, judge.report_means()),
        Level.UNBIASED: lambda: holds[Level.MEAN_VALID] or judge.means_agree(judge.summed_gap, [judge.mean_error]),
        Level.PIVOTAL: lambda: judge.rearranged() and judge.pivots(),
    }
    for level in applicable:
        try:
            holds[level] = tests[level]()
            if holds[level] is None:
                raise UndecidedError("it rests on an optimiser's rounding")
        except UndecidedError as error:
            levels.undecided[level] = str(error)
    return levels


def _summed_gap(table: Comparison, worst: Worst) -> Fraction:
    """No sum of a group's errors is greater than this."""
    return worst.gap * int(np.bincount(table.group).max())


class _Judge:
    def __init__(
        self,
        solver: ProblemSolver,
        task: int,
        forecast: Forecast,
        table: Comparison,
        worst: Worst,
        safe: bool | None,
        numbers: Ratios | None,
    ) -> None:
        self.solver, self.task, self.forecast, self.table, self.worst = solver, task, forecast, table, worst
        self.safe, self.numbers = safe, numbers
        self.exact = forecast.exact and solver.credal.exact
        self.summed_gap = _summed_gap(table, worst)
        self.summed_gap_by_report = Fraction(1)
        """Lowered by `valid`."""
        self.value, self.cell_report = solver.values(task), solver.problem.reports.cell_report
        self.cell_group = forecast.group[self.cell_report]
        self.occurs = marks(table.group, forecast.groups)

    def negligible(self, summed_gap: Fraction, share: Fraction = Fraction(1)) -> bool:
        return summed_gap <= self.solver.limits(self.exact)[0] * share

    def valid(self) -> bool | None:
        forecast, count = self.forecast, len(self.forecast.group)
        if forecast.groups == count:
            self.summed_gap_by_report = self.summed_gap
            return True
        if self.vanish(self._first_report_errors()) is False:
            return False
        own = self.solver.bounds(self.task, np.arange(count))
        predicted = forecast.at(forecast.group[own.group], own.value)
        # A value that the group predicts must not be impossible for one of its reports.
        large = [(p - self.solver.problem.tolerance).num > 0 for p in (predicted, forecast.probability)]
        needed = sums(large[1], forecast.row_group, forecast.groups)[forecast.group]
        if (sums(large[0], own.group, count) < needed)[own.group].any():
            return False
        table = Comparison(own.group, own.value, predicted, own.lower, own.upper)
        worst = table.worst()
        assert worst is not None
        self.summed_gap_by_report = _summed_gap(table, worst)
        return self.solver.tolerates(worst.gap, self.exact)

    def _first_report_errors(self) -> Iterator[_Error]:
        """One report often refutes validity where all reports' bounds would be costly."""
        given, value = self.cell_report == 0, self.value.item(0)
        chance = self.forecast.at(self.cell_group[:1], self.value[:1]).at(0)
        hit = times(given & (self.value == value), 1)
        yield _Error(hit - float(chance) * given, lambda: (Ratios(hit) - chance) * given, given)

    def calibrated(self) -> bool | None:
        forecast = self.forecast
        signature = np.bincount(forecast.row_group, forecast.probability.floats() * np.cos(forecast.row_value))
        alike = np.abs(signature - signature[self.table.group[self.worst.row]]) < (1e-11 if forecast.exact else 1e-7)
        if alike.sum() == 1:
            return self.safe  # No other group predicts like the worst one.
        merged = forecast.merged()
        worst = compare(merged, self.solver.bounds(self.task, merged.group)).worst()
        return worst is None or self.solver.tolerates(worst.gap, self.exact)

    def value_errors(self) -> Iterator[_Error]:
        first = self.table.value[self.worst.row]
        yield self._value_error(first)
        for value in distinct(self.table.value)[0]:
            if value != first:
                yield self._value_error(value)

    def _value_error(self, value: int) -> _Error:
        groups = np.arange(self.forecast.groups)
        said, hit = self.forecast.at(groups, np.full(len(groups), value)), times(self.value == value, 1)
        return _Error(hit - said.floats()[self.cell_group], lambda: Ratios(hit) - said[self.cell_group])

    @cached_property
    def _units(self) -> Ratios:
        """The values, moved and scaled to lie between 0 and 1."""
        assert self.numbers is not None
        least = self.numbers.at((-self.numbers).argmax())
        span = self.numbers.at(self.numbers.argmax()) - least or Fraction(1)
        return (self.numbers - least) * (1 / span)

    @cached_property
    def mean_error(self) -> _Error:
        """Its tolerance is a share of the predictions' own spread. Were it of the range, a far label would hide it."""
        forecast, units = self.forecast, self._units
        rough = units.floats()
        said = np.bincount(
            forecast.row_group, forecast.probability.floats() * rough[forecast.row_value], forecast.groups
        )

        def precise() -> Ratios:
            means = (forecast.probability * units[forecast.row_value]).sums(forecast.row_group, forecast.groups)
            return units[self.value] - means[self.cell_group]

        deviations = forecast.probability.floats() * np.abs(rough[forecast.row_value] - said[forecast.row_group])
        spread = Fraction(float_sums(deviations, forecast.row_group).max())
        return _Error(rough[self.value] - said[self.cell_group], precise, None, spread)

    def means_agree(self, summed_gap: Fraction, errors: Iterable[_Error]) -> bool | None:
        return self.negligible(summed_gap, self.mean_error.share) or self.vanish(errors)

    def report_means(self) -> Iterator[_Error]:
        error = self.mean_error
        precise = cache(error.precise)
        spread = np.bincount(self.cell_report, np.abs(error.rough))
        for report in np.argsort(-spread, kind="stable"):
            given = self.cell_report == report
            yield _Error(error.rough * given, lambda: precise() * given, given, error.share)  # noqa: B023

    @cached_property
    def _pivot(self) -> tuple[Ratios, Indices]:
        """The distinct probabilities in the predictions, and the place of each row's among them."""
        probability = self.forecast.probability
        if not self.forecast.exact:
            rounded = np.rint(probability.floats() / float(SLACK) * 10).astype(np.int64)
            place = distinct(rounded)[1]
        else:
            lowest = probability.reduced()
            place = distinct(distinct(lowest.num)[1] * len(lowest) + distinct(lowest.denominators())[1])[1]
        return probability[first_of(place, int(place.max()) + 1)], place

    def rearranged(self) -> bool:
        """Whether the predictions that can be made are rearrangements of one another."""
        forecast = self.forecast
        if self.occurs.sum() == 1:
            return True
        squares = np.bincount(forecast.row_group, forecast.probability.floats() ** 2, forecast.groups)[self.occurs]
        if np.ptp(squares) > 10 * SLACK:
            return False
        chances, place = self._pivot
        rows = self.occurs[forecast.row_group] & (
            chances.floats()[place] > (0 if forecast.exact else float(SLACK) / 20)
        )
        sizes = np.bincount(forecast.row_group[rows], minlength=forecast.groups)[self.occurs]
        if np.ptp(sizes):
            return False
        sorted_rows = np.sort(place[rows].reshape(len(sizes), -1))
        return bool((sorted_rows == sorted_rows[0]).all())

    def pivots(self) -> bool | None:
        return self.negligible(self.summed_gap) or self.vanish(self._pivot_errors())

    def _pivot_errors(self) -> Iterator[_Error]:
        """For each probability, how often it is the one given to what happens, less how often that is expected."""
        forecast, (chances, place) = self.forecast, self._pivot
        row = find_pairs(forecast.row_group, forecast.row_value, self.cell_group, self.value)
        given = np.append(place, -1)[row]
        expected = np.bincount(place[forecast.row_group == self.table.group[0]])
        for index in [*np.flatnonzero(expected).tolist(), -1]:
            hit, chance = times(given == index, 1), chances.at(index) * expected.item(index) * (index >= 0)
            yield _Error(hit - float(chance), lambda: Ratios(hit) - chance)  # noqa: B023 (used at once)

    def vanish(self, errors: Iterable[_Error]) -> bool | None:
        """Whether each error's mean is within tolerance of 0 under every member."""
        check, found = self.solver.credal.budget(), set()
        for error in errors:
            check()
            found.add(self._vanishes(error))
            if False in found:
                return False
        return None if None in found else True

    def _vanishes(self, error: _Error) -> bool | None:
        credal, key = self.solver.credal, self.solver.credal.key(self.task)
        given = np.ones(len(self.value), dtype=np.int64) if error.given is None else times(error.given, 1)
        rounded = np.rint(error.rough * _GRAIN).astype(np.int64)
        for sign in (1, -1):
            mass = credal.maximize({key: sign * rounded}).asked(key)
            least = (sign * mass.dot(rounded) / size - 1) / _GRAIN if (size := mass.dot(given)) else Fraction(0)
            if self.solver.tolerates(least, self.exact) is False:
                return False
        precise = error.precise()
        within, past = self.solver.limits(self.exact)
        surely_within, surely_past = within * error.share, past - self.solver.problem.tolerance * (1 - error.share)

        def passes(limit: Fraction) -> bool:
            beyond = ((side - limit) * given for side in (precise, -precise))
            return any(credal.greatest({key: gains}) > 0 for gains in map(Ratios.gains, beyond))

        if not passes(surely_within):
            return True
        return False if self.exact or passes(surely_past) else None

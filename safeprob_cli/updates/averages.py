"""Whether a forecast's error averages to 0 under every member, given that its task is asked.

Each level of safety below `calibrated` says this of some errors.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios, indicator
from safeprob_cli.updates.forecast import Forecast

ROUNDING = "it rests on an optimiser's rounding"

_GRAIN = 2**34
"""Errors are first rounded to this many steps, which refutes most levels without long fractions."""


class Residual(NamedTuple):
    """What happens less what was predicted, at each cell. It lies between -1 and 1."""

    rough: Floats
    precise: Callable[[], Ratios]
    """The same as fractions, which are seldom needed."""
    given: Mask | None = None
    """The cells over which it is averaged, if not all. It is 0 at the others."""
    share: Fraction = Fraction(1)
    """Of the tolerance, that it may use."""

    def within(self, given: Mask) -> "Residual":
        return Residual(self.rough * given, lambda: self.precise() * given, given, self.share)


class AverageCheck(NamedTuple):
    holds: bool | None
    """None where an optimiser's rounding would decide."""
    member: Member | None = None
    """One under which it does not hold."""


def indicator_error(hit: Mask, chance: Fraction) -> Residual:
    """Of predicting that the cells `hit` have this chance."""
    ones = indicator(hit)
    return Residual(ones - float(chance), lambda: Ratios(ones) - chance)


def all_hold(answers: Iterable[bool | None]) -> bool | None:
    """Three-valued `all`, which stops at the first False."""
    verdict: bool | None = True
    for answer in answers:
        if answer is False:
            return False
        if answer is None:
            verdict = None
    return verdict


class ForecastErrors:
    """The errors of one forecast for one task, and the test of their averages."""

    def __init__(self, solver: ProblemSolver, task: int, forecast: Forecast) -> None:
        self.solver, self.task, self.forecast = solver, task, forecast
        self.exact = forecast.exact and solver.credal.exact
        self.cell_value = solver.values(task)
        self.numbers = solver.remember(("numbers", task), solver.problem.tasks[task].values.numbers)
        """The task's values, if they are numbers."""

    @cached_property
    def cell_group(self) -> Indices:
        return self.forecast.group[self.solver.problem.reports.cell_report]

    def predicted_chances(self, value: int) -> Ratios:
        """Of one value, by group."""
        groups = np.arange(self.forecast.groups)
        return self.forecast.at(groups, np.full(len(groups), value))

    def predicted_means(self, numbers: Ratios) -> Ratios:
        """By group, if the task's values stand for these numbers."""
        forecast = self.forecast
        return (forecast.probability * numbers[forecast.row_value]).sums(forecast.row_group, forecast.groups)

    def of_value(self, value: int) -> Residual:
        said, hit = self.predicted_chances(value), indicator(self.cell_value == value)
        return Residual(hit - said.floats()[self.cell_group], lambda: Ratios(hit) - said[self.cell_group])

    @cached_property
    def of_mean(self) -> Residual:
        """Its tolerance is a share of the predictions' own spread. Were it of the range, a far label would hide it."""
        forecast = self.forecast
        chances, rough = forecast.probability.floats(), self._unit_numbers.floats()
        said = float_sums(chances * rough[forecast.row_value], forecast.row_group, forecast.groups)
        deviations = chances * np.abs(rough[forecast.row_value] - said[forecast.row_group])
        spread = Fraction(float_sums(deviations, forecast.row_group).max())
        return Residual(rough[self.cell_value] - said[self.cell_group], lambda: self._precise_mean_error, None, spread)

    @cached_property
    def _unit_numbers(self) -> Ratios:
        """The values, moved and scaled to lie between 0 and 1."""
        assert self.numbers is not None
        least = self.numbers.at((-self.numbers).argmax())
        span = self.numbers.at(self.numbers.argmax()) - least or Fraction(1)
        return (self.numbers - least) * (1 / span)

    @cached_property
    def _precise_mean_error(self) -> Ratios:
        return self._unit_numbers[self.cell_value] - self.predicted_means(self._unit_numbers)[self.cell_group]

    def is_negligible(self, size: Fraction, share: Fraction = Fraction(1)) -> bool:
        """Whether an average of at most this size is surely within its share of the tolerance."""
        return size <= self.solver.limits(self.exact)[0] * share

    def all_vanish(self, errors: Iterable[Residual]) -> bool | None:
        """Raises UndecidedError if that takes too long."""
        check_budget = self.solver.credal.budget()

        def vanishes(error: Residual) -> bool | None:
            check_budget()
            return self.check(error).holds

        return all_hold(map(vanishes, errors))

    def check(self, error: Residual) -> AverageCheck:
        """Whether the error's average is within tolerance of 0 under every member."""
        given = np.ones(len(self.cell_value), dtype=np.bool_) if error.given is None else error.given
        member = self._refute_roughly(error, given)
        if member is not None:
            return AverageCheck(False, member)
        within, past = self.solver.limits(self.exact)
        precise = error.precise()
        member = self._member_past(precise, given, within * error.share)
        if member is None:
            return AverageCheck(True)
        if not self.exact:
            member = self._member_past(precise, given, past - self.solver.problem.tolerance * (1 - error.share))
        return AverageCheck(None if member is None else False, member)

    def _refute_roughly(self, error: Residual, given: Mask) -> Member | None:
        credal = self.solver.credal
        key, rounded = credal.key(self.task), np.rint(error.rough * _GRAIN).astype(np.int64)
        for sign in (1, -1):
            member = credal.maximize({key: sign * rounded})
            mass = member.asked(key)
            size = mass.dot(indicator(given))
            if size:
                at_least = (sign * mass.dot(rounded) / size - 1) / _GRAIN  # Rounding moved it by under one step.
                if self.solver.tolerates(at_least, self.exact) is False:
                    return member
        return None

    def _member_past(self, error: Ratios, given: Mask, limit: Fraction) -> Member | None:
        """One under which the average is further from 0 than the limit."""
        credal = self.solver.credal
        for side in (error, -error):
            gains = {credal.key(self.task): ((side - limit) * given).gains()}
            member = credal.maximize(gains)
            if member.value(gains) > 0:
                return member
        return None

"""Judging the gates that `expect` puts on updates, which may hold them within each value of further variables."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import gated_tasks
from safeprob_cli.model.space import Grid
from safeprob_cli.model.verdicts import Expectation, Level, Verdict, meets, worst
from safeprob_cli.numerics.indexing import distinct, pairs
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, indicator
from safeprob_cli.updates.averages import ROUNDING, ForecastErrors, all_hold
from safeprob_cli.updates.safety import Assessment, assess
from safeprob_cli.updates.sampling import BY_CHANCE, SampledErrors


class StratumError(NamedTuple):
    """A member under which, within one joint value of the variables, the predictions do not average to the truth."""

    stratum: int
    value: int | None
    """The task's value whose chance is off, or None for its mean."""
    predicted: Fraction
    actual: Fraction
    member: Member


class WithinCheck(NamedTuple):
    holds: bool | None
    reason: str | None = None
    """Why it is undecided, or unproven."""
    error: StratumError | None = None


class GateOutcome(NamedTuple):
    passed: bool | None
    """None where it is undecided."""
    found: str
    """The word to set beside the expected one."""
    suspects: list[Assessment]
    """If it did not pass, those that are the cause."""


def covered_assessments(solver: ProblemSolver, gate: Expectation) -> list[Assessment]:
    """One for each task that the gate speaks of."""
    update = next(update for update in solver.problem.updates if update.name == gate.subject)
    return [assess(solver, update, task) for task in gated_tasks(gate, update, solver.problem.tasks)]


def judge_gate(solver: ProblemSolver, gate: Expectation, covered: list[Assessment]) -> GateOutcome:
    verdict = worst(own.verdict for own in covered)
    if gate.expected in (Verdict.SAFE, Verdict.UNSAFE):
        passed = meets(verdict, Verdict(gate.expected))
        return GateOutcome(passed, str(verdict), [own for own in covered if not passed and own.verdict is verdict])
    level = Level(gate.expected)
    if gate.within is None:
        answers = [own.levels.holds[level] for own in covered]
    else:
        answers = [within_check(solver, gate, own).holds for own in covered]
    passed = all_hold(answers)
    if passed:
        return GateOutcome(True, str(level), [])
    suspects = [own for own, holds in zip(covered, answers, strict=True) if holds is passed]
    if passed is None:
        return GateOutcome(None, str(Verdict.UNDECIDED), suspects)
    if solver.problem.sampled is not None and verdict is not Verdict.UNSAFE:
        return GateOutcome(False, str(Verdict.UNPROVEN), suspects)
    return GateOutcome(False, str(verdict) if level is Level.VALID else f"not {level}", suspects)


def within_check(solver: ProblemSolver, gate: Expectation, found: Assessment) -> WithinCheck:
    """For a gate with `within` and one of its tasks, worked out once."""
    variables = gate.within
    assert variables is not None
    key = ("within", gate.path, found.key)
    return solver.remember(key, lambda: check_within(solver, found, Level(gate.expected), variables))


def check_within(solver: ProblemSolver, found: Assessment, level: Level, variables: Grid) -> WithinCheck:
    """Whether `right_on_average` or `unbiased` holds given each joint value of the variables, under every member.

    This is Definition 3c of Grünwald's 2015 talk.
    """
    if found.forecast is None:
        return WithinCheck(None, found.reason)
    if found.counterexample is not None and found.counterexample.predicted is None:
        return WithinCheck(False)
    stratum = variables.of(solver.problem.reports.cell_outcome)
    errors = ForecastErrors(solver, found.task, found.forecast)
    try:
        is_right_by_group = found.gap == 0 and found.exact and _determines(errors.cell_group, stratum)
        check = WithinCheck(True) if is_right_by_group else _check_strata(errors, level, stratum)
        if not check.holds or solver.problem.sampled is None:
            return check
        sampled, strata = SampledErrors(errors, found.update), distinct(stratum)[0]
        is_proved = sampled.all_vanish(lambda: sampled.averages(level, (stratum == own for own in strata)))
        return check if is_proved else WithinCheck(False, BY_CHANCE)
    except UndecidedError as error:
        return WithinCheck(None, str(error))


def _determines(group: Indices, stratum: Indices) -> bool:
    return len(pairs(group, stratum)[0]) == len(distinct(group)[0])


def _check_strata(errors: ForecastErrors, level: Level, stratum: Indices) -> WithinCheck:
    check_budget, verdict = errors.solver.credal.budget(), WithinCheck(True)
    for own in distinct(stratum)[0].tolist():
        given = stratum == own
        for value in [None] if level is Level.UNBIASED else _values_at_stake(errors, given):
            check_budget()
            error = errors.of_mean if value is None else errors.of_value(value)
            holds, member = errors.check(error.within(given))
            if member is not None:
                predicted, actual = _averages(errors, member, given, value)
                return WithinCheck(False, error=StratumError(own, value, predicted, actual, member))
            if holds is None:
                verdict = WithinCheck(None, ROUNDING)
    return verdict


def _values_at_stake(errors: ForecastErrors, given: Mask) -> Iterator[int | None]:
    """Those that can happen at these cells, or are predicted there."""
    forecast = errors.forecast
    predicted = forecast.row_value[np.isin(forecast.row_group, errors.cell_group[given])]
    yield from distinct(np.append(errors.cell_value[given], predicted))[0].tolist()


def _averages(errors: ForecastErrors, member: Member, given: Mask, value: int | None) -> tuple[Fraction, Fraction]:
    """Of the predictions and of what happens, over these cells."""
    mass = member.asked(errors.solver.credal.key(errors.task))[given]
    if value is None:
        assert errors.numbers is not None
        predicted, actual = errors.predicted_means(errors.numbers), errors.numbers[errors.cell_value[given]]
    else:
        predicted, actual = errors.predicted_chances(value), Ratios(indicator(errors.cell_value[given] == value))
    size = mass.total()
    return (mass * predicted[errors.cell_group[given]]).total() / size, (mass * actual).total() / size

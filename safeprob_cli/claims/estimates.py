"""What the usual analyses say of a claim: missing at random, and complete cases."""

import contextlib
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.statements import ROUNDING, extreme, value_under
from safeprob_cli.claims.tipping import least_bias
from safeprob_cli.credal.credal_set import excess
from safeprob_cli.credal.engines.observed_counts import ObservedCountsEngine
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK, LinearStatement, Observed
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.lp.polytope import Rational
from safeprob_cli.numerics.ratios import Ratios, as_float, sums, times, total


class Estimates(NamedTuple):
    at_random: Number | None = None
    """The value if reports are coarsened at random, from the data alone where there are data."""
    allowed: bool = True
    """Whether the rest of the spec allows that."""
    unique: bool = True
    """False where the data leave other values just as likely."""
    complete_cases: Fraction | None = None


def estimate(solver: ProblemSolver, statement: LinearStatement) -> Estimates:
    problem, found = solver.problem, Estimates()
    if statement.mentions_task:
        return found
    with contextlib.suppress(UndecidedError):
        if problem.observed is not None:
            complete = np.where(problem.reports.sizes == 1, problem.observed.counts, 0)
            found = Estimates(
                complete_cases=value_under(statement, Member.of(Ratios(complete[problem.reports.cell_report])))
            )
            return _from_data(solver, problem.observed, statement)._replace(complete_cases=found.complete_cases)
        if problem.marginal.known and least_bias(solver) == 1:
            lower, upper = (extreme(solver.family.credal(Fraction(1)), statement, sign) for sign in (-1, 1))
            return Estimates(lower.outer if lower and upper and lower.outer == upper.outer else None)
    return found


def _from_data(solver: ProblemSolver, observed: Observed, statement: LinearStatement) -> Estimates:
    reports, reference = solver.problem.reports, solver.family.baseline
    spread = ObservedCountsEngine(reports.cell_report, observed.counts, reference.weights[reports.cell_outcome])
    member = Member.of(spread.maximize(times(reference.weights[reports.cell_outcome] > 0, 1)))
    value, exact = value_under(statement, member), reference.exact and spread.exact
    if value is None:
        return Estimates()
    allowed = solver.family.spreads or solver.remember("at random", lambda: _is_member(solver, member.mass, exact))
    if not allowed and solver.problem.marginal.known:
        return Estimates()  # The odds were the marginal's, so this is no figure from the data alone either.
    unique = reference.unique or _is_determined(solver, observed, statement, member)
    return Estimates(value if exact else as_float(value), allowed, unique)


def _is_member(solver: ProblemSolver, mass: Ratios, exact: bool) -> bool:
    """Rows that speak of tasks are passed over: they leave the task selector to adapt."""
    masses, family = mass.fractions(), solver.family
    for row in family.constraints.polytope(family.lines(None)).rows:
        if all(column < len(masses) for column in row.terms):
            size: Rational = max([0, *row.terms.values(), *(-factor for factor in row.terms.values())])
            if row.miss(masses) > (0 if exact else ROUNDING * size):
                return False
    return True


def _is_determined(solver: ProblemSolver, observed: Observed, statement: LinearStatement, member: Member) -> bool:
    """All likeliest marginals give each report the same probability, so a cell's mass is linear in them."""
    reports, reference = solver.problem.reports, solver.family.baseline
    fitted = sums(reference.weights[reports.cell_outcome], reports.cell_report, len(reports.labels))
    chance = Ratios(
        times(observed.counts, total(reference.weights)), times(np.maximum(fitted, 1), total(observed.counts))
    )
    for average in statement.averages:
        ratio = member.value(average.numerator) / member.value(average.denominator)
        gains = Ratios(excess(average.numerator, average.denominator, ratio)[ANY_TASK], ratio.denominator).floats()
        function = float_sums(
            gains * chance.floats()[reports.cell_report], reports.cell_outcome, len(reference.weights)
        )
        if not reference.determines(function):
            return False
    return True

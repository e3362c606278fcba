"""Limits that allow for sampling error: they cover the population's whole range of values for a claim."""

import math
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.claims.sampling.bootstrap import Bootstrap
from safeprob_cli.claims.statements import extreme
from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK, LinearStatement, Observed, Problem
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.beta import lower_quantile, upper_quantile
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Mask, as_float, total

MAX_CASES = 10**12
MIN_TAIL = Fraction(1, 10**15)
_ROUNDING = 1e-10


class Confidence(NamedTuple):
    level: Fraction
    lower: float
    upper: float
    method: str


def confidence_limits(
    solver: ProblemSolver, statement: LinearStatement, level: Fraction, lower: Number, upper: Number
) -> Confidence:
    """Widen `lower` and `upper`, the bounds for the counts taken as exact. Each side errs with half the chance left."""
    problem, observed, tail = solver.problem, solver.problem.observed, (1 - level) / 2
    assert observed is not None
    if statement.mentions_task:
        raise UndecidedError("a claim that mentions `task` has no confidence limits, as no counts of tasks are given")
    if total(observed.counts) > MAX_CASES:
        raise UndecidedError(f"confidence limits take at most {MAX_CASES:,} cases")
    if tail < MIN_TAIL:
        raise UndecidedError(f"confidence limits take no level within {float(2 * MIN_TAIL):g} of 1")
    spreads = solver.family.spreads
    low: Number
    high: Number
    if spreads and problem.message_selector.bias is None and statement.versus is None and not statement.is_mean:
        (low, high), method = _binomial(problem, observed, statement, float(tail)), "exact binomial"
    else:
        bootstrap = Bootstrap(problem, observed, statement, constrained=not spreads)
        low, high = bootstrap.limit(-1, tail), bootstrap.limit(1, tail)
        method = f"bootstrap, {bootstrap.resamples(tail):,} resamples" + ", conservative" * (not bootstrap.sharp)
        if not spreads and (allowed := _without_data(problem, observed, statement)):
            low, high = max(low, allowed[0]), min(high, allowed[1])
    return Confidence(level, _outwards(min(low, lower), -1), _outwards(max(high, upper), 1), method)


def _binomial(problem: Problem, observed: Observed, statement: LinearStatement, tail: float) -> tuple[float, float]:
    """Clopper and Pearson (1934). A bound is k / (k + m) for two sets of whole reports, so binomial given k + m."""
    hit, given = (gains[ANY_TASK] > 0 for gains in statement.quantity[:2])

    def may(cells: Mask) -> int:
        return total(observed.counts[marks(problem.reports.cell_report[cells], len(observed.counts))])

    cases, miss = total(observed.counts), given & ~hit
    hits, misses = cases - may(~hit), cases - may(~miss)
    low = lower_quantile(hits, may(miss) + 1, tail)
    high = upper_quantile(may(hit) + 1, misses, tail)
    return low * (1 - _ROUNDING), min(high * (1 + _ROUNDING), 1.0)


def _without_data(problem: Problem, observed: Observed, statement: LinearStatement) -> tuple[Fraction, Fraction] | None:
    """The range that the spec allows whatever the counts.

    A file lists only the reports that were seen. They give that range if they fit every outcome between them,
    for statements about outcomes alone.
    """
    linear = tuple(assumption for assumption in problem.assumptions if assumption.versus is None)
    bias = problem.message_selector.bias if problem.marginal.known else None
    if observed.accounting is not None:
        unseen = problem.live & ~marks(problem.reports.cell_outcome, problem.outcomes.size)
        if statement.mentions_report or unseen.any():
            return None
        linear, bias = tuple(a for a in linear if not a.mentions_report and not a.mentions_task), None
    credal = CredalFamily(problem._replace(observed=None, assumptions=linear)).credal(bias)
    least, most = (extreme(credal, statement, sign) for sign in (-1, 1))
    assert least is not None and most is not None
    return least.outer, most.outer


def _outwards(value: Number, sign: int) -> float:
    near = as_float(value)
    inside = near < value if sign > 0 else near > value
    return math.nextafter(near, sign * math.inf) if inside else near

"""Limits that allow for sampling error: they cover the population's whole range of values for a claim."""

import math

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimResult, ConfidenceLimits
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.model.statements import Probability
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.beta import lower_quantile, upper_quantile
from safeprob_cli.numerics.ratios import Mask, as_float, total


def confidence_limits(question: Question, result: ClaimResult) -> ConfidenceLimits:
    """Clopper and Pearson (1934). A bound is k / (k + m) for two sets of whole reports, so binomial given k + m."""
    spec, statement, lowered = question.spec, question.statement, question.without_bias
    bounds = result.bounds
    assert spec.confidence is not None and bounds is not None
    is_plain = lowered is question.data_alone and spec.bias is None and (spec.cases is None or not spec.cases.design)
    if not is_plain or not isinstance(statement.quantity, Probability) or statement.versus is not None:
        raise UndecidedError("this kind of claim has no confidence limits")
    table, tail = lowered.table, float((1 - spec.confidence) / 2 / question.groups)
    hit, given = (gains[ANY_TASK] > 0 for gains in lowered.claim.quantity[:2])

    def may(cells: Mask) -> int:
        return total(table.cases[table.reports_with(cells)])

    cases, miss = total(table.cases), given & ~hit
    low = float(lower_quantile(cases - may(~hit), may(miss) + 1, tail))
    high = float(upper_quantile(may(hit) + 1, cases - may(~miss), tail))
    lower, upper = _outwards(min(low, bounds.lower), -1), _outwards(max(high, bounds.upper), 1)
    return ConfidenceLimits(spec.confidence, lower, upper, "exact binomial")


def _outwards(value: Number, sign: int) -> float:
    near = as_float(value)
    is_inside = near < value if sign > 0 else near > value
    return math.nextafter(near, sign * math.inf) if is_inside else near

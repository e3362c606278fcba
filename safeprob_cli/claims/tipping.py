"""How far from missing at random the data must be to overturn a claim."""

import math
from collections.abc import Callable
from fractions import Fraction

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import CurvePoint, Tipping
from safeprob_cli.claims.thresholds import allows, threshold_on
from safeprob_cli.credal.credal_set import MAX_WORK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.numerics.threshold import simplest_between, threshold

_CURVE_POINTS = 24
_CURVE_REACH = 20
"""A curve runs to at least this multiple of the least bias, and to twice the biases that it marks."""


def search_tipping(question: Question, holds_at: Callable[[Fraction | None], bool]) -> Tipping | None:
    """Where `holds_at`, a property that a greater bias can only end, stops holding. Its None is the worst case.

    None for a claim without thresholds, or where there are no odds for `bias` to bound.
    """
    if not question.statement.thresholds or not question.takes_bias:
        return None
    try:
        if holds_at(None):
            return Tipping("always")
        least = question.least_bias
        if least is None or not holds_at(least):
            return Tipping("never")
        found = threshold(lambda bias: not holds_at(bias), least)
    except UndecidedError as error:
        return Tipping("undecided", reason=str(error))
    return Tipping("tips", math.inf if found is None else float(simplest_between(*found)))


def find_tipping(question: Question) -> Tipping | None:
    """The tipping point of the bounds, to nine digits. A rounded baseline is taken as it stands."""
    thresholds, has_data = question.statement.thresholds, question.source.has_counts()
    work = 0

    def holds_at(bias: Fraction | None) -> bool:
        nonlocal work
        if work > MAX_WORK:
            raise UndecidedError("the search over `bias` reached its limit of work")
        lowered = question.at(bias)
        if has_data and lowered.may_be_empty(bias):
            return False
        holds = True
        for sign in (-1, 1):
            goal = threshold_on(thresholds, sign)
            if holds and goal is not None:
                found = lowered.reach(bias, sign, goal)
                holds = found is not None and allows(thresholds, sign, found.outer)
        if bias is not None:
            work += lowered.work_done(bias)
        return holds

    return search_tipping(question, holds_at)


def bias_curve(question: Question, marked: list[float]) -> tuple[CurvePoint, ...]:
    """The bounds at biases from the least one to past those that are marked. Empty where that is out of reach."""
    try:
        least = question.least_bias
        if least is None:
            return ()
        finite = [bias for bias in marked if bias < math.inf]
        reach = min(max([_CURVE_REACH, *(2 * bias / float(least) for bias in finite)]), 1e12)
        steps = (reach ** (step / _CURVE_POINTS) for step in range(_CURVE_POINTS + 1))
        biases = {least * Fraction(step).limit_denominator(1000) for step in steps}
        biases |= {Fraction(bias) for bias in finite if least < bias < least * reach}
        curve = []
        for bias in sorted(biases):
            lower, upper = (question.under_bias.reach(bias, sign) for sign in (-1, 1))
            if lower is not None and upper is not None:
                curve.append(CurvePoint(float(bias), as_float(lower.outer), as_float(upper.outer)))
    except UndecidedError:
        return ()
    return tuple(curve)

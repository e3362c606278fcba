"""A claim's deciding interval, and how it moves with `bias`: its limits, its tipping points and its curve."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Protocol

from safeprob_cli.claims.bounds.span import Span
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimResult, ClaimVerdict, CurvePoint, Interval, Reading
from safeprob_cli.claims.thresholds import threshold_on, verdict_on
from safeprob_cli.claims.tipping import EndAt, find_tipping
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.credal import MAX_WORK
from safeprob_cli.model.detail import Detail
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

_CURVE_POINTS = 24
_CURVE_REACH = 20
"""A curve runs to at least this multiple of the least bias, and to twice the biases that it marks."""


def with_sensitivity(question: Question, result: ClaimResult, detail: Detail) -> ClaimResult:
    """For a claim that has bounds. Under `confidence`, its limits become the deciding interval."""
    bounds = _BoundsUnderBias(question)
    if not detail.verdict_only:
        result = replace(result, tipping=find_tipping(question, bounds.against_thresholds, digits=10))
    if result.verdict is ClaimVerdict.UNDECIDED and result.tipping is not None and result.tipping.status == "always":
        result = replace(result, verdict=ClaimVerdict.HOLDS, reason=None)  # Rounded odds then make no difference.
    deciding: Deciding = bounds
    if question.spec.confidence is not None:
        from safeprob_cli.claims.intervals.confidence import QuestionLimits, confidence_limits

        try:
            deciding = limits = QuestionLimits(question)
            result = _judged_by_limits(replace(result, confidence=confidence_limits(limits, result, detail)))
        except UndecidedError as error:
            # Wider limits would not hold where the bounds do not, but they might not refute.
            verdict = ClaimVerdict.UNPROVEN if result.holds is False else result.verdict and ClaimVerdict.UNDECIDED
            return replace(result, verdict=verdict, reason=str(error))
    if result.verdict is ClaimVerdict.UNPROVEN and question.bias is not None and not result.given_may_be_empty:
        result = replace(result, readings=tuple(_disagreeing_readings(question, deciding)))
    return replace(result, curve=_curve(question, result, deciding.end)) if detail.charts else result


class Deciding(Protocol):
    """The interval that decides a claim, at any `bias`."""

    def end(self, bias: Fraction | None, sign: int, span: Span | None = None) -> Number:
        """Its upper (sign 1) or lower (-1) end, over all the claim's readings or those of `span`."""


class _BoundsUnderBias:
    def __init__(self, question: Question) -> None:
        self._question, self._work = question, 0

    def end(self, bias: Fraction | None, sign: int, span: Span | None = None, goal: Fraction | None = None) -> Number:
        """All calls share one limit of work."""
        if self._work > MAX_WORK:
            raise UndecidedError("the search over `bias` reached its limit of work")
        span = span or self._question.at(bias)
        before = sum(claim.work_done(bias) for claim in span.claims)
        found = span.extreme(bias, sign, goal)
        self._work += sum(claim.work_done(bias) for claim in span.claims) - before
        return sign * math.inf if found is None else found.reach.outer

    def against_thresholds(self, bias: Fraction | None, sign: int) -> Number:
        """A value on the same side of the threshold as the bound. No claim holds where its cases may not exist."""
        question = self._question
        if question.source.has_counts and question.at(bias).may_be_empty(bias):
            return sign * math.inf
        return self.end(bias, sign, goal=threshold_on(question.statement.thresholds, sign))


def _judged_by_limits(result: ClaimResult) -> ClaimResult:
    """Limits contain the bounds, so they never pass a claim that the bounds do not."""
    limits = result.deciding_interval
    if limits is None or not result.thresholds or result.given_may_be_empty:
        return result
    verdict = verdict_on(result.thresholds, limits, limits)
    if verdict is ClaimVerdict.HOLDS and result.verdict is not ClaimVerdict.HOLDS:
        return result
    return replace(result, verdict=verdict, reason=None)


def _disagreeing_readings(question: Question, deciding: Deciding) -> Iterator[Reading]:
    """The verdict under each choice of what "at random" conditions on, if there are two and they differ."""
    span, readings = question.under_bias, []
    given = [claim.table.baseline.given if claim.table.baseline else () for claim in span.claims]
    for names in dict.fromkeys(given) if len(set(given)) > 1 else ():
        claims = [claim for claim, own in zip(span.claims, given, strict=True) if own == names]
        ends = Interval(*(deciding.end(question.bias, sign, Span(claims, span.within)) for sign in (-1, 1)))
        readings.append(Reading(names, ends, verdict_on(question.statement.thresholds, ends, ends)))
    if len({reading.verdict for reading in readings}) > 1:
        yield from readings


def _curve(question: Question, result: ClaimResult, end_at: EndAt) -> tuple[CurvePoint, ...]:
    """The deciding interval from the least bias to past the tipping point. Empty for a claim that does not tip."""
    tipping = result.deciding.tipping
    if tipping is None or tipping.bias is None:
        return ()
    least = question.under_bias.least_bias
    assert least is not None
    marked = [bias for bias in (tipping.bias, as_float(question.bias or 1)) if bias < math.inf]
    reach = min(max(_CURVE_REACH, 2 * max(marked) / float(least)), 1e12)
    steps = (reach ** (step / _CURVE_POINTS) for step in range(_CURVE_POINTS + 1))
    biases = {least * Fraction(step).limit_denominator(1000) for step in steps}
    biases |= {Fraction(bias) for bias in marked if least < bias < least * reach}
    try:
        ends = {bias: [as_float(end_at(bias, sign)) for sign in (-1, 1)] for bias in sorted(biases)}
    except UndecidedError:
        return ()
    return tuple(CurvePoint(float(bias), lower, upper) for bias, (lower, upper) in ends.items())

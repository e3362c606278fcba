"""Limits that allow for sampling error: they cover the population's whole range of values for a claim."""

import contextlib
import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimResult, ConfidenceLimits, Ends
from safeprob_cli.claims.sampling import remarks
from safeprob_cli.claims.sampling.claim_limits import ClaimLimit, ClaimLimits
from safeprob_cli.claims.sampling.declared_range import declared_range
from safeprob_cli.claims.sampling.estimands import Estimand, at_random_estimand, bounds_estimand, complete_case_estimand
from safeprob_cli.claims.sampling.pooling import pooled
from safeprob_cli.claims.sampling.tipping import limits_tipping
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_SAMPLED_CASES, MIN_TAIL
from safeprob_cli.model.events import Asked
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float, total

_DIGITS = 10
"""Of a limit. Past them, the order in which floats were summed would show."""


def confidence_limits(question: Question, result: ClaimResult) -> ConfidenceLimits:
    """Widens the bounds of `result`, which are those of the sample. Raises UndecidedError with the reason if it cannot.

    Each limit may err with half of the chance that the level leaves, which the groups of a `by` share.
    """
    level, bounds = question.spec.confidence, result.bounds
    assert level is not None and bounds is not None
    of_bounds = BoundLimits(question)
    ends = [of_bounds.limit(question.spec.bias, sign) for sign in (-1, 1)]
    lower, upper = ends
    limits = Ends(min(lower.value, bounds.lower), max(upper.value, bounds.upper))
    estimate, complete_cases = _usual_figures(pooled(question), result, limits)
    return ConfidenceLimits(
        level,
        *limits,
        method=remarks.method_name(question, ends),
        tipping=limits_tipping(question, lambda bias, sign: of_bounds.limit(bias, sign).value, result.tipping),
        degrees_of_freedom=_rounded(remarks.degrees_of_freedom(ends)),
        effective_size=_rounded(remarks.effective_size(ends)),
        estimate=estimate,
        complete_cases=complete_cases,
        remarks=tuple(remarks.remarks_on(question, ends)),
    )


class BoundLimits:
    """The limits of a claim's bounds, at any `bias`."""

    def __init__(self, question: Question) -> None:
        self._unpooled, self._question, self._tail = question, pooled(question), _checked_tail(question)
        self._known: dict[tuple[Fraction | None, int], ClaimLimit] = {}

    @cached_property
    def _without_bias(self) -> ClaimLimits:
        return ClaimLimits(bounds_estimand(self._question, under_bias=False), self._tail)

    @cached_property
    def _under_bias(self) -> ClaimLimits:
        return ClaimLimits(bounds_estimand(self._question, under_bias=True), self._tail)

    @cached_property
    def _range(self) -> Ends:
        return declared_range(self._question)

    def limit(self, bias: Fraction | None, sign: int) -> ClaimLimit:
        """The upper (sign 1) or lower (-1) one. A `bias` never gives a wider one than the worst case does."""
        if (bias, sign) not in self._known:
            if bias is None:
                found = self._without_bias.limit(None, sign)
                widest = found._replace(value=self._range.upper if sign > 0 else self._range.lower)
            else:
                found, widest = self._under_bias.limit(bias, sign), self.limit(None, sign)
            found = found._replace(value=_outwards(found.value + self._lost_by_pooling(bias, sign), sign))
            self._known[bias, sign] = widest if sign * widest.value < sign * found.value else found
        return self._known[bias, sign]

    def _lost_by_pooling(self, bias: Fraction | None, sign: int) -> Number:
        """Bins keep totals, but a `bias` also tilts the values within a bin."""
        if bias is None or self._question is self._unpooled:
            return Fraction(0)
        exact, binned = (own.under_bias.reach(bias, sign) for own in (self._unpooled, self._question))
        if exact is None or binned is None or exact.outer == binned.outer:
            return Fraction(0)
        return sign * max(sign * as_float(exact.outer - binned.outer), 0.0)


def _checked_tail(question: Question) -> float:
    """The chance with which one limit may err."""
    level = question.spec.confidence
    assert level is not None
    if question.statement.mentions(Asked):
        raise UndecidedError("a claim that mentions `task` has no confidence limits, as no counts of tasks are given")
    table = question.without_bias.table
    if total(table.cases) > MAX_SAMPLED_CASES * table.case_scale:
        raise UndecidedError(f"confidence limits take at most {MAX_SAMPLED_CASES:,} cases")
    tail = (1 - level) / 2 / question.groups
    if tail < MIN_TAIL:
        raise UndecidedError(f"confidence limits take no level within {float(2 * MIN_TAIL * question.groups):g} of 1")
    return float(tail)


def figure_limits(question: Question, estimand: Estimand) -> Ends:
    """For a figure that fills the gaps in one way."""
    limits = ClaimLimits(estimand, _checked_tail(question))
    return Ends(*(_outwards(limits.limit(Fraction(1), sign).value, sign) for sign in (-1, 1)))


def _usual_figures(question: Question, result: ClaimResult, limits: Ends) -> tuple[Ends | None, Ends | None]:
    """The limits of the at-random and the complete-case figure. None where there is none, or they are out of reach."""
    has_estimate = result.at_random.value is not None and result.at_random.allowed
    if has_estimate and result.incomplete == 0 and question.only_counts and not question.spec.assumptions:
        return limits, limits
    estimate = complete_cases = None
    if has_estimate:
        with contextlib.suppress(UndecidedError):
            estimate = figure_limits(question, at_random_estimand(question, question.under_bias))
    if result.complete_cases is not None:
        with contextlib.suppress(UndecidedError):
            complete_cases = figure_limits(question, complete_case_estimand(question))
    return estimate, complete_cases


def _outwards(value: Number, sign: int) -> Number:
    """A float is rounded outwards, past any noise in its last bits."""
    if isinstance(value, Fraction) or math.isinf(value):
        return value
    if math.isnan(value):
        raise UndecidedError("its confidence limits cannot be worked out in floating point")
    context = Context(_DIGITS, ROUND_CEILING if sign > 0 else ROUND_FLOOR)
    rounded = float(context.create_decimal(f"{value:.13g}"))
    return rounded + 0.0  # This turns -0.0 into 0.0.


def _rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.6g}")

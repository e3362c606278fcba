"""Limits that allow for sampling error: they cover the population's whole range of values for a claim."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.bounds.span import Span
from safeprob_cli.claims.cells.source import ANYTHING
from safeprob_cli.claims.estimates import at_random_claim, complete_case_claim
from safeprob_cli.claims.intervals.limit import ClaimLimit, Limit, Limits
from safeprob_cli.claims.intervals.methods import LINEARISED, STUDENT
from safeprob_cli.claims.intervals.mover import WELCH
from safeprob_cli.claims.question import Question, tail_of
from safeprob_cli.claims.result import ClaimResult, ConfidenceLimits, Interval
from safeprob_cli.claims.thresholds import all_meet
from safeprob_cli.claims.tipping import find_tipping, rising_biases
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_SAMPLED_CASES
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.events import Asked
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float, total

_DIGITS = 10
"""Of a limit. Past them, the order in which floats were summed would show."""


class QuestionLimits:
    """The limits of a claim's bounds, at any `bias`. Raises UndecidedError with the reason where there are none.

    Each may err with half of the chance that the level leaves, which the groups of a `by` share.
    """

    def __init__(self, question: Question, light_tails: bool | None = None) -> None:
        """The tails are light as the spec says, unless this is given."""
        quantity = question.statement.quantity
        numbers = quantity.numbers if quantity.takes_light_tails else ()
        is_declared_light = bool(numbers) and all(number.light_tails for number in numbers)
        self.light_tails = is_declared_light if light_tails is None else light_tails
        self.question, self.binned, self.tail = question, question.binned, _checked_tail(question)
        self._methods: dict[LoweredClaim, Limits] = {}
        self._known: dict[tuple[LoweredClaim, Fraction | None, int], ClaimLimit] = {}

    def end(self, bias: Fraction | None, sign: int, span: Span | None = None) -> Number:
        return self.limit(bias, sign, span).value

    def interval(self) -> Interval:
        """Under the spec's own `bias`."""
        return Interval(*(self.end(self.question.bias, sign) for sign in (-1, 1)))

    def limit(self, bias: Fraction | None, sign: int, span: Span | None = None) -> ClaimLimit:
        """The upper (sign 1) or lower (-1) one over all readings, or those of `span`. Assuming more never widens it."""
        claims = [claim for claim in (span or self.binned.at(bias)).claims if sign in claim.signs]
        found = max((self._growing(claim, bias, sign) for claim in claims), key=lambda limit: sign * limit.value)
        found = found._replace(value=_outwards(found.value + self._lost_by_binning(bias, sign), sign))
        if bias is not None:
            widest = self.limit(None, sign)
        elif self._relaxed is not None:
            widest = self._relaxed[sign]
        else:
            widest = found._replace(value=self._range.upper if sign > 0 else self._range.lower)
        return widest if sign * widest.value < sign * found.value else found

    def of_figure(self, claim: LoweredClaim) -> Interval:
        """The limits of a figure that fills the gaps in one way."""
        method = claim.limits(self.tail, self.light_tails, None)
        return Interval(*(_outwards(method.limit(Fraction(1), sign).value, sign) for sign in (-1, 1)))

    def _growing(self, claim: LoweredClaim, bias: Fraction | None, sign: int) -> ClaimLimit:
        """A linearised limit can overshoot and fall back as the bias grows. So it is kept between those at the nearest
        of `rising_biases`, each of which is the widest so far. A limit at a greater bias is a limit at this one too.
        """
        found = self._plain(claim, bias, sign)
        if bias is None:
            return found
        widest = -math.inf
        with contextlib.suppress(UndecidedError):
            # Where the assumptions need some bias, the least leaves one member, whose multipliers mean nothing.
            least = claim.least_bias or bias
            for knot in itertools.islice(rising_biases(least), int(least > 1), None):
                below, widest = widest, max(widest, sign * self._plain(claim, knot, sign).value)
                if knot >= bias:
                    return found._replace(value=sign * min(max(sign * found.value, below), widest))
        return found

    def _plain(self, claim: LoweredClaim, bias: Fraction | None, sign: int) -> ClaimLimit:
        if (claim, bias, sign) not in self._known:
            found = self._method(claim, bias).limit(bias, sign)
            self._known[claim, bias, sign] = found._replace(sides=[_summary(side) for side in found.sides])
        return self._known[claim, bias, sign]

    def _method(self, claim: LoweredClaim, bias: Fraction | None) -> Limits:
        if claim not in self._methods:
            worst_case = None if bias is None else self._method(self.binned.worst_case_of(claim), None)
            self._methods[claim] = claim.limits(self.tail, self.light_tails, worst_case)
        return self._methods[claim]

    @cached_property
    def _relaxed(self) -> dict[int, ClaimLimit] | None:
        relaxed = self.question.relaxed
        with contextlib.suppress(UndecidedError):
            if relaxed is not None and relaxed.bounds is not None:
                limits = QuestionLimits(relaxed, self.light_tails)
                return {sign: limits.limit(relaxed.bias, sign) for sign in (-1, 1)}
        return None

    @cached_property
    def _range(self) -> Interval:
        with contextlib.suppress(UndecidedError):
            return self.question.declared_range()
        return ANYTHING

    def _lost_by_binning(self, bias: Fraction | None, sign: int) -> Number:
        """Bins keep totals, but a `bias` also tilts the values within a bin."""
        if bias is None or self.binned is self.question:
            return Fraction(0)
        exact, binned = (own.under_bias.extreme(bias, sign) for own in (self.question, self.binned))
        if exact is None or binned is None or exact.reach.outer == binned.reach.outer:
            return Fraction(0)
        return sign * max(sign * as_float(exact.reach.outer - binned.reach.outer), 0.0)


def confidence_limits(limits: QuestionLimits, result: ClaimResult, detail: Detail) -> ConfidenceLimits:
    """Widens the bounds of `result`, which are those of the sample."""
    question, bounds, tipping = limits.question, result.bounds, result.tipping
    assert question.spec.confidence is not None and bounds is not None
    ends, interval = [limits.limit(question.bias, sign) for sign in (-1, 1)], limits.interval().spanning(bounds)
    if tipping is not None and tipping.status in ("always", "tips"):  # The limits tip no later than the bounds.
        tipping = find_tipping(question, limits.end, digits=4, most=tipping.bias or math.inf)
    estimate, complete_cases = (None, None) if detail.verdict_only else _usual_figures(limits, result, interval)
    return ConfidenceLimits(
        question.spec.confidence,
        *interval,
        method=_method_name(question, ends),
        tipping=tipping,
        degrees_of_freedom=_degrees_of_freedom(ends),
        effective_size=_effective_size(ends),
        estimate=estimate,
        complete_cases=complete_cases,
        light_tails=limits.light_tails,
        with_other_tails=_with_other_tails(limits, interval),
        remarks=tuple(_remarks_on(question, ends)),
    )


def _with_other_tails(limits: QuestionLimits, interval: Interval) -> Interval | None:
    """A mean's limits without `tails: light` if it holds only with them, and with them if it would then hold."""
    statement = limits.question.statement
    holds = all_meet(statement.thresholds, interval)
    is_mean = statement.quantity.takes_light_tails and limits.binned.at(None).claims[0].estimand.is_linear
    if not is_mean or not statement.thresholds or holds != limits.light_tails or limits.question.relaxed:
        return None
    other = QuestionLimits(limits.question, not limits.light_tails).interval()
    return other if all_meet(statement.thresholds, other) != holds else None


def _usual_figures(limits: QuestionLimits, result: ClaimResult, own: Interval) -> tuple[Interval | None, ...]:
    """The limits of the at-random and the complete-case figure. None where there is none, or they are out of reach."""
    question, has_estimate = limits.binned, result.at_random.value is not None and result.at_random.allowed
    if has_estimate and result.incomplete == 0 and question.only_counts and not question.spec.assumptions:
        return own, own
    estimate = complete_cases = None
    with contextlib.suppress(UndecidedError):
        if has_estimate and question.at_random is not None:
            estimate = limits.of_figure(at_random_claim(question.at_random))
    with contextlib.suppress(UndecidedError):
        if result.complete_cases is not None and question.data_alone is not None:
            complete_cases = limits.of_figure(complete_case_claim(question.data_alone))
    return estimate, complete_cases


def _checked_tail(question: Question) -> float:
    """The chance with which one limit may err."""
    if question.statement.mentions(Asked):
        raise UndecidedError("a claim that mentions `task` has no confidence limits, as no counts of tasks are given")
    claim = question.without_bias.claims[0]
    table = claim.table
    if total(table.cases) > MAX_SAMPLED_CASES * table.case_scale:
        raise UndecidedError(f"confidence limits take at most {MAX_SAMPLED_CASES:,} cases")
    given = table.reports_with(np.any([side.denominator[ANY_TASK] != 0 for side in claim.claim.averages], axis=0))
    return tail_of(question.spec, question.shares, float(table.cases_in(given)))


def _outwards(value: Number, sign: int) -> Number:
    """A float is rounded outwards, past any noise in its last bits."""
    if isinstance(value, Fraction) or math.isinf(value):
        return value
    if math.isnan(value):
        raise UndecidedError("its confidence limits cannot be worked out in floating point")
    context = Context(_DIGITS, ROUND_CEILING if sign > 0 else ROUND_FLOOR)
    rounded = float(context.create_decimal(f"{value:.13g}"))
    return rounded + 0.0  # This turns -0.0 into 0.0.


def _summary(limit: Limit) -> Limit:
    """A limit without its influence values, which are as long as the file."""
    bound = limit.bound
    if bound is None or not limit.is_student or (bound.is_plain and not bound.design.is_complex):
        return limit._replace(bound=None)
    return limit._replace(bound=None, method=f"{limit.method} with {LINEARISED}")


def _method_name(question: Question, ends: Sequence[ClaimLimit]) -> str:
    """How the limits were found, by the names that the literature uses."""
    name = " and ".join(sorted({side.method for end in ends for side in end.sides}))
    joints = {end.joined_by for end in ends} - {""}
    if joints == {WELCH}:
        name = name.replace(STUDENT, WELCH)
    elif joints:
        name = f"{' and '.join(sorted(joints - {WELCH}))} from {name}"
    if question.spec.any_looks:
        name += ", at any number of looks"
    return name if question.shares == 1 else f"{name}, Bonferroni over {question.shares:,} groups"


def _degrees_of_freedom(ends: Sequence[ClaimLimit]) -> float | None:
    """The fewest that a limit rests on."""
    return _least([side.degrees_of_freedom for end in ends for side in end.sides])


def _effective_size(ends: Sequence[ClaimLimit]) -> float | None:
    """Of the sides together, at the end where it is smaller."""
    return _least([sum(side.effective_size or 0.0 for side in end.sides) or None for end in ends])


def _least(values: Sequence[float | None]) -> float | None:
    least = min((value for value in values if value is not None), default=None)
    return None if least is None else float(f"{least:.6g}")


def _remarks_on(question: Question, ends: Sequence[ClaimLimit]) -> Iterator[str]:
    cases = question.spec.cases
    has_whole_weights = cases and cases.design and cases.design.weighted and cases.design.whole_weights
    if cases is not None and has_whole_weights and total(cases.weight) > cases.scale * total(cases.size):
        yield (
            "Each row counts as one sampled case, whatever its `weight`. If these whole weights say how many "
            "cases a row stands for, name the column under `count`, which narrows the limits."
        )
    yield from dict.fromkeys(remark for end in ends for side in end.sides for remark in side.remarks)

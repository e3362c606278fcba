"""How far from missing at random the data must be to overturn a claim."""

import math
from collections.abc import Callable
from fractions import Fraction

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import CurvePoint, Tipping
from safeprob_cli.claims.thresholds import allows, threshold_on
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.credal import MAX_WORK
from safeprob_cli.model.statements import Quantile
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.numerics.threshold import PRECISION, simplest_between, threshold

_SECANT_STEPS = 10
"""A guess that has not settled by then is dropped for bisection."""
_CURVE_POINTS = 24
_CURVE_REACH = 20
"""A curve runs to at least this multiple of the least bias, and to twice the biases that it marks."""


def find_tipping(question: Question) -> Tipping | None:
    """The `bias` at which the bounds stop meeting the thresholds, to nine digits.

    None for a claim without thresholds, or where there are no odds for `bias` to bound. A rounded baseline is taken
    as it stands.
    """
    if not question.statement.thresholds or not question.takes_bias:
        return None
    claim = _ClaimUnderBias(question)
    try:
        if claim.holds_at(None):
            return Tipping("always")
        least = question.least_bias
        if least is None or not claim.holds_at(least):
            return Tipping("never")
        is_smooth = not isinstance(question.statement.quantity, Quantile)
        guess = _secant(claim.margin_at, least) if is_smooth else None
        bracket = _bracket_guess(claim.holds_at, guess, least)
        if bracket is None:
            bracket = threshold(lambda bias: not claim.holds_at(bias), least)
    except UndecidedError as error:
        return Tipping("undecided", reason=str(error))
    return Tipping("tips", math.inf if bracket is None else float(simplest_between(*bracket)))


class _ClaimUnderBias:
    """A claim's bounds against its thresholds, at one bias after another. They share one limit of work."""

    def __init__(self, question: Question) -> None:
        self._question, self._thresholds = question, question.statement.thresholds
        goals = {sign: threshold_on(self._thresholds, sign) for sign in (-1, 1)}
        self._goals = {sign: goal for sign, goal in goals.items() if goal is not None}
        self._work = 0

    def holds_at(self, bias: Fraction | None) -> bool:
        """None is the worst case. Once this is false, it stays so at every greater bias."""
        if self._question.source.has_counts() and self._question.at(bias).may_be_empty(bias):
            return False
        return all(allows(self._thresholds, sign, self._bound(bias, sign, goal)) for sign, goal in self._goals.items())

    def margin_at(self, bias: Fraction) -> float:
        """How far the bounds lie within the nearest threshold. It is 0 at the tipping point."""
        return min(sign * as_float(goal - self._bound(bias, sign, None)) for sign, goal in self._goals.items())

    def _bound(self, bias: Fraction | None, sign: int, goal: Fraction | None) -> Number:
        if self._work > MAX_WORK:
            raise UndecidedError("the search over `bias` reached its limit of work")
        lowered = self._question.at(bias)
        before = lowered.work_done(bias)
        found = lowered.reach(bias, sign, goal)
        self._work += lowered.work_done(bias) - before
        return sign * math.inf if found is None else found.outer


def _secant(margin_at: Callable[[Fraction], float], least: Fraction) -> float | None:
    """A guess at the root, by the secant method on 1 / (1 + bias), in which a bound is nearly linear."""
    start = 1 / (1 + float(least))
    earlier, later = start, start / 2
    margins = margin_at(least), margin_at(Fraction(1 / later - 1))
    for _ in range(_SECANT_STEPS):
        if margins[0] == margins[1] or not all(map(math.isfinite, margins)):
            return None
        step = margins[1] * (later - earlier) / (margins[1] - margins[0])
        earlier, later = later, max(later - step, later / 16)
        if later > start:
            return None
        if abs(later - earlier) < float(PRECISION) * later / 10:
            return 1 / later - 1
        margins = margins[1], margin_at(max(Fraction(1 / later - 1), least))
    return None


def _bracket_guess(
    holds_at: Callable[[Fraction], bool], guess: float | None, least: Fraction
) -> tuple[Fraction, Fraction] | None:
    """Two biases beside the guess, if the claim tips between them. A bad guess never changes the answer."""
    if guess is None:
        return None
    low, high = (Fraction(guess) * (1 + sign * PRECISION / 2) for sign in (-1, 1))
    low = max(low, least)
    return (low, high) if holds_at(low) and not holds_at(high) else None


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

"""The least and the greatest value of a claim over any credal set."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.claims.result import Ends
from safeprob_cli.claims.values import RankedValues, claim_value, extreme_contrast, with_infinity
from safeprob_cli.credal.credal_set import CredalSet, combine, excess
from safeprob_cli.credal.difference import PRECISION, Ratio, greatest_difference, member_for_aims
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.limits.claims import MAX_RATIO_STEPS
from safeprob_cli.model.problem import Gains, LinearRatio, LinearStatement
from safeprob_cli.model.statements import Contrast, Quantile, Statement
from safeprob_cli.numerals import Number

ROUNDING = Fraction(1, 10**9)
"""How far a probability that rests on a rounded baseline may be off."""


class Reach(NamedTuple):
    """An extreme lies between `inner`, which the witness has, and `outer`, which no member passes."""

    inner: Number
    outer: Number
    witness: Callable[[], Member]


class _SideEnd(NamedTuple):
    value: Number
    aim: Gains
    """A linear function that is greatest where the side takes this value."""


def reach(
    credal: CredalSet, statement: Statement, lowered: LinearStatement, sign: int, goal: Fraction | None = None
) -> Reach | None:
    """The greatest (sign 1) or least (-1) value; None if what is given can never happen.

    With a `goal`, the search may stop once it is known on which side of that the extreme lies.
    """
    is_quantile = isinstance(statement.quantity, Quantile)
    if lowered.versus is None and not is_quantile:
        found = credal.extreme(lowered.quantity.numerator, lowered.quantity.denominator, sign)
        if found is None:
            return None
        value = with_infinity(statement, lowered.quantity, found.value)
        return Reach(value, value, lambda: found.member)
    if statement.contrast is Contrast.DIFFERENCE and not is_quantile:
        return _difference(credal, statement, lowered, sign, goal)
    return _from_each_side(credal, statement, lowered, sign)


def _scaled(ratio: Ratio, factor: Fraction) -> Ratio:
    numerator, denominator = ratio
    return combine((factor.numerator, numerator)), combine((factor.denominator, denominator))


def _difference(
    credal: CredalSet, statement: Statement, lowered: LinearStatement, sign: int, goal: Fraction | None
) -> Reach | None:
    assert lowered.versus is not None
    first = _scaled(lowered.quantity.functions, Fraction(sign))
    second = _scaled(lowered.versus.functions, sign * statement.times)
    found = greatest_difference(credal, first, second, None if goal is None else sign * goal)
    if found is None:
        return None
    inner, outer = (with_infinity(statement, lowered.quantity, sign * end) for end in (found.inner, found.outer))
    return Reach(inner, outer, lambda: found.member)


def _from_each_side(credal: CredalSet, statement: Statement, lowered: LinearStatement, sign: int) -> Reach | None:
    """Each side goes to its own extreme. That is sharp if one member takes both there at once."""
    sides = lowered.averages
    if not all(credal.greatest(side.denominator) for side in sides):
        return None
    if lowered.versus is None:
        chosen = [_side_end(credal, statement, lowered.quantity, sign)]
        return _attained(credal, statement, lowered, chosen, chosen[0].value)

    ends = [{end: _side_end(credal, statement, side, end) for end in (-1, 1)} for side in sides]
    first, second = (Ends(own[-1].value, own[1].value) for own in ends)
    corner = extreme_contrast(statement, first, second, sign)
    chosen = [own[end] for own, end in zip(ends, corner.signs, strict=True)]
    found = _attained(credal, statement, lowered, chosen, corner.value)
    is_sharp = found.inner == found.outer
    if is_sharp or isinstance(statement.quantity, Quantile) or not _is_regular(statement, first, second):
        return found
    return _tightened(credal, statement, lowered, sign, found, second.lower)


def _attained(
    credal: CredalSet, statement: Statement, lowered: LinearStatement, ends: list[_SideEnd], outer: Number
) -> Reach:
    """How near to `outer` one member comes that aims at an end of each side."""
    member = member_for_aims(credal, [end.aim for end in ends], [side.denominator for side in lowered.averages])
    inner = claim_value(statement, lowered, member.value)
    return Reach(outer if inner is None else inner, outer, lambda: member)


def _side_end(credal: CredalSet, statement: Statement, side: LinearRatio, sign: int) -> _SideEnd:
    """The greatest (sign 1) or least (-1) value of one side, which must be able to happen."""

    def extreme(numerator: Gains, direction: int) -> Fraction:
        found = credal.extreme(numerator, side.denominator, direction)
        assert found is not None
        return found.value

    if not isinstance(statement.quantity, Quantile):
        value = extreme(side.numerator, sign)
        return _SideEnd(with_infinity(statement, side, value), excess(side.numerator, side.denominator, value, sign))

    # A quantile is greatest where the cumulative chances are least.
    ranked, level = RankedValues(side), statement.quantity.level
    rank = ranked.first_to_reach(cautious_level(level, sign, credal.exact), lambda up_to: extreme(up_to, -sign))
    below = ranked.up_to(rank - 1 if sign > 0 else rank)
    return _SideEnd(with_infinity(statement, side, ranked[rank]), excess(below, side.denominator, level, -sign))


def cautious_level(level: Fraction, sign: int, exact: bool) -> Fraction:
    """A quantile's level, moved so that rounding cannot pull its upper (sign 1) or lower (-1) bound inwards."""
    return level if exact else min(max(level + sign * ROUNDING, level / 2), Fraction(1))


def _is_regular(statement: Statement, first: Ends, second: Ends) -> bool:
    """Whether a quotient's sides are finite, and the one that it divides by is positive."""
    ceiling = 1 if statement.contrast is Contrast.ODDS_RATIO else math.inf
    return second.lower > 0 and all(ends.lower > -math.inf and ends.upper < ceiling for ends in (first, second))


def _tightened(
    credal: CredalSet, statement: Statement, lowered: LinearStatement, sign: int, found: Reach, least_divisor: Number
) -> Reach:
    """Dinkelbach's iteration on the quotient t of two sides that share reports: each step maximises first - t * second.

    Odds are a ratio of linear functions too, and no smaller than the chance, so an odds ratio is found likewise.
    """
    sides: list[Ratio] = [side.functions for side in lowered.averages]
    if statement.contrast is Contrast.ODDS_RATIO:
        sides = [(top, combine((1, bottom), (-1, top))) for top, bottom in sides]
    for _ in range(MAX_RATIO_STEPS):
        quotient = Fraction(found.inner)
        step = greatest_difference(credal, _scaled(sides[0], Fraction(sign)), _scaled(sides[1], sign * quotient))
        assert step is not None
        room_left = max(step.outer, Fraction(0)) / least_divisor
        outer = sign * min(sign * found.outer, sign * quotient + room_left)
        inner = claim_value(statement, lowered, step.member.value)
        if inner is None or sign * (inner - quotient) <= PRECISION * abs(quotient):
            return found._replace(outer=outer)
        found = Reach(inner, outer, _constant(step.member))
    return found


def _constant(member: Member) -> Callable[[], Member]:
    return lambda: member

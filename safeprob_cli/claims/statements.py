"""The range of a statement over a credal set, and whether it meets its bounds."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.credal.credal_set import CredalSet, combine
from safeprob_cli.credal.difference import Enclosure, Ratio, greatest_difference
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.credal.reduction import Merged, can_merge
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import LinearRatio, LinearStatement

ROUNDING = Fraction(1, 10**9)
"""How far a bound that rests on a rounded reference may be off, for a quantity that ranges over 1."""

_TESTS = {
    -1: {"equals": operator.ge, "at_least": operator.ge, "above": operator.gt},
    1: {"equals": operator.le, "at_most": operator.le, "below": operator.lt},
}


class Question(NamedTuple):
    """A statement, in the smallest problem that has the same answer to it."""

    family: CredalFamily
    statement: LinearStatement
    whole: Callable[[Member], Member]
    """A member of that problem as one of the spec's own."""


def question(solver: ProblemSolver, statement: LinearStatement) -> Question:
    def reduce() -> Question:
        if not can_merge(solver.problem, [statement]):
            return Question(solver.family, statement, lambda member: member)
        merged = Merged(solver.family, [statement])
        return Question(
            merged, merged.restate(statement), lambda member: solver.credal.member_with(merged.expand(member.mass))
        )

    return solver.remember(statement.path, reduce)


def _scaled(average: LinearRatio, factor: Fraction) -> Ratio:
    return combine((factor.numerator, average.numerator)), combine((factor.denominator, average.denominator))


def extreme(credal: CredalSet, statement: LinearStatement, sign: int, goal: Fraction | None = None) -> Enclosure | None:
    """The greatest (sign 1) or least (-1) value; None if what is given can never happen.

    With a `goal`, an enclosure may be only as narrow as it takes to tell on which side of that the value lies.
    """
    if statement.versus is None:
        found = credal.extreme(statement.quantity.numerator, statement.quantity.denominator, sign)
        return found and Enclosure(found.value, found.value, found.member)
    sides = _scaled(statement.quantity, Fraction(sign)), _scaled(statement.versus, sign * statement.times)
    greatest = greatest_difference(credal, *sides, None if goal is None else sign * goal)
    return greatest and Enclosure(sign * greatest.inner, sign * greatest.outer, greatest.member)


def value_under(statement: LinearStatement, member: Member) -> Fraction | None:
    """None where the member gives what is given no chance."""
    value = Fraction(0)
    for average, factor in ((statement.quantity, Fraction(1)), (statement.versus, -statement.times)):
        if average is not None:
            if not (size := member.value(average.denominator)):
                return None
            value += factor * member.value(average.numerator) / size
    return value


def bound_on(statement: LinearStatement, sign: int) -> Fraction | None:
    """The tightest of the statement's bounds from above (sign 1) or below (-1)."""
    bounds = [sign * bound for key, bound in statement.bounds.items() if key in _TESTS[sign]]
    return sign * min(bounds) if bounds else None


def allows(statement: LinearStatement, sign: int, value: Fraction | float) -> bool:
    """Whether a value meets the statement's bounds on one side."""
    return all(_TESTS[sign][key](value, bound) for key, bound in statement.bounds.items() if key in _TESTS[sign])


def side_holds(statement: LinearStatement, sign: int, found: Enclosure, exact: bool = True) -> bool | None:
    """None where an enclosure, or rounding, straddles the bound."""
    slack = 0 if exact else ROUNDING * (statement.quantity.most - statement.quantity.least) * (1 + abs(statement.times))
    if allows(statement, sign, found.outer + sign * slack):
        return True
    return None if allows(statement, sign, found.inner - sign * slack) else False


def both(first: bool | None, second: bool | None) -> bool | None:
    return False if first is False or second is False else first and second

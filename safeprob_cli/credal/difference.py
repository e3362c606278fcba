"""The greatest difference of two ratios over a credal set. It can lie inside the set, away from every vertex.

It is exact where both denominators are fixed, or where one member takes both ratios to their ends. Otherwise
branch and bound on the second ratio r encloses it. On a range of r, the difference is at most U if

    N1 - (U + r) D1 - m(r) (N2 - r D2) <= 0   for every member,

for some m(r). With m linear, the left side is quadratic in r, so its three Bernstein coefficients bound it, and
each of those is one call of `maximize`. A small linear program over the members seen so far proposes U and m.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from safeprob_cli.credal.credal_set import CredalSet, combine, excess
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.limits.credal import MAX_ENCLOSURE_STEPS
from safeprob_cli.model.problem import Gains
from safeprob_cli.numerics.lp.polytope import Polytope, Row
from safeprob_cli.numerics.ratios import dot
from safeprob_cli.numerics.threshold import simplest_between

PRECISION = Fraction(1, 10**10)
"""The width of an enclosure, for ratios that range over 1."""

_ROOT_BITS = 64
"""The precision of a square root. It only proposes a member, whose value is then exact."""
_SLIVER = Fraction(1, 2**128)
"""The share of another member that is mixed in, to make a ratio defined without moving the other one much."""

Ratio = tuple[Gains, Gains]
"""A numerator and a denominator."""


class _Totals(NamedTuple):
    """N1, D1, N2 and D2 under one member; or the weights of a combination of those four functions."""

    n1: Fraction
    d1: Fraction
    n2: Fraction
    d2: Fraction

    @property
    def is_defined(self) -> bool:
        return self.d1 != 0 and self.d2 != 0


class Enclosure(NamedTuple):
    """An extreme lies between the value `inner`, which `member` has, and `outer`, which no member passes."""

    inner: Fraction
    outer: Fraction
    member: Member


def greatest_difference(
    credal: CredalSet, first: Ratio, second: Ratio, goal: Fraction | None = None
) -> Enclosure | None:
    """None if a denominator is always 0. With a `goal`, stop once it is known on which side of it the answer lies."""
    search = _DifferenceSearch(credal, (*first, *second))
    first_size, second_size = _fixed_value(credal, first[1]), _fixed_value(credal, second[1])
    if first_size and second_size:
        search.visit(_Totals(1 / first_size, Fraction(0), -1 / second_size, Fraction(0)))
        return search.best

    first_most = credal.extreme(*first, 1)
    second_least, second_most = credal.extreme(*second, -1), credal.extreme(*second, 1)
    if first_most is None or second_least is None or second_most is None:
        return None
    aims = [excess(*first, first_most.value), excess(*second, second_least.value, -1)]
    search.add(member_for_aims(credal, aims, [first[1], second[1]]))
    if search.best is not None and search.best.inner == first_most.value - second_least.value:
        return search.best
    for extreme in (first_most, second_least, second_most):
        search.add(extreme.member)
    return search.enclose(first_most.value, second_least.value, second_most.value, goal)


def member_for_aims(credal: CredalSet, aims: Sequence[Gains], denominators: Sequence[Gains]) -> Member:
    """A member that makes the sum of the aims greatest. Ties go to large denominators, so that ratios are defined."""
    before_all_else = 2**128
    terms = [(before_all_else, aim) for aim in aims] + [(1, denominator) for denominator in denominators]
    return credal.maximize(combine(*terms))


def _fixed_value(credal: CredalSet, gains: Gains) -> Fraction | None:
    """The value that all members give a function; None if they differ."""
    most, least = credal.greatest(gains), -credal.greatest(combine((-1, gains)))
    return most if most == least else None


class _DifferenceSearch:
    """The members seen so far, and the greatest difference that they or their mixtures attain."""

    def __init__(self, credal: CredalSet, functions: tuple[Gains, ...]) -> None:
        self.credal, self.functions = credal, functions
        self.pool: dict[_Totals, Member] = {}
        self.best: Enclosure | None = None

    def visit(self, direction: _Totals) -> Fraction:
        """The greatest value of a combination of the four functions. The member that has it joins the pool."""
        unit = math.lcm(*(weight.denominator for weight in direction))
        terms = [(int(weight * unit), gains) for weight, gains in zip(direction, self.functions, strict=True)]
        member = self.credal.maximize(combine(*terms))
        return dot(direction, self.add(member))

    def add(self, member: Member) -> _Totals:
        """Remember a member, and try the edges from it to the others: the greatest difference is on an edge."""
        totals = _Totals(*map(member.value, self.functions))
        if totals in self.pool:
            return totals
        self._offer(totals, lambda: member)
        if self.credal.convex:
            for other, partner in self.pool.items():
                for share in _turning_points(totals, other):
                    mixed = _Totals(*(own + share * (far - own) for own, far in zip(totals, other, strict=True)))
                    self._offer(mixed, partial(member.mixed, partner, share))
        self.pool[totals] = member
        return totals

    def _offer(self, totals: _Totals, make_member: Callable[[], Member]) -> None:
        if totals.is_defined:
            value = totals.n1 / totals.d1 - totals.n2 / totals.d2
            if self.best is None or value > self.best.inner:
                self.best = Enclosure(value, value, make_member())

    def enclose(self, first_most: Fraction, low: Fraction, high: Fraction, goal: Fraction | None) -> Enclosure | None:
        """Branch and bound on the second ratio, which lies from `low` to `high`."""
        check_budget = self.credal.budget()
        width = PRECISION * max(high - low, Fraction(1))
        open_ranges, proved = [(low, high)], []
        for _ in range(MAX_ENCLOSURE_STEPS):
            if self.best is None or not open_ranges or (goal is not None and self.best.inner > goal):
                break
            check_budget()
            start, end = open_ranges.pop()
            enough = self.best.inner + width if goal is None else max(goal, self.best.inner + width)
            bound, directions = self._propose(start, end, self.best.inner)
            if bound > enough:
                ninth = (end - start) / 9
                middle = simplest_between(start + 4 * ninth, end - 4 * ninth)  # Short fractions keep the work small.
                open_ranges += [(middle, end), (start, middle)]
            elif all(self.visit(direction) <= 0 for direction in directions):
                proved.append(bound)
            else:
                open_ranges.append((start, end))  # The member that broke the proposal is now in the pool.
        if self.best is None:
            return None
        unproved = [first_most - start for start, _ in open_ranges]
        outer = max([self.best.inner, *proved, *unproved])
        return self.best._replace(outer=min(outer, first_most - low))

    def _propose(self, start: Fraction, end: Fraction, least: Fraction) -> tuple[Fraction, list[_Totals]]:
        """The least U from `least` on that the pool allows on this range, and the functions that must stay <= 0."""
        from safeprob_cli.numerics.lp.program import LinearProgram

        # The columns are U - least, then the positive and negative parts of m(start), then those of m(end).
        rows = []
        for n1, d1, n2, d2 in self.pool:
            a, b = start * d2 - n2, end * d2 - n2
            left, right = (least + start) * d1 - n1, (least + end) * d1 - n1
            rows.append(Row({0: -d1, 1: a, 2: -a}, None, left))
            rows.append(Row({0: -d1, 3: b, 4: -b}, None, right))
            rows.append(Row({0: -2 * d1, 1: b, 2: -b, 3: a, 4: -a}, None, left + right))
        point = LinearProgram(Polytope(5, rows)).maximize({0: -1}).point
        x = [point.get(column, Fraction(0)) for column in range(5)]
        bound = least + x[0]
        return bound, _bernstein_coefficients(bound, start, end, m_start=x[1] - x[2], m_end=x[3] - x[4])


def _bernstein_coefficients(
    bound: Fraction, start: Fraction, end: Fraction, m_start: Fraction, m_end: Fraction
) -> list[_Totals]:
    """Of the quadratic at the top of this file, on a range of r. The middle one is doubled, and comes last."""
    left = _Totals(Fraction(1), -bound - start, -m_start, m_start * start)
    right = _Totals(Fraction(1), -bound - end, -m_end, m_end * end)
    middle = _Totals(Fraction(2), left.d1 + right.d1, left.n2 + right.n2, m_start * end + m_end * start)
    return [left, right, middle]


def _turning_points(one: _Totals, other: _Totals) -> Iterator[Fraction]:
    """The shares of `other`, in a mixture with `one`, near which the difference can peak.

    They lie beside an end where it is undefined, and where its slope, `c1 / D1**2 - c2 / D2**2`, is 0.
    """
    if not one.is_defined:
        yield _SLIVER
    if not other.is_defined:
        yield 1 - _SLIVER
    c1 = other.n1 * one.d1 - one.n1 * other.d1
    c2 = other.n2 * one.d2 - one.n2 * other.d2
    if c1 * c2 <= 0:
        return
    root = _square_root(c1 / c2)  # The slope is 0 where D1 = root * D2.
    above, below = root * one.d2 - one.d1, other.d1 - root * other.d2
    if above * below > 0:
        odds, leeway = above / below, Fraction(1, 10**8)
        odds = simplest_between(odds * (1 - leeway), odds * (1 + leeway))
        yield odds / (1 + odds)


def _square_root(value: Fraction) -> Fraction:
    unit = 2**_ROOT_BITS
    return Fraction(math.isqrt(value.numerator * value.denominator * unit**2), value.denominator * unit)

"""The greatest difference of two ratios over a credal set. It can lie inside the set, away from every vertex.

It is exact where both denominators are fixed, or where one member takes both ratios to their ends. Otherwise
branch and bound on the second ratio r encloses it. On a range of r, the difference is at most U if

    N1 - (U + r) D1 - m(r) (N2 - r D2) <= 0   for every member,

for some m(r). With m linear, the left side is quadratic in r, so its three Bernstein coefficients bound it, and
each of those is one call of `maximize`. A small linear program over the members seen so far proposes U and m.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.credal.credal_set import CredalSet, combine, excess
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.numerics.lp.polytope import Polytope, Row
from safeprob_cli.numerics.ratios import Ratios, dot
from safeprob_cli.numerics.threshold import simplest_between

PRECISION = Fraction(1, 10**10)
"""The width of an enclosure, for ratios that range over 1."""
MAX_STEPS = 600

_FIRST = 2**128
"""The weight of an aim that comes before another."""

Ratio = tuple[Gains, Gains]
_Point = tuple[Fraction, ...]
"""A member's N1, D1, N2 and D2."""


class Enclosure(NamedTuple):
    """An extreme lies between the value `inner`, which `member` has, and `outer`, which no member passes."""

    inner: Fraction
    outer: Fraction
    member: Member


def greatest_difference(
    credal: CredalSet, first: Ratio, second: Ratio, goal: Fraction | None = None
) -> Enclosure | None:
    """None if a denominator is always 0. With a `goal`, stop once it is known on which side of it the answer lies."""
    sizes = [_fixed(credal, denominator) for _, denominator in (first, second)]
    search = _Search(credal, (*first, *second))
    if sizes[0] and sizes[1]:
        search.visit((1 / sizes[0], Fraction(0), -1 / sizes[1], Fraction(0)))
        return search.best
    top, bottom, ceiling = credal.extreme(*first, 1), credal.extreme(*second, -1), credal.extreme(*second, 1)
    if top is None or bottom is None or ceiling is None:
        return None
    both = [(_FIRST, excess(*first, top.value)), (_FIRST, excess(*second, bottom.value, -1))]
    search.add(credal.maximize(combine(*both, (1, first[1]), (1, second[1]))))
    if search.best is not None and search.best.inner == top.value - bottom.value:
        return search.best
    for extreme in (top, bottom, ceiling):
        search.add(extreme.member)
    return search.enclose(top.value, bottom.value, ceiling.value, goal)


def _fixed(credal: CredalSet, gains: Gains) -> Fraction | None:
    most, least = (credal.maximize(combine((sign, gains))).value(gains) for sign in (1, -1))
    return most if most == least else None


class _Search:
    def __init__(self, credal: CredalSet, functions: tuple[Gains, ...]) -> None:
        self.credal, self.functions = credal, functions
        self.pool: dict[_Point, Member] = {}
        self.best: Enclosure | None = None

    def visit(self, direction: _Point) -> Fraction:
        """The greatest value of a combination of the four functions."""
        unit = math.lcm(*(weight.denominator for weight in direction))
        terms = ((int(weight * unit), gains) for weight, gains in zip(direction, self.functions, strict=True))
        return dot(direction, self.add(self.credal.maximize(combine(*terms))))

    def add(self, member: Member) -> _Point:
        """Remember a member, and try the edges from it to the others: the greatest difference is on an edge."""
        point = tuple(map(member.value, self.functions))
        if point not in self.pool:
            self._offer(point, lambda: member)
            for other, partner in self.pool.items() if self.credal.convex else ():
                for share in _turning_points(point, other):
                    mixed = tuple(a + share * (b - a) for a, b in zip(point, other, strict=True))
                    self._offer(mixed, lambda: _mix(member, partner, share))  # noqa: B023 (it is called at once)
            self.pool[point] = member
        return point

    def _offer(self, point: _Point, member: Callable[[], Member]) -> None:
        if point[1] and point[3]:
            value = point[0] / point[1] - point[2] / point[3]
            if self.best is None or value > self.best.inner:
                self.best = Enclosure(value, value, member())

    def enclose(self, top: Fraction, low: Fraction, high: Fraction, goal: Fraction | None) -> Enclosure | None:
        check, width = self.credal.budget(), PRECISION * max(high - low, Fraction(1))
        ranges, proved = [(low, high)], []
        for _ in range(MAX_STEPS):
            if self.best is None or not ranges or (goal is not None and self.best.inner > goal):
                break
            check()
            start, end = ranges.pop()
            enough = self.best.inner + width if goal is None else max(goal, self.best.inner + width)
            bound, directions = self._propose(start, end, self.best.inner)
            if bound > enough:
                middle = simplest_between(*((start * (9 - k) + end * k) / 9 for k in (4, 5)))
                ranges += [(middle, end), (start, middle)]
            elif all(self.visit(direction) <= 0 for direction in directions):
                proved.append(bound)
            else:
                ranges.append((start, end))
        if self.best is None:
            return None
        outer = max([self.best.inner, *proved, *(top - start for start, _ in ranges)])
        return self.best._replace(outer=min(outer, top - low))

    def _propose(self, start: Fraction, end: Fraction, least: Fraction) -> tuple[Fraction, list[_Point]]:
        """The least U from `least` on that the pool allows on this range, and the functions that must stay <= 0."""
        from safeprob_cli.numerics.lp.program import LinearProgram

        def directions(bound: Fraction, at_start: Fraction, at_end: Fraction) -> list[_Point]:
            left = (Fraction(1), -bound - start, -at_start, at_start * start)
            right = (Fraction(1), -bound - end, -at_end, at_end * end)
            middle = (Fraction(2), left[1] + right[1], left[2] + right[2], at_start * end + at_end * start)
            return [left, right, middle]

        # The columns are U - least, and the positive and negative parts of m at the two ends.
        rows = []
        for n1, d1, n2, d2 in self.pool:
            a, b = start * d2 - n2, end * d2 - n2
            left, right = (least + start) * d1 - n1, (least + end) * d1 - n1
            rows.append(Row({0: -d1, 1: a, 2: -a}, None, left))
            rows.append(Row({0: -d1, 3: b, 4: -b}, None, right))
            rows.append(Row({0: -2 * d1, 1: b, 2: -b, 3: a, 4: -a}, None, left + right))
        point = LinearProgram(Polytope(5, rows)).maximize({0: -1}).point
        x = [point.get(column, Fraction(0)) for column in range(5)]
        return least + x[0], directions(least + x[0], x[1] - x[2], x[3] - x[4])


def _turning_points(one: _Point, other: _Point) -> Iterator[Fraction]:
    """Shares of `other` near which the difference can peak: beside an end where it is undefined, or where its
    slope, `c1 / D1**2 - c2 / D2**2`, is 0."""
    if not (one[1] and one[3]):
        yield Fraction(1, _FIRST)
    if not (other[1] and other[3]):
        yield 1 - Fraction(1, _FIRST)
    c1, c2 = other[0] * one[1] - one[0] * other[1], other[2] * one[3] - one[2] * other[3]
    if c1 * c2 > 0:
        ratio = c1 / c2
        root = Fraction(math.isqrt(ratio.numerator * ratio.denominator * _FIRST), ratio.denominator << 64)
        above, below = root * one[3] - one[1], other[1] - root * other[3]
        if above * below > 0:
            odds = simplest_between(*(above / below * (1 + Fraction(sign, 10**8)) for sign in (-1, 1)))
            yield odds / (1 + odds)


def _mix(one: Member, other: Member, share: Fraction) -> Member:
    def asked(task: int) -> Ratios:
        return one.asked(task) * (1 - share) + other.asked(task) * share

    return Member(asked(ANY_TASK), asked)

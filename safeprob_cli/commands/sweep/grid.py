"""The grid of a sweep. By default it has round shifts that reach past the point where the verdict changes."""

import bisect
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from safeprob_cli.claims.result import Interval
from safeprob_cli.claims.shifts import Shifts
from safeprob_cli.commands.sweep.result import SweepPoint
from safeprob_cli.numerics.ratios import as_float

_STEPS = range(-2, 5)
"""Seven columns fit a terminal. Most lie in the direction in which the claim tips."""
_EVEN_STEPS = range(-3, 4)
_TIPS_BY = 3
"""The step by which the verdict should have changed, so that the grid shows some more beyond."""
_FACTORS = tuple(map(Fraction, ("1.02", "1.05", "1.1", "1.25", "1.5", "2", "3", "5", "10", "100")))
_DECADES = range(-3, 4)

Holds = Callable[[Fraction], bool | None]


def default_odds_ratios(holds: Holds) -> tuple[Fraction, ...]:
    """Powers of the least round factor that tips the claim in time; of 2 if none does."""
    grid = _finest_grid(holds, _FACTORS, lambda factor, step: _rounded(factor**step))
    return grid or tuple(Fraction(2) ** step for step in _EVEN_STEPS)


def default_deltas(holds: Holds, spread: Fraction) -> tuple[Fraction, ...]:
    """Multiples of the least round step that tips the claim in time; else of one near half the values' spread."""
    sizes = list(_round_numbers_around(spread))
    usual = min(sizes, key=lambda size: abs(math.log(as_float(2 * size / spread))))
    return _finest_grid(holds, sizes, operator.mul) or tuple(step * usual for step in _EVEN_STEPS)


def keep_monotone(
    points: dict[Shifts, SweepPoint], axes: Sequence[Sequence[Fraction]], origin: Fraction
) -> dict[Shifts, SweepPoint]:
    """Makes the limits rise wherever the value does, outwards from no shift.

    A great shift adds to the standard error, so a limit can move against it. But the population's value moves with it,
    so the limit of a lesser shift is a limit of the greater one too.
    """
    points = dict(points)
    for side, axis in enumerate(axes):
        for others in itertools.product(*axes[:side], *axes[side + 1 :]):
            line, start = [(*others[:side], shift, *others[side:]) for shift in axis], axis.index(origin)
            for nearer, further in (*itertools.pairwise(line[start:]), *itertools.pairwise(line[start::-1])):
                near, far = points[nearer], points[further]
                if near.interval and far.interval and near.value is not None and far.value is not None:
                    onwards = max if far.value > near.value else min if far.value < near.value else None
                    moved = Interval(*map(onwards, near.interval, far.interval)) if onwards else far.interval
                    points[further] = far._replace(interval=moved)
    return points


def _finest_grid(
    holds: Holds, sizes: Sequence[Fraction], shift_at: Callable[[Fraction, int], Fraction]
) -> tuple[Fraction, ...]:
    """By bisection, the least size whose steps tip the claim in time, in either direction. Empty if none does."""

    def direction_of(size: Fraction) -> int:
        unshifted = holds(shift_at(size, 0))
        tips = (sign for sign in (1, -1) if {unshifted, holds(shift_at(size, sign * _TIPS_BY))} == {True, False})
        return next(tips, 0)

    place = bisect.bisect_left(sizes, True, key=lambda size: direction_of(size) != 0)
    if place == len(sizes):
        return ()
    return tuple(sorted(shift_at(sizes[place], direction_of(sizes[place]) * step) for step in _STEPS))


def _round_numbers_around(size: Fraction) -> Iterator[Fraction]:
    magnitude = math.floor(math.log10(size))
    for decade in _DECADES:
        for digit in (1, 2, 5):
            yield digit * Fraction(10) ** (magnitude + decade)


def _rounded(ratio: Fraction) -> Fraction:
    return Fraction(f"{float(ratio):.3g}")

"""What the interior-point methods share: step lengths, the barrier's schedule, and when to stop.

With a `Barrier`, a method follows the central path of a problem whose small probabilities are lifted to its level mu.
So a skewed marginal is resolved one scale after another, and tiny entries never block the early steps.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from safeprob_cli.limits.numerics import MAX_BARRIER_STEPS
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Floats

Point = TypeVar("Point")

FLOOR = 0.1
"""No product of a variable and its slack is pushed below this part of the tolerance, on its own scale."""
TRACE = 20
"""A variable below this many times its slack counts as 0. Where both tend to 0, they stay about equal."""
_PATIENCE = 8
_NEAR = 1e-10
"""Within this error, `_PATIENCE` steps that do not halve it show that rounding has taken over."""


class Barrier(NamedTuple):
    """The level mu, and the factor by which the next step tries to lower it."""

    mu: float
    factor: float = 0.1

    @property
    def aim(self) -> float:
        return self.mu * self.factor

    def after(self, step: float) -> "Barrier":
        """Bolder after a long step, and more careful after a short one."""
        factor = self.factor
        if step > 0.9:
            factor /= 4
        elif step <= 0.6:
            factor *= 4
        return Barrier(self.mu + step * (self.aim - self.mu), min(max(factor, 0.01), 0.7))


def largest_step(values: Floats, steps: Floats) -> float:
    """How far, up to 1, positive values can go along the steps and stay clear of zero."""
    return 1 / max(1.0, -float((steps / values).min()) / 0.995)


def damping_for(w: Floats) -> float:
    """A proximal term, which keeps rounding errors from pushing the point along a flat optimal face.

    It has to stay below the true curvature, which can be as small as the least weight.
    """
    least = float(w.min())
    return max(min(1e-6, 1e-3 * least) * least, 1e-13)


def corrected(direction: Callable[[Point, float], tuple[Point, float]], point: Point) -> tuple[Point, float]:
    """Newton's direction and step, with Mehrotra's (1992) second-order correction unless that blocks it.

    `direction(d, weight)` allows for the second-order terms of `d`, times `weight`.
    """
    plain, reach = direction(point, 0)
    better, step = direction(plain, reach)
    return (better, step) if step >= reach / 2 else (plain, reach)


def follow(path: Iterator[tuple[float, Point]], tolerance: float) -> Point:
    """The first point whose error is within tolerance, or the best if progress ends before that.

    Either way it is only a candidate: the caller certifies it.
    """
    least, best = next(path)
    stalled = 0
    with np.errstate(all="raise", under="ignore"), suppress(FloatingPointError, np.linalg.LinAlgError):
        for error, point in islice(path, MAX_BARRIER_STEPS):
            announce(f"optimising, error {least:.0e}")
            stalled = 0 if error < least / 2 else stalled + 1
            if error < least:
                least, best = error, point
            if least <= tolerance or (least < _NEAR and stalled >= _PATIENCE):
                break
    return best

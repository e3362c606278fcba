"""Searches over whole arrays at once, and the minimum of a convex function."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import Floats, Indices, Mask

_ROOT_TOLERANCES = {"xatol": 2e-15, "xrtol": 2e-15, "fatol": 0}
"""A root is found to the last few digits of a float, however small the function is near it."""
_HALVINGS = 60


def first_true(holds: Callable[[Indices], Mask], low: Indices, high: Indices) -> Indices:
    """For each entry the least integer from `low` on at which a rising condition holds, or else `high`."""
    while (low < high).any():
        middle = (low + high) // 2
        found = holds(middle)
        low = np.where(found | (low == high), low, middle + 1)
        high = np.where(found, middle, high)
    return high


def roots(function: Callable[..., Floats], low: ArrayLike, high: ArrayLike, *arguments: ArrayLike) -> Floats:
    """For each entry, a point from `low` to `high` at which `function(point, *arguments)` is 0.

    Raises UndecidedError unless the function is seen to change sign there.
    """
    found = find_root(function, (low, high), args=arguments, tolerances=_ROOT_TOLERANCES)
    if not np.all(found.success):
        raise UndecidedError("an interval's end could not be found")
    return np.asarray(found.x)


def convex_minimum(slope: Callable[[float], float]) -> tuple[float, float]:
    """A tight bracket of where in [0, 1] a convex function is least. Its values can be too flat to compare."""
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if slope(middle) < 0:
            low = middle
        else:
            high = middle
    return low, high

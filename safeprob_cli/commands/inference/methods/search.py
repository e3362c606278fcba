"""Root finding over whole arrays, and the minimum of a convex function."""

from collections.abc import Callable

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import Floats, Indices, Mask

MAX_STEPS = 400
_PRECISION = 1e-15
_HALVINGS = 60


def first_true(holds: Callable[[Indices], Mask], low: Indices, high: Indices) -> Indices:
    """For each entry the least integer from `low` on at which a rising condition holds, or else `high`."""
    while (unsettled := low < high).any():
        middle = (low + high) // 2
        found = holds(middle)
        low, high = np.where(unsettled & ~found, middle + 1, low), np.where(found, middle, high)
    return high


def roots(function: Callable[[Floats, Indices], Floats], low: Floats, high: Floats) -> Floats:
    """A root in each bracket, by Chandrupatla's (1997) mix of bisection and inverse quadratic steps.

    `function` takes points and the indices of the brackets that they belong to.
    """
    found = np.empty(len(low))
    index = np.arange(len(low))
    new, far = low, high
    f_new, f_far = function(new, index), function(far, index)
    if (np.sign(f_new) * np.sign(f_far) > 0).any():
        raise UndecidedError("an interval's end could not be bracketed")
    step = np.full(len(low), 0.5)
    for _ in range(MAX_STEPS):
        point = new + step * (far - new)
        value = function(point, index)
        same = np.sign(value) == np.sign(f_new)
        old, f_old = np.where(same, new, far), np.where(same, f_new, f_far)
        far, f_far = np.where(same, far, new), np.where(same, f_far, f_new)
        new, f_new = point, value
        found[index] = np.where(abs(f_new) <= abs(f_far), new, far)
        precision = _PRECISION * np.maximum(1, abs(new))
        going = (abs(far - new) > 2 * precision) & (f_new != 0)
        if not going.any():
            return found
        index = index[going]
        new, far, old, f_new, f_far, f_old = (x[going] for x in (new, far, old, f_new, f_far, f_old))
        least = precision[going] / abs(far - new)
        step = np.clip(_step((new, far, old), (f_new, f_far, f_old)), least, 1 - least)
    raise UndecidedError(f"an interval's end did not settle in {MAX_STEPS} steps")


def _step(points: tuple[Floats, Floats, Floats], values: tuple[Floats, Floats, Floats]) -> Floats:
    """The share of the bracket to move: to the inverse quadratic's root if it is monotone, else half."""
    (a, b, c), (fa, fb, fc) = points, values
    with np.errstate(all="ignore"):
        place, rise = (a - b) / (c - b), (fa - fb) / (fc - fb)
        quadratic = fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
        return np.where((rise**2 < place) & ((1 - rise) ** 2 < 1 - place), quadratic, 0.5)


def convex_minimum(slope: Callable[[float], float]) -> tuple[float, float]:
    """A tight bracket of where in [0, 1] a convex function is least. Its values can be too flat to compare."""
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if slope(middle) < 0 else (low, middle)
    return low, high

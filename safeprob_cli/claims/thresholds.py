"""Whether values meet a claim's thresholds, and the verdict that follows."""

import math
import sys
from collections.abc import Callable, Mapping
from fractions import Fraction

from safeprob_cli.claims.result import ClaimVerdict, Interval
from safeprob_cli.model.events import Relation
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

Thresholds = Mapping[Relation, Fraction]

_FROM_SIDE = {-1: ("equals", "at_least", "above"), 1: ("equals", "at_most", "below")}
_STRICT = ("above", "below")


def threshold_on(thresholds: Thresholds, sign: int) -> Fraction | None:
    """The tightest threshold from above (sign 1) or from below (-1)."""
    found = [sign * number for relation, number in thresholds.items() if relation in _FROM_SIDE[sign]]
    return sign * min(found) if found else None


def allows(thresholds: Thresholds, sign: int, value: Number) -> bool:
    """Whether a value meets the thresholds from above (sign 1) or from below (-1)."""
    for relation, number in thresholds.items():
        is_past = sign * value > sign * number or (value == number and relation in _STRICT)
        if is_past and relation in _FROM_SIDE[sign]:
            return False
    return True


def all_meet(thresholds: Thresholds, ends: Interval) -> bool:
    return allows(thresholds, -1, ends.lower) and allows(thresholds, 1, ends.upper)


def none_meets(thresholds: Thresholds, ends: Interval) -> bool:
    if not allows(thresholds, -1, ends.upper) or not allows(thresholds, 1, ends.lower):
        return True
    least, most = threshold_on(thresholds, -1), threshold_on(thresholds, 1)
    if least is None or most is None:
        return False
    middle = (least + most) / 2
    return not all_meet(thresholds, Interval(middle, middle))


def verdict_on(thresholds: Thresholds, outer: Interval, inner: Interval | None) -> ClaimVerdict:
    """No value lies outside `outer`. Some values are known to reach as far out as the ends of `inner`."""
    if all_meet(thresholds, outer):
        return ClaimVerdict.HOLDS
    if none_meets(thresholds, outer):
        return ClaimVerdict.REFUTED
    if inner is None or all_meet(thresholds, inner):
        return ClaimVerdict.UNDECIDED
    return ClaimVerdict.UNPROVEN


def room_within(thresholds: Thresholds, end_at: Callable[[int], Number]) -> float:
    """How far an interval lies within the nearest threshold. It is positive if it meets them all, and else negative.

    `end_at` gives its upper (1) or lower (-1) end, and is asked only for those that have a threshold.
    """
    least = math.inf
    for sign in (-1, 1):
        threshold = threshold_on(thresholds, sign)
        if threshold is not None:
            end = end_at(sign)
            distance = max(abs(as_float(end - threshold)), sys.float_info.min)
            least = min(least, distance if allows(thresholds, sign, end) else -distance)
    return least

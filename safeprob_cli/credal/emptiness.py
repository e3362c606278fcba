"""Why a credal set is empty: a smallest set of lines that conflict, and the least `bias` that works."""

import itertools
import math
from collections.abc import Callable, Collection
from fractions import Fraction

from safeprob_cli.credal.constraints import ALWAYS, CountConstraints, RowsByKey
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.family import BiasFamily
from safeprob_cli.errors import KeyPath
from safeprob_cli.limits.credal import MAX_CONFLICT_SUBSETS
from safeprob_cli.limits.numerics import MAX_SEARCHED_BIAS
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram
from safeprob_cli.numerics.threshold import simplest_between

_PRECISION = Fraction(1, 10**9)


def smallest_conflict(constraints: CountConstraints, lines: RowsByKey) -> list[KeyPath]:
    """The fewest keys whose rows have no member together.

    A deletion filter (Chinneck and Dravnieks, 1991) finds keys that are all needed. Then it tries smaller sets.
    """

    def core(paths: Collection[KeyPath]) -> list[KeyPath] | None:
        """Those of the lines that a proof of their conflict uses; None if they have a member."""
        chosen = {path: lines[path] for path in (ALWAYS, *paths)}
        try:
            LinearProgram(constraints.polytope(chosen)).maximize({})
        except InfeasibleError as error:
            owners = [path for path, rows in chosen.items() for _ in rows]
            used = {owners[row] for row in error.rows}
            return [path for path in paths if path in used]
        return None

    every = [path for path in lines if path != ALWAYS]
    conflict = core(every) or every
    for path in list(conflict):
        if path in conflict:
            conflict = core([other for other in conflict if other != path]) or conflict
    tried = 0
    for size in range(1, len(conflict)):
        tried += math.comb(len(every), size)
        if tried > MAX_CONFLICT_SUBSETS:
            break
        for subset in itertools.combinations(every, size):
            smaller = core(subset)
            if smaller:
                return smaller
    return conflict


def least_bias(family: BiasFamily) -> Fraction | None:
    """Exact if it is a simple fraction, else a bias just above it. None if no bias leaves a member."""

    def works(bias: Fraction) -> bool:
        try:
            family.credal(bias)
        except EmptyError:
            return False
        return True

    return least_that(works)


def least_that(works: Callable[[Fraction], bool]) -> Fraction | None:
    """The bias from which a monotone property holds, to within `_PRECISION` of itself; None if it never does."""
    low, high = Fraction(1), Fraction(4)
    if works(low):
        return low
    while not works(high):
        if high > MAX_SEARCHED_BIAS:
            return None
        low, high = high, high * high
    while high - low > low * _PRECISION:
        middle = _middle(low, high)
        low, high = (low, middle) if works(middle) else (middle, high)
    simple = simplest_between(low, high)
    return simple if low < simple < high and works(simple) else high


def _middle(low: Fraction, high: Fraction) -> Fraction:
    """A short fraction near the middle: on the log scale while the ends are far apart, and then on the plain one."""
    if high > 4 * low:
        doublings = int(high / low).bit_length()
        return low * (1 << doublings // 2)
    margin = (high - low) * 7 / 15
    return simplest_between(low + margin, high - margin)

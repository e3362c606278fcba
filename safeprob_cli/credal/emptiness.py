"""Why a credal set is empty: a smallest set of lines that conflict, and the least `bias` that works."""

import itertools
import math
from collections.abc import Collection
from fractions import Fraction

from safeprob_cli.credal.constraints import ALWAYS, CountConstraints, RowsByKey
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.family import BiasFamily
from safeprob_cli.errors import KeyPath
from safeprob_cli.limits.credal import MAX_CONFLICT_SUBSETS
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram
from safeprob_cli.numerics.threshold import threshold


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

    if works(Fraction(1)):
        return Fraction(1)
    found = threshold(works, Fraction(1))
    return None if found is None else found[1]

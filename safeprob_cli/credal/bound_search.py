"""Bounds on conditional probabilities where an engine has no closed form, one optimisation after another."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.numerics.indexing import distinct, pairs
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, indicator, plus, times


def search_bounds(best_masses: Callable[[Exact], Ratios], group: Indices, value: Indices) -> Bounds:
    """The bounds of each value given each group, both by cell. `best_masses` maximizes a linear function."""
    groups = distinct(group[group >= 0])[0].tolist()
    rows: list[tuple[int, int, Fraction, Fraction]] = []
    for done, own in enumerate(groups):
        announce(f"bounds for group {done + 1:,} of {len(groups):,}")
        rows += [(own, *row) for row in _GroupSearch(best_masses, group == own, value).rows()]
    return Bounds.of(rows)


class _GroupSearch:
    """Dinkelbach's (1967) iteration for each bound of one group, from the best that any member so far attains."""

    def __init__(self, best_masses: Callable[[Exact], Ratios], inside: Mask, value: Indices) -> None:
        self._best_masses, self._inside, self._value = best_masses, inside, value
        self._values, self._place = distinct(value[inside])
        self._attained: dict[int, Ratios] = {}
        """The greatest (at 1) and the least (at -1) chance of each value so far."""

    def rows(self) -> list[tuple[int, Fraction, Fraction]]:
        """Each value with its lower and upper bound; none if the group cannot occur."""
        self._try(indicator(self._inside))
        if not self._attained:
            return []
        # Of two values, each is least where the other is greatest.
        signs = (1, -1) if len(self._values) > 2 else (1,)
        for index in range(len(self._values)):
            for sign in signs:
                self._push(index, sign)
        lower, upper = self._attained[-1].fractions(), self._attained[1].fractions()
        return list(zip(self._values.tolist(), lower, upper, strict=True))

    def _push(self, index: int, sign: int) -> None:
        """Move one bound outwards until no member beats it, or it reaches 0 or 1."""
        hit = self._inside & (self._value == self._values[index])
        end = 1 if sign > 0 else 0
        before, best = None, self._attained[sign].at(index)
        while best not in (before, end):
            self._try(plus(times(hit, sign * best.denominator), times(self._inside, -sign * best.numerator)))
            before, best = best, self._attained[sign].at(index)

    def _try(self, gains: Exact) -> None:
        """Let the member that is best for these gains widen every bound that it can."""
        mass = self._best_masses(gains)[self._inside].sums(self._place, len(self._values))
        size = mass.total()
        if not size:
            return
        chances = (mass * (1 / size)).reduced()
        for sign in (1, -1):
            known = self._attained.get(sign, chances)
            self._attained[sign] = chances.where(sign * (chances - known).num > 0, known)


def bounds_at_any_cell(group: Indices, value: Indices) -> Bounds:
    """Where all that is given can fall on any one cell: 0 to 1, unless a group has just one value."""
    row_group, row_value, _ = pairs(group[group >= 0], value[group >= 0])
    alone = np.bincount(row_group)[row_group] == 1
    return Bounds(row_group, row_value, Ratios(indicator(alone)), Ratios(np.ones(len(alone), dtype=np.int64)))


def bounds_in_any_part(by_part: Bounds, part_group: Indices) -> Bounds:
    """Where all that is given can fall on any one part of a group: the widest of the parts' own bounds."""
    parts_that_occur = np.bincount(part_group[distinct(by_part.group)[0]]).tolist()
    ends: dict[tuple[int, int], list[tuple[Fraction, Fraction]]] = {}
    keys = zip(part_group[by_part.group].tolist(), by_part.value.tolist(), strict=True)
    for key, lower, upper in zip(keys, by_part.lower.fractions(), by_part.upper.fractions(), strict=True):
        ends.setdefault(key, []).append((lower, upper))
    rows = []
    for (group, value), found in sorted(ends.items()):
        lowers, uppers = zip(*found, strict=True)
        in_every_part = len(found) == parts_that_occur[group]
        rows.append((group, value, min(lowers) if in_every_part else Fraction(0), max(uppers)))
    return Bounds.of(rows)

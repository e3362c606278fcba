"""Grouping and naming the cases that a sentence about a member tells of."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.labels import quote
from safeprob_cli.limits.updates import MAX_CLAUSES, MAX_NAMED
from safeprob_cli.model.mechanism import FirstNames
from safeprob_cli.model.space import Grid, Variable, row_part
from safeprob_cli.numerics.indexing import distinct, marks
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios

SAME_CHANCE = 1e-12
"""Chances whose floats are this close are told as one."""

_Box = dict[int, Indices]
"""The labels allowed to some variables, by the variable's place. The others may have any."""


def first_names(name: Callable[[int], str], items: Indices) -> FirstNames:
    return FirstNames(tuple(name(item) for item in items[:MAX_NAMED].tolist()), len(items))


def by_chance(part: Ratios, whole: Ratios) -> list[tuple[Fraction, Indices]]:
    """The greatest distinct values of part / whole, one more than are told, and where each occurs."""
    chances = part.over(whole)
    levels, place = distinct(-chances.floats())
    groups = [np.flatnonzero(place == level) for level in range(min(len(levels), MAX_CLAUSES + 1))]
    return [(chances.at(group.item(0)), group) for group in groups]


def name_cases(grid: Grid, chosen: Indices, excluded: Indices) -> FirstNames:
    """A few conditions on the variables that take in all the chosen outcomes and none of the excluded ones.

    The excluded outcomes are those of which the sentence would be false, so no condition that matters is dropped.
    Where no few conditions do, the chosen outcomes are listed.
    """
    names: list[str] = []
    left = chosen
    while len(left) and len(names) < MAX_NAMED and len(grid.variables) > 1:
        box = _widened(grid, left, excluded) or _widened(grid, left[:1], excluded)
        assert box is not None
        if any(len(codes) > MAX_NAMED and not _is_run(codes) for codes in box.values()):
            break
        names.append(", ".join(short_part(grid.variables[place], codes.tolist()) for place, codes in box.items()))
        left = left[~_inside(grid, box, left)]
    return first_names(grid.name, chosen) if len(left) else FirstNames(tuple(names), len(names))


def _widened(grid: Grid, outcomes: Indices, excluded: Indices) -> _Box | None:
    """The least box around these outcomes, less each variable that keeps no excluded one out. None if it holds one."""
    box = {place: distinct(variable.of(outcomes))[0] for place, variable in enumerate(grid.variables)}
    outside = {place: ~_inside(grid, {place: codes}, excluded) for place, codes in box.items()}
    reasons = np.sum(list(outside.values()), axis=0)
    if not reasons.all():
        return None
    for place in sorted(box, key=lambda place: (-len(box[place]), -place)):
        if len(box) > 1 and (reasons > outside[place]).all():
            reasons -= outside[place]
            del box[place]
    return box


def _inside(grid: Grid, box: _Box, outcomes: Indices) -> Mask:
    variables = grid.variables
    fits = [marks(codes, len(variables[place].labels))[variables[place].of(outcomes)] for place, codes in box.items()]
    return np.asarray(np.all(fits, axis=0))


def _is_run(codes: Sequence[int] | Indices) -> bool:
    return bool(codes[-1] - codes[0] + 1 == len(codes))


def short_part(variable: Variable, codes: Sequence[int]) -> str:
    """Like a part of a row's name, with a long run of labels as a range."""
    if MAX_NAMED <= len(codes) < len(variable.labels) and _is_run(codes):
        return f"{row_part(variable, codes[:1])}..{quote(variable.labels[codes[-1]])}"
    return row_part(variable, codes)

"""Grouping and naming the cases that a sentence about a member tells of."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from safeprob_cli.labels import quote
from safeprob_cli.limits.updates import MAX_CLAUSES, MAX_NAMED
from safeprob_cli.model.mechanism import (
    FirstNames,
)
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import distinct, marks
from safeprob_cli.numerics.ratios import Indices, Ratios


def first_names(name: Callable[[int], str], items: Indices) -> FirstNames:
    return FirstNames(tuple(name(item) for item in items[:MAX_NAMED].tolist()), len(items))


def by_chance(part: Ratios, whole: Ratios) -> list[tuple[Fraction, Indices]]:
    """The greatest distinct values of part / whole, one more than are told, and where each occurs."""
    chances = part.over(whole)
    levels, place = distinct(-chances.floats())
    groups = [np.flatnonzero(place == level) for level in range(min(len(levels), MAX_CLAUSES + 1))]
    return [(chances.at(group.item(0)), group) for group in groups]


def name_cases(grid: Grid, outcomes: Indices, chosen: Indices) -> FirstNames:
    """The chosen ones among these outcomes, by the few variables that set them apart where that is possible."""
    wanted = marks(chosen, len(outcomes))
    if len(grid.variables) == 1 or wanted.all():
        return first_names(grid.name, outcomes[chosen])
    codes = [variable.of(outcomes) for variable in grid.variables]
    fits = {index: marks(own[wanted], len(grid.variables[index].labels))[own] for index, own in enumerate(codes)}
    if (np.all(list(fits.values()), axis=0) != wanted).any():
        return first_names(grid.name, outcomes[chosen])
    for index in reversed(range(len(codes))):
        others = [mask for other, mask in fits.items() if other != index]
        if others and (np.all(others, axis=0) == wanted).all():
            del fits[index]
    parts = [_condition(grid.variables[index], distinct(codes[index][wanted])[0]) for index in fits]
    return FirstNames((", ".join(parts),), 1)


def _condition(variable: Variable, codes: Indices) -> str:
    labels = [quote(variable.labels[code]) for code in codes[:MAX_NAMED].tolist()]
    if len(codes) > MAX_NAMED:
        labels.append("...")
    return f"{quote(variable.name)}={'|'.join(labels)}"

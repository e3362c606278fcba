"""The distributions of the cells given that a task is asked, as linear constraints.

A member gives each cell a mass x, of which a part y is asked. Dividing both by the chance of being asked makes the
y sum to 1, and leaves the x in the cone of the credal polytope (Charnes and Cooper, "Programming with linear
fractional functionals", 1962). The y are the first columns. The other columns can be unbounded.
"""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.robust import MAX_ASKED_COLUMNS
from safeprob_cli.numerics.indexing import places_of
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row, cone_of
from safeprob_cli.numerics.ratios import Exact, Indices, Mask


class AskingChances(NamedTuple):
    """At each cell, the task is asked with a chance between `low` and `high`, both over `scale`."""

    low: Exact
    high: Exact
    scale: int
    tied: list[list[int]]
    """The classes of several cells that share one unknown chance, and whose masses vary between members."""
    proportional: list[dict[int, int]]
    """The other such classes, as the weights to which their cells' masses are proportional under every member."""


def asking_chances(
    low: Exact, high: Exact, scale: int, tie: Indices | None, possible: Mask, weights: Exact
) -> AskingChances:
    """Sort the classes of `tie` by how they bind. `weights` has each cell's mass where it is known, and else 0."""
    chances = AskingChances(np.where(possible, low, 0), np.where(possible, high, 0), scale, [], [])
    if tie is None:
        return chances
    for cells in places_of(np.where(possible & (low < high), tie, -1), int(tie.max()) + 1):
        if len(cells) < 2:
            continue
        if weights[cells].all():
            chances.proportional.append(dict(zip(cells, weights[cells].tolist(), strict=True)))
        else:
            chances.tied.append(cells)
    return chances


def simplex_on(allowed: Mask) -> Polytope:
    """Every distribution on these cells."""
    rows = [_total_is_one(len(allowed))]
    if not allowed.all():
        rows.append(Row(dict.fromkeys(np.flatnonzero(~allowed).tolist(), 1), 0, 0))
    return Polytope(len(allowed), rows)


def asked_columns(polytope: Polytope, cells: int, start: int) -> Polytope:
    """For a polytope that has the asked masses among its own columns, from `start`."""
    rows = [_total_is_one(cells), *_shifted(cone_of(polytope), cells)]
    rows += [Row({cell: 1, cells + start + cell: -1}, 0, 0) for cell in range(cells)]
    return Polytope(cells + polytope.columns + 1, rows)


def asked_hull(polytope: Polytope, chances: AskingChances) -> Polytope:
    """The convex hull of the distributions given that the task is asked.

    A tied class multiplies unknown masses by an unknown chance, which is not linear. But the hull is that of the
    members whose tied classes ask as much or as little as they can. So it takes one copy of the cone for each such
    pattern, and adds them up (Balas, "Disjunctive programming", 1979). Without tied classes there is one copy.
    """
    cells, width = len(chances.low), polytope.columns + 1
    cone, columns = cone_of(polytope), cells
    rows = [_total_is_one(cells)]
    above_least: list[dict[int, Rational]] = [{cell: 1} for cell in range(cells)]
    above_most: list[dict[int, Rational]] = [{cell: 1} for cell in range(cells)]
    for low, high in _extreme_patterns(chances, width):
        rows += _shifted(cone, columns)
        for terms, ends in ((above_least, low), (above_most, high)):
            for cell in np.flatnonzero(ends).tolist():
                terms[cell][columns + cell] = -Fraction(ends.item(cell), chances.scale)
        columns += width
    for least, most in zip(above_least, above_most, strict=True):
        if least == most:
            rows.append(Row(least, 0, 0))
            continue
        rows.append(Row(most, None, 0))
        if len(least) > 1:
            rows.append(Row(least, 0, None))
    for weights in chances.proportional:
        first, *others = weights
        rows += [Row({cell: 1, first: -Fraction(weights[cell], weights[first])}, 0, 0) for cell in others]
    return Polytope(columns, rows)


def _extreme_patterns(chances: AskingChances, width: int) -> Iterator[tuple[Exact, Exact]]:
    """Each cell's range of chances, for each way of putting the tied classes at an end of their own."""
    classes = len(chances.tied)
    # Where no case must be asked, a distribution given several classes is a mixture of those given one.
    one_at_a_time = not chances.low.any()
    count = classes + 1 if one_at_a_time else 2**classes
    if classes and count * width > MAX_ASKED_COLUMNS:
        raise UndecidedError(
            f"the task selector leaves {classes:,} classes free, which needs a linear program of more than "
            f"{MAX_ASKED_COLUMNS:,} variables, the limit"
        )
    for size in range(2 if one_at_a_time else classes + 1):
        for eager in itertools.combinations(range(classes), size):
            low, high = chances.low.astype(object), chances.high.astype(object)
            for index, cells in enumerate(chances.tied):
                low[cells] = high[cells] = chances.high[cells] if index in eager else chances.low[cells]
            yield low, high


def _total_is_one(cells: int) -> Row:
    return Row(dict.fromkeys(range(cells), 1), 1, 1)


def _shifted(rows: list[Row], start: int) -> list[Row]:
    return [row._replace(terms={start + column: factor for column, factor in row.terms.items()}) for row in rows]

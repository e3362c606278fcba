"""The distributions of a decision's state under the credal set, before any report or given one.

Each such set is handed on as a `Search`. In the two commonest shapes a report's set is a box, which is searched
without touching the other reports.
"""

import itertools
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.credal_set import CredalSet
from safeprob_cli.credal.engines.known_marginal import KnownMarginalEngine
from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import distinct, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, integers, over_common, sums, times

Search = Callable[[Exact], Exact]
"""From each state's gain to weights, in Python integers, under which the mean gain is greatest."""


class Boxes(NamedTuple):
    """An entry is a report and a state, in order. Given a report, its entries' weights lie between `low` and `high`,
    up to one factor; a `free` one can also be as much greater as it likes."""

    report: Indices
    state: Indices
    low: Exact
    high: Exact
    free: Mask

    def shapes(self) -> list[Hashable]:
        """For each report, a key that is equal where the boxes are."""
        entries = list(zip(*(part.tolist() for part in self[1:]), strict=True))
        starts = np.flatnonzero(starts_run(self.report)).tolist()
        return [tuple(entries[start:stop]) for start, stop in itertools.pairwise([*starts, len(entries)])]


def boxes(family: CredalFamily, credal: CredalSet, state: Indices) -> Boxes | None:
    """For the state at each cell. None where the credal set has neither shape."""
    reports, selector = family.problem.reports, family.problem.message_selector
    outcome, possible = reports.cell_outcome, np.zeros(reports.cells, dtype=np.bool_)
    if family.spreads:
        possible, bias = credal.engine.possible, selector.bias or Fraction(1)
        odds = family.odds[outcome] if selector.bias else 0 * outcome
        low, high = (times(times(odds, possible), factor) for factor in (bias.denominator, bias.numerator))
    elif isinstance(credal.engine, KnownMarginalEngine) and selector.tie is None:
        size, weight = family.problem.outcomes.size, family.problem.marginal.low[outcome]
        others_low, others_high = (sums(end, outcome, size)[outcome] - end for end in (selector.low, selector.high))
        whole = integers([selector.scale])
        low = times(np.maximum(selector.low, whole - others_high), weight)
        high = times(np.minimum(selector.high, whole - others_low), weight)
    else:
        return None
    report, states, entry = pairs(reports.cell_report, state)
    low_end, high_end = (sums(end, entry, len(report)).astype(object) for end in (low, high))
    return Boxes(report, states, low_end, high_end, marks(entry[possible & (high == 0)], len(report)))


def search_box(low: Exact, high: Exact, free: Mask, gains: Exact) -> Exact:
    """Dinkelbach's iteration: the states above the mean take their high end, and the rest their low one."""
    weights, size, earned = high, high.sum(), high.dot(gains)
    while size:
        tilted = np.where(gains * size > earned, high, low)
        if tilted.dot(gains) * size <= earned * tilted.sum():
            break
        weights, size, earned = tilted, tilted.sum(), tilted.dot(gains)
    best = max(np.flatnonzero(free).tolist(), key=gains.__getitem__, default=None)
    if best is not None and (not size or gains[best] * size > earned):
        weights = 0 * high
        weights[best] = 1
    return weights


def search_cells(credal: CredalSet, state: Indices, inside: Mask) -> Search:
    """Over the distinct states of some cells that can occur, under the members that give those cells a chance."""
    states, place = distinct(state[inside])
    given = {ANY_TASK: times(inside, 1)}

    def search(gains: Exact) -> Exact:
        own = integers(gains.tolist())
        spread = np.zeros(len(state), dtype=own.dtype)
        spread[inside] = own[place]
        if inside.all():
            member = credal.maximize({ANY_TASK: spread})
        else:
            extreme = credal.extreme({ANY_TASK: spread}, given, 1)
            assert extreme is not None
            member = extreme.member
        return _weights(member.mass[inside].sums(place, len(states)))

    return search


def _weights(masses: Ratios) -> Exact:
    return (masses.num if isinstance(masses.den, int) else over_common(masses.fractions())[0]).astype(object)

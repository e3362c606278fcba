"""The distributions of a decision's state over the judged cases, before any report or given one.

Each such set is handed on as a `StateSearch`. In the two commonest shapes a report's set is a box, which is searched
without touching the other reports.
"""

import itertools
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.choices import choices_by_outcome
from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.numerics.indexing import distinct, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, integers, over_common, sums, times

StateSearch = Callable[[Exact], Exact]
"""From each state's gain to weights, in Python integers, under which the mean gain is greatest."""


class ReportBoxes(NamedTuple):
    """An entry is a report and a state, in order.

    Given a report, its entries' weights lie between `low` and `high`, up to one factor. A `free` one can also be as
    much greater as it likes.
    """

    report: Indices
    state: Indices
    low: Exact
    high: Exact
    free: Mask

    def shapes(self) -> list[Hashable]:
        """For each report, a key that is equal where the boxes are."""
        entries = list(zip(self.state.tolist(), self.low.tolist(), self.high.tolist(), self.free.tolist(), strict=True))
        starts = np.flatnonzero(starts_run(self.report)).tolist()
        return [tuple(entries[start:stop]) for start, stop in itertools.pairwise([*starts, len(entries)])]


def report_boxes(cases: JudgedCases, state: Indices) -> ReportBoxes | None:
    """The boxes for the state at each cell, or None where the conditional distributions do not form boxes."""
    if cases.spreads_counts:
        low, high = _tilted_odds(cases)
        free = cases.possible & (high == 0)
    elif cases.chooses_by_outcome:
        low, high = _sent_weights(cases)
        free = np.zeros(len(state), dtype=np.bool_)
    else:
        return None
    report, states, entry = pairs(cases.problem.reports.cell_report, state)
    least, most = (sums(end, entry, len(report)).astype(object) for end in (low, high))
    return ReportBoxes(report, states, least, most, marks(entry[free], len(report)))


def _tilted_odds(cases: JudgedCases) -> tuple[Exact, Exact]:
    """Each cell's odds under the baseline, and those times `bias`. Both are 0 where `bias` does not bind the cell."""
    outcome, bias = cases.problem.reports.cell_outcome, cases.problem.message_selector.bias
    if bias is None:
        return np.zeros_like(outcome), np.zeros_like(outcome)
    odds = times(cases.solver.family.cell_odds, cases.possible)
    return times(odds, bias.denominator), times(odds, bias.numerator)


def _sent_weights(cases: JudgedCases) -> tuple[Exact, Exact]:
    """The least and the greatest weight of each cell, where each outcome picks its report on its own."""
    problem = cases.problem
    reports = problem.reports
    sent = choices_by_outcome(problem).sending(np.arange(reports.cells), reports.cell_report)
    weight = problem.marginal.low[reports.cell_outcome]
    return times(sent.least[sent.of_option], weight), times(sent.most[sent.of_option], weight)


def search_box(low: Exact, high: Exact, free: Mask, gains: Exact) -> Exact:
    """The weights in one box with the greatest mean gain.

    The states above the mean take their high end and the rest their low one, until the mean stops rising
    (Dinkelbach 1967). A free state that gains more than that mean takes all the weight.
    """
    weights, size, earned = high, high.sum(), high.dot(gains)
    while size:
        tilted = np.where(gains * size > earned, high, low)
        if tilted.dot(gains) * size <= earned * tilted.sum():
            break
        weights, size, earned = tilted, tilted.sum(), tilted.dot(gains)
    best_free = max(np.flatnonzero(free).tolist(), key=gains.__getitem__, default=None)
    if best_free is not None and (not size or gains[best_free] * size > earned):
        weights = np.zeros_like(high)
        weights[best_free] = 1
    return weights


def search_cells(cases: JudgedCases, state: Indices, inside: Mask) -> StateSearch:
    """A search over the distinct states of some cells, under the members that give those cells a chance."""
    states, place = distinct(state[inside])
    given = None if inside.all() else inside

    def search(gains: Exact) -> Exact:
        by_state = integers(gains.tolist())
        by_cell = np.zeros(len(state), dtype=by_state.dtype)
        by_cell[inside] = by_state[place]
        masses = cases.maximize(by_cell, given).mass[inside].sums(place, len(states))
        weights = masses.num if isinstance(masses.den, int) else over_common(masses.fractions())[0]
        return weights.astype(object)

    return search

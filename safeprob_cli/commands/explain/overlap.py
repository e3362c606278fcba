"""Where reports overlap, and whether they can be coarsened at random all the same."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.tipping import least_bias
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Marginal, Problem, Reports
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct, first_of, marks, pairs, starts_of, starts_run
from safeprob_cli.numerics.ratios import Indices

_SIMPLE_DENOMINATOR = 1000
"""A search to nine digits that ends on so simple a fraction is taken to have hit it."""
_ROUNDED_BIAS = Fraction(10_001, 10_000)
"""A rounded reference alone may push the least bias this far from 1."""


class Overlap(NamedTuple):
    outcomes: Indices
    reports: Indices
    """All that are true of each of these outcomes."""


class Kinds(NamedTuple):
    """Outcomes are of one kind if the same reports are true of them."""

    outcomes: Indices
    kind: Indices
    """Of each of `outcomes`."""
    reports: list[tuple[int, ...]]
    """Of each kind."""

    def shared(self) -> list[int]:
        """The kinds with several reports, from the largest down."""
        order = np.argsort(-np.bincount(self.kind), kind="stable").tolist()
        return [kind for kind in order if len(self.reports[kind]) > 1]

    def overlaps(self, kinds: list[int]) -> list[Overlap]:
        order = np.argsort(self.kind, kind="stable")
        starts = starts_of(self.kind[order], len(self.reports))
        return [Overlap(self.outcomes[order[starts[k] : starts[k + 1]]], np.array(self.reports[k])) for k in kinds]


class AtRandom(NamedTuple):
    """Whether some selector that the spec allows, its `bias` aside, coarsens at random."""

    possible: bool | None
    least_bias: Number | None = None
    """Infinite if no bias leaves a member."""
    reason: str | None = None


def find_kinds(reports: Reports) -> Kinds:
    order = np.argsort(reports.cell_outcome, kind="stable")
    starts = np.flatnonzero(starts_run(reports.cell_outcome[order]))
    listed, ends = tuple(reports.cell_report[order].tolist()), [*starts.tolist(), len(order)]
    seen: dict[tuple[int, ...], int] = {}
    kind = [seen.setdefault(listed[own], len(seen)) for own in map(slice, ends, ends[1:])]
    return Kinds(reports.cell_outcome[order[starts]], np.array(kind), list(seen))


def at_random(solver: ProblemSolver, kinds: Kinds) -> AtRandom:
    problem = solver.problem
    if solver.family.spreads or len(kinds.outcomes) == problem.reports.cells:
        return AtRandom(True, Fraction(1))
    try:
        if problem.observed is None and not problem.assumptions:
            return _by_structure(problem, kinds)
        if not problem.takes_bias:
            raise UndecidedError("`assume` ties the selector to a marginal that is not known")
        return _by_search(solver)
    except UndecidedError as error:
        return AtRandom(None, reason=str(error))


def _answer(least: Fraction | None) -> AtRandom:
    if least is None:
        return AtRandom(False, np.inf)
    return AtRandom(least == 1, least if least.denominator <= _SIMPLE_DENOMINATOR else float(least))


def _by_search(solver: ProblemSolver) -> AtRandom:
    """With data, `bias` is 1 just at coarsening at random only if it binds every outcome."""
    problem, family, least = solver.problem, solver.family, least_bias(solver)
    found = _answer(least)
    if problem.observed is None or problem.marginal.known:
        return found
    if problem.observed.smoothing or len(family.free):
        reason = "some outcomes were never seen on their own, so the data fix no odds for them"
        return found._replace(possible=None, reason="the odds are smoothed" if problem.observed.smoothing else reason)
    if not family.reference.exact and least is not None and 1 < least < _ROUNDED_BIAS:
        return AtRandom(None, reason="it rests on an optimiser's rounding")
    return found


def _by_structure(problem: Problem, kinds: Kinds) -> AtRandom:
    """Bias is a ratio of two outcomes' chances to send one report, so the marginal matters only by its support."""
    reports, selector = problem.reports, problem.message_selector
    if selector.unknown and np.bincount(reports.message[reports.cell_report]).max() == len(kinds.outcomes):
        return AtRandom(True, Fraction(1))  # Always send the message that is always true.
    found = _answer(least_bias(ProblemSolver(_one_of_each_kind(problem, kinds))))
    if found.possible or problem.marginal.low[problem.live].all():
        return found
    return found._replace(
        possible=None, reason="not while every outcome can happen, but the marginal may leave some out"
    )


def _one_of_each_kind(problem: Problem, kinds: Kinds) -> Problem:
    """Outcomes with the same reports, rule and class can all choose alike, so one stands for the rest."""
    reports, selector, key = problem.reports, problem.message_selector, kinds.kind
    for part in (selector.rule + 1, selector.tie):
        key = key if part is None else pairs(key, part[kinds.outcomes])[2]
    kept = marks(kinds.outcomes[first_of(key, len(distinct(key)[0]))], problem.outcomes.size)
    cells, weights = kept[reports.cell_outcome], kept.astype(np.int64)
    return problem._replace(
        marginal=Marginal(weights, weights, int(kept.sum()), known=True),
        reports=reports._replace(cell_report=reports.cell_report[cells], cell_outcome=reports.cell_outcome[cells]),
        message_selector=selector._replace(low=selector.low[cells], high=selector.high[cells], bias=None),
        task_selector=problem.task_selector._replace(rule=problem.task_selector.rule[cells], tie=None),
    )

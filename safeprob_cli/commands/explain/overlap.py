"""What the reports do whatever the update: where they overlap, whether at random all the same, and what they dilate."""

import itertools
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.explain.result import CoarseningAtRandom, Dilation, Overlaps
from safeprob_cli.credal.emptiness import least_bias
from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.credal.family import BiasFamily
from safeprob_cli.credal.reduction import Reduction
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import InputError, UndecidedError
from safeprob_cli.limits.explain import MAX_LEAST_BIAS_CELLS
from safeprob_cli.model.problem import ANY_TASK, Marginal, Problem, Reports
from safeprob_cli.numerics.indexing import distinct, first_of, marks, pairs, starts_of, starts_run
from safeprob_cli.numerics.ratios import Indices, Mask
from safeprob_cli.updates.averages import ROUNDING

_SIMPLE_DENOMINATOR = 1000
"""A search to nine digits that ends on so simple a fraction is taken to have hit it."""
_ROUNDED_BIAS = Fraction(10_001, 10_000)
"""A rounded reference alone may push the least bias this far from 1."""


class OutcomeKinds(NamedTuple):
    """Outcomes are of one kind if the same reports are true of them."""

    outcomes: Indices
    kind: Indices
    """Of each of `outcomes`."""
    reports: list[tuple[int, ...]]
    """Of each kind."""


def find_kinds(reports: Reports) -> OutcomeKinds:
    order = np.argsort(reports.cell_outcome, kind="stable")
    starts = np.flatnonzero(starts_run(reports.cell_outcome[order]))
    listed, ends = tuple(reports.cell_report[order].tolist()), [*starts.tolist(), len(order)]
    seen: dict[tuple[int, ...], int] = {}
    kind = [seen.setdefault(listed[start:end], len(seen)) for start, end in itertools.pairwise(ends)]
    return OutcomeKinds(reports.cell_outcome[order[starts]], np.array(kind), list(seen))


def find_overlaps(solver: ProblemSolver, kinds: OutcomeKinds) -> Overlaps:
    largest_first = np.argsort(-np.bincount(kinds.kind), kind="stable").tolist()
    shared = [kind for kind in largest_first if len(kinds.reports[kind]) > 1]
    place = np.full(len(kinds.reports), len(shared))
    place[shared] = np.arange(len(shared))
    order = np.argsort(place[kinds.kind], kind="stable")
    starts = starts_of(place[kinds.kind[order]], len(shared))
    senders = solver.problem.reports.cell_outcome[solver.credal.engine.possible] if shared else kinds.outcomes
    return Overlaps(
        outcomes=kinds.outcomes[order[: starts[-1]]],
        starts=starts,
        reports=tuple(kinds.reports[kind] for kind in shared),
        possible_outcomes=len(kinds.outcomes),
        selector_has_choice=bool(np.bincount(senders).max() > 1),
        some_false=solver.problem.reports.false is not None,
    )


def at_random(solver: ProblemSolver, kinds: OutcomeKinds) -> CoarseningAtRandom:
    problem = solver.problem
    if problem.reports.false is not None:
        return _despite_false_messages(problem)
    if solver.family.spreads or len(kinds.outcomes) == problem.reports.cells:
        return CoarseningAtRandom(True, Fraction(1))
    try:
        if problem.observed is None and not problem.assumptions:
            return _by_structure(problem, kinds)
        if not problem.takes_bias:
            raise UndecidedError("`assume` ties the selector to a marginal that is not known")
        return _by_search(solver)
    except UndecidedError as error:
        return CoarseningAtRandom(None, reason=str(error))


def _despite_false_messages(problem: Problem) -> CoarseningAtRandom:
    """A selector that coarsens at random sends no false message, so the question is asked of the true cells alone."""
    true = problem.reports.true
    if problem.message_selector.low[~true].any():
        return CoarseningAtRandom(False)
    if problem.assumptions:
        return CoarseningAtRandom(None, reason="`assume` speaks of messages that can be false")
    truthful = _only_cells(problem, true)
    try:
        return at_random(ProblemSolver(truthful), find_kinds(truthful.reports))
    except InputError:  # The rest of the spec can be met only with false messages.
        return CoarseningAtRandom(False)


def _least_bias(solver: ProblemSolver) -> Fraction | None:
    """That leaves a member, to nine digits; None if none does."""
    family: BiasFamily = solver.family
    assumptions = solver.problem.assumptions
    if solver.problem.only_counts and family.counts is not None and not any(own.mentions_task for own in assumptions):
        every_cell = np.ones(len(family.cell_report), dtype=np.bool_)
        reduction = Reduction(family.cell_report, family.counts, assumptions, family.cell_odds, every_cell)
        family = reduction.family(assumptions, family.exact_odds)
    if len(family.cell_report) > MAX_LEAST_BIAS_CELLS:
        raise UndecidedError(f"a search over `bias` by linear programs takes at most {MAX_LEAST_BIAS_CELLS:,} cells")
    return least_bias(family)


def _answer(least: Fraction | None) -> CoarseningAtRandom:
    if least is None:
        return CoarseningAtRandom(False, np.inf)
    return CoarseningAtRandom(least == 1, least if least.denominator <= _SIMPLE_DENOMINATOR else float(least))


def _by_search(solver: ProblemSolver) -> CoarseningAtRandom:
    """With data, `bias` is 1 just at coarsening at random only if it binds every outcome."""
    family, least = solver.family, _least_bias(solver)
    found = _answer(least)
    if not family.bias_is_against_data:
        return found
    if len(family.free):
        reason = "some outcomes were never seen on their own, so the data fix no odds for them"
        return found._replace(possible=None, reason=reason)
    if not family.baseline.exact and least is not None and 1 < least < _ROUNDED_BIAS:
        return CoarseningAtRandom(None, reason=ROUNDING)
    return found


def _by_structure(problem: Problem, kinds: OutcomeKinds) -> CoarseningAtRandom:
    """Bias is a ratio of two outcomes' chances to send one report, so the marginal matters only by its support."""
    reports, selector = problem.reports, problem.message_selector
    if selector.unknown and np.bincount(reports.message[reports.cell_report]).max() == len(kinds.outcomes):
        return CoarseningAtRandom(True, Fraction(1))  # Always send the message that is always true.
    found = _answer(_least_bias(ProblemSolver(_one_of_each_kind(problem, kinds))))
    if found.possible or problem.marginal.low[problem.live].all():
        return found
    return found._replace(
        possible=None, reason="not while every outcome can happen, but the marginal may leave some out"
    )


def _one_of_each_kind(problem: Problem, kinds: OutcomeKinds) -> Problem:
    """Outcomes with the same reports, rule and class can all choose alike, so one stands for the rest."""
    reports, selector, key = problem.reports, problem.message_selector, kinds.kind
    every = np.arange(problem.outcomes.size)
    for part in (selector.rule + 1, selector.tie, *(causes.of(every) for causes in selector.by_message.values())):
        key = key if part is None else pairs(key, part[kinds.outcomes])[2]
    kept = marks(kinds.outcomes[first_of(key, len(distinct(key)[0]))], problem.outcomes.size)
    weights = kept.astype(np.int64)
    marginal = Marginal(weights, weights, int(kept.sum()), known=True)
    return _only_cells(problem._replace(marginal=marginal), kept[reports.cell_outcome])


def _only_cells(problem: Problem, cells: Mask) -> Problem:
    """The problem on some of its true cells, without `bias` and with no regard to how tasks are chosen."""
    reports, selector = problem.reports, problem.message_selector
    return problem._replace(
        reports=reports._replace(
            cell_report=reports.cell_report[cells], cell_outcome=reports.cell_outcome[cells], false=None
        ),
        message_selector=selector._replace(low=selector.low[cells], high=selector.high[cells], bias=None),
        task_selector=problem.task_selector._replace(rule=problem.task_selector.rule[cells], tie=None, when={}),
    )


def find_dilations(solver: ProblemSolver, task: int) -> list[Dilation]:
    """Precise chances that every report makes imprecise (Seidenfeld and Wasserman, 1993). Strict ones come first."""
    reports, possible = solver.problem.reports, solver.credal.engine.possible
    report, value, _ = pairs(reports.cell_report[possible], solver.values(task)[possible])
    values, place = distinct(value)
    count = len(distinct(report)[0])
    in_every_report = np.bincount(place) == count
    if count == 1 or not in_every_report.any():
        return []
    alone = np.arange(len(reports.labels))
    before = bounds_asked_or_not(solver, task, np.zeros_like(alone))
    precise = (before.upper - before.lower).num == 0
    if not (precise & in_every_report).any():
        return []
    after = bounds_asked_or_not(solver, task, alone)
    row = np.searchsorted(values, after.value)
    below, above = (before.lower[row] - after.lower).num, (after.upper - before.lower[row]).num
    widens = precise[row] & (below >= 0) & (above >= 0) & ((below > 0) | (above > 0))
    dilated = np.flatnonzero(np.bincount(row[widens], minlength=len(values)) == count)
    weak = marks(row[(below == 0) | (above == 0)], len(values))
    rows = np.argsort(row, kind="stable")
    starts = np.searchsorted(row[rows], dilated).tolist()
    found = (
        _dilation(after, rows[start : start + count], before.lower.at(index), not weak[index])
        for index, start in zip(dilated.tolist(), starts, strict=True)
    )
    return sorted(found, key=lambda dilation: not dilation.strict)


def _dilation(after: Bounds, rows: Indices, before: Fraction, strict: bool) -> Dilation:
    return Dilation(after.value.item(rows[0]), before, after.group[rows], after.lower[rows], after.upper[rows], strict)


def bounds_asked_or_not(solver: ProblemSolver, task: int, group: Indices) -> Bounds:
    """Of a task's values given each group of reports, whichever task is asked."""
    if solver.credal.key(task) == ANY_TASK:
        return solver.bounds(task, group)
    return solver.credal.bounds(ANY_TASK, group, solver.values(task))

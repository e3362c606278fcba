"""Candidates for the worst-case optimal update, each from the cheapest method that fits the credal set."""

from collections.abc import Iterator

import numpy as np

from safeprob_cli.credal.rules.judged_cases import JudgedCases
from safeprob_cli.model.problem import Task
from safeprob_cli.numerics.indexing import distinct, even_shares, float_shares, float_sums, rounded_shares
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Floats, Ratios, total
from safeprob_cli.updates.robust.entries import Strategies, TaskEntries
from safeprob_cli.updates.robust.polish import fixed_truths, pooled, proved
from safeprob_cli.updates.scoring import cell_losses, worst_member

_POOLING_DISTANCES = (1e-9, 1e-13)
"""Predictions this close are made equal: the first, unless that spoils the certificate."""
_LEAST_MASS = 1e-200
"""A rarer outcome is lifted to this, which keeps the solvers' floats away from 0."""


def is_classic(cases: JudgedCases, task: Task) -> bool:
    """Whether this is the game of van Ommen et al.: a known marginal, an unknown selector, the outcome as task."""
    if not cases.chooses_by_outcome or not cases.problem.message_selector.unknown or task.offset is not None:
        return False
    live = np.flatnonzero(cases.problem.live)
    values, _ = distinct(task.values.of(live))
    return len(values) == len(live)


def proposals(entries: TaskEntries, loss: Loss, offset: Floats) -> Iterator[Strategies]:
    """At least one candidate, the best first. `offset` is added to the loss of each entry."""
    cases, plain = entries.cases, not offset.any()
    reports_are_free = cases.unconstrained or (cases.spreads_counts and not _bias_binds(entries))
    if reports_are_free and (plain or loss is Loss.LOG):
        yield _equalising(entries, offset)
        return
    fixed, truth = fixed_truths(entries, np.zeros(entries.count, dtype=np.bool_))
    if fixed.all() and plain:
        yield _best_reply(entries, truth, loss)
        return
    if loss is Loss.ZERO_ONE:
        yield _best_guesses(entries, offset)
        return
    candidates = (
        _by_outcome(entries, loss) if is_classic(cases, entries.task) else _over_polytope(entries, loss, offset)
    )
    for mass, predictions in candidates:
        if not fixed.any():
            fixed, truth = fixed_truths(entries, ~entries.sent(mass))
        for distance in _POOLING_DISTANCES:
            chances = truth.where(fixed, pooled(entries, predictions, mass, loss, distance))
            rough = Strategies(chances, mass, False)
            exact = proved(entries, rough, fixed, loss) if plain else None
            yield exact or rough


def _bias_binds(entries: TaskEntries) -> bool:
    """Whether `bias` limits the odds between two outcomes of a report that can occur."""
    problem = entries.cases.problem
    if problem.message_selector.bias is None:
        return False
    has_odds = entries.cases.solver.family.cell_odds[entries.cells] > 0
    return bool((np.bincount(problem.reports.cell_report[entries.cells[has_odds]]) > 1).any())


def _equalising(entries: TaskEntries, offset: Floats) -> Strategies:
    """Where any distribution can hold given each report, the best prediction makes all its values equally costly."""
    chances, cost = even_shares(entries.report), np.bincount(entries.report).astype(np.float64)
    if offset.any():
        peak = entries.peaks(offset)
        weights = np.exp(offset - peak[entries.report])
        chances = rounded_shares(weights, entries.report, positive=True)
        cost = peak + np.log(float_sums(weights, entries.report))
    if entries.cases.unconstrained:  # The worst member asks only after the costliest reports.
        report_mass = even_shares(np.zeros_like(entries.reports), cost == cost.max())
    else:
        observed = entries.cases.problem.observed
        assert observed is not None
        report_mass = Ratios(observed.counts[entries.reports], total(observed.counts))
    cells = np.bincount(entries.of_cell[entries.cells])
    cell_mass = chances * report_mass[entries.report] * Ratios(np.ones_like(cells), cells)
    return Strategies(chances, cell_mass.lookup(entries.of_cell), not offset.any())


def _best_reply(entries: TaskEntries, truth: Ratios, loss: Loss) -> Strategies:
    """Where every member has the same conditionals, the best reply to them is best against all."""
    chances = truth
    if loss is Loss.ZERO_ONE:
        _, rank = distinct(truth.gains())
        chances = even_shares(entries.report, rank == entries.peaks(rank)[entries.report])
    losses = cell_losses(entries.cases.solver, entries.forecast(chances, True), entries.task, loss)
    return Strategies(chances, worst_member(entries.cases, losses).mass, True)


def _best_guesses(entries: TaskEntries, offset: Floats) -> Strategies:
    """Under zero-one loss the game is one exact linear program."""
    from safeprob_cli.numerics.optimise.game import zero_one

    folded = entries.folded(offset)
    mass, chances = zero_one(folded.game)
    return Strategies(folded.chances(chances), folded.masses(mass), not offset.any())


def _by_outcome(entries: TaskEntries, loss: Loss) -> Iterator[tuple[Ratios, Floats]]:
    """Members, and predictions by entry, from the solvers of the classic game, which need no polytope."""
    from safeprob_cli.numerics.optimise.brier import brier_candidates
    from safeprob_cli.numerics.optimise.mixture import log_candidates

    problem = entries.cases.problem
    live, outcome = distinct(problem.reports.cell_outcome)
    marginal = Ratios(problem.marginal.low[live], problem.marginal.scale)
    report, solve = entries.report[entries.of_cell], log_candidates if loss is Loss.LOG else brier_candidates
    for selector, predictions in solve(outcome, report, np.maximum(marginal.floats(), _LEAST_MASS)):
        mass = rounded_shares(selector, outcome) * marginal[outcome]
        yield mass, float_sums(float_shares(report, predictions), entries.of_cell)


def _over_polytope(entries: TaskEntries, loss: Loss, offset: Floats) -> Iterator[tuple[Ratios, Floats]]:
    """Members, and predictions by entry, from the general solver."""
    from safeprob_cli.numerics.optimise.game import nearest_member
    from safeprob_cli.numerics.optimise.game_newton import saddle_points

    announce("reducing the game by its symmetries")
    folded = entries.folded(offset)
    for columns, chances in saddle_points(folded.game, loss):
        announce("making the worst member exact")
        yield folded.masses(nearest_member(folded.game, columns)), (chances / folded.game.copies)[folded.entry]

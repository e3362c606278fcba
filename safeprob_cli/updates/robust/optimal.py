"""The update whose worst expected loss is least (van Ommen, Koolen, Feenstra and Grünwald, 2016).

Solvers only propose. The certificate is computed here, from the predictions and the member that are returned.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.known_marginal import KnownMarginalEngine
from safeprob_cli.credal.engines.observed_counts import ObservedCountsEngine
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Task
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct, float_sums, starts_run
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise.equilibrium import MAX_GAP, shares
from safeprob_cli.numerics.ratios import Floats, Ratios, total
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.robust.entries import Entries, Play, evenly, rounded
from safeprob_cli.updates.robust.polish import pinned, pooled, proved
from safeprob_cli.updates.robust.unsent import undominated
from safeprob_cli.updates.scoring import cell_losses, offsets, worst_case, worst_member

_NEAR = (1e-9, 1e-13)
"""Predictions this close are made equal: the first, unless that spoils the certificate."""


class Optimal(NamedTuple):
    forecast: Forecast
    """One group a report. If it is exact, it is proved optimal."""
    value: Number
    """Its greatest expected loss."""
    duality_gap: Number
    """`value` less the least loss that any update achieves against `joint`."""
    joint: Ratios
    """The worst member, by cell. It is a true member even where it is only nearly the worst."""
    may_be_dominated: bool = False
    """Whether the predictions for reports that `joint` never sends could not be shown to be undominated."""


def robust_forecast(solver: ProblemSolver, task: Task, loss: Loss) -> Forecast:
    found = optimal(solver, task, loss).forecast
    # Close predictions are equal already. Merging by rounded digits would change those that are not.
    return found._replace(exact=True).merged()._replace(exact=found.exact)


def optimal(solver: ProblemSolver, task: Task, loss: Loss, offset: Mapping[int, float] | None = None) -> Optimal:
    """`offset` adds a constant to the loss of each value. Raises UndecidedError without a certificate."""
    key = ("optimal", id(task), loss, tuple(sorted((offset or {}).items())))
    solver.remember(("task", id(task)), lambda: task)  # Kept alive, so that its id stays its own.
    return solver.remember(key, lambda: _certified(Entries(solver, task), loss, offset))


def _certified(entries: Entries, loss: Loss, offset: Mapping[int, float] | None) -> Optimal:
    solver, added, gaps = entries.solver, offsets(entries.value, offset), []
    # What every member pays alike changes nobody's choice.
    idle = solver.problem.marginal.known or not np.ptp(added)

    def certify(play: Play) -> Optimal | None:
        forecast = entries.forecast(play.chances, play.proved and solver.credal.exact)
        value = worst_case(solver, forecast, entries.task, loss, offset)
        mass = entries.rough_masses(play.mass)
        gaps.append(float(value) - _entropy(entries, mass, loss) - float(mass @ added))
        gap = Fraction(0) if forecast.exact else max(gaps[-1], 0.0)
        return Optimal(forecast, value, gap, play.mass) if abs(gaps[-1]) <= MAX_GAP else None

    for play in _plays(entries, loss, 0 * added if idle else added - added.min()):
        if (found := certify(play)) is None:
            continue
        unsent = _leaves_a_choice(entries, play, loss)
        if not (unsent or loss is Loss.ZERO_ONE) or (better := undominated(entries, play, loss)) is play:
            return found
        return (better and certify(better)) or found._replace(may_be_dominated=unsent)
    raise UndecidedError(f"the optimiser stopped at a duality gap of {min(gaps):.2g}, above {MAX_GAP:g}")


def _leaves_a_choice(entries: Entries, play: Play, loss: Loss) -> bool:
    """Whether a report that the worst member never sends may have a dominated prediction.

    Under a strictly proper loss it has none if the selector is free: a little mass can make any prediction true.
    """
    solver = entries.solver
    if isinstance(solver.credal.engine, ObservedCountsEngine):  # Every member sends the same reports.
        return False
    free = isinstance(solver.credal.engine, KnownMarginalEngine) and solver.problem.message_selector.unknown
    return not (free and loss is not Loss.ZERO_ONE) and not entries.sent(play.mass).all()


def _entropy(entries: Entries, mass: Floats, loss: Loss) -> float:
    """The least expected loss of a forecaster who knows the entries' masses."""
    truth = shares(entries.report, mass)
    if loss is Loss.LOG:
        return float(-mass[truth > 0] @ np.log(truth[truth > 0]))
    if loss is Loss.BRIER:
        return float(mass @ (1 - truth))
    return float(1 - np.maximum.reduceat(mass, np.flatnonzero(starts_run(entries.report))).sum())


def _plays(entries: Entries, loss: Loss, offset: Floats) -> Iterator[Play]:
    """Candidates from the cheapest method that fits, the best first."""
    joint, plain = entries.solver.credal.engine, not offset.any()
    if isinstance(joint, ObservedCountsEngine) and not len(joint.bound) and (plain or loss is Loss.LOG):
        yield _spread_out(entries, joint, offset)
        return
    fixed, truth = pinned(entries, np.zeros(entries.count, dtype=np.bool_))
    if fixed.all() and plain:
        yield _known_truth(entries, truth, loss)
    elif loss is Loss.ZERO_ONE:
        from safeprob_cli.numerics.optimise.game_exact import zero_one

        folded = entries.folded(offset)
        mass, chances = zero_one(folded.game)
        yield Play(folded.chances(chances), folded.masses(mass), plain)
    else:
        classic = is_classic(entries.solver, entries.task)
        for mass, q in [_by_outcome(entries, loss)] if classic else _over_polytope(entries, loss, offset):
            if not fixed.any():
                fixed, truth = pinned(entries, ~entries.sent(mass))
            for near in _NEAR:
                play = Play(truth.where(fixed, pooled(entries, q, mass, loss, near)), mass, False)
                yield (plain and proved(entries, play, fixed, loss)) or play


def is_classic(solver: ProblemSolver, task: Task) -> bool:
    """Whether the marginal is known, the selector is unknown, and the task tells all outcomes apart."""
    if not isinstance(solver.credal.engine, KnownMarginalEngine) or not solver.problem.message_selector.unknown:
        return False
    live = np.flatnonzero(solver.problem.live)
    return len(distinct(task.values.of(live))[0]) == len(live)


def _spread_out(entries: Entries, joint: ObservedCountsEngine, offset: Floats) -> Play:
    """Counts alone leave each report free, so the worst member makes its values equally costly."""
    chances = evenly(entries.report >= 0, entries.report)
    if offset.any():
        peak = np.maximum.reduceat(offset, np.flatnonzero(starts_run(entries.report)))[entries.report]
        chances = rounded(np.exp(offset - peak), entries.report, 1)
    share = Ratios(joint.counts[entries.reports[entries.report]], total(joint.counts))
    cells = np.bincount(entries.of_cell[entries.cells])
    mass = chances * share * Ratios(np.ones_like(cells), cells)
    return Play(chances, mass.lookup(entries.of_cell), not offset.any())


def _known_truth(entries: Entries, truth: Ratios, loss: Loss) -> Play:
    """Where every member has the same conditionals, the best reply to them is best against all."""
    chances = truth
    if loss is Loss.ZERO_ONE:
        rank = distinct(truth.gains())[1]
        peak = np.maximum.reduceat(rank, np.flatnonzero(starts_run(entries.report)))
        chances = evenly(rank == peak[entries.report], entries.report)
    losses = cell_losses(entries.solver, entries.forecast(chances, True), entries.task, loss)
    return Play(chances, worst_member(entries.solver, losses), True)


def _by_outcome(entries: Entries, loss: Loss) -> tuple[Ratios, Floats]:
    """A member, and predictions by entry, from the solvers that need no polytope."""
    from safeprob_cli.numerics.optimise.brier import brier_equilibrium
    from safeprob_cli.numerics.optimise.mixture import log_equilibrium

    problem = entries.solver.problem
    live, outcome = distinct(problem.reports.cell_outcome)
    marginal = Ratios(problem.marginal.low[live], problem.marginal.scale)
    equilibrium_of = log_equilibrium if loss is Loss.LOG else brier_equilibrium
    found = equilibrium_of(outcome, entries.report[entries.of_cell], np.maximum(marginal.floats(), 1e-200))
    return rounded(found.joint, outcome) * marginal[outcome], float_sums(found.predictions, entries.of_cell)


def _over_polytope(entries: Entries, loss: Loss, offset: Floats) -> Iterator[tuple[Ratios, Floats]]:
    from safeprob_cli.numerics.optimise.game_exact import nearest_member
    from safeprob_cli.numerics.optimise.game_newton import saddle_points

    folded = entries.folded(offset)
    for x, q in saddle_points(folded.game, loss):
        yield folded.masses(nearest_member(folded.game, x)), (q / folded.game.copies)[folded.entry]

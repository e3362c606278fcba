"""What an update promised to lose in a game, against what it loses."""

import math

import numpy as np

from safeprob_cli.commands.simulate.games import PlayedMember
from safeprob_cli.commands.simulate.result import MeanLosses
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.limits.simulate import MAX_EXACTLY_SCORED_GROUPS
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct, float_sums, pairs, shares
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import Losses, as_floats, cell_losses, expected


def mean_losses(
    solver: ProblemSolver, forecast: Forecast, task: int, game: PlayedMember, counts: Indices
) -> list[MeanLosses]:
    """Under each scoring rule. `counts` tells how often each cell came up, and every group sent has a prediction."""
    report = solver.problem.reports.cell_report
    group, mass = forecast.group[report], game.member.asked(game.asked)
    mass = mass * (1 / mass.total())
    exact = game.exact and forecast.exact and len(distinct(group[mass.num > 0])[0]) <= MAX_EXACTLY_SCORED_GROUPS

    def mean(losses: Losses) -> Number:
        return expected(mass, losses if exact else as_floats(losses))

    found = []
    for loss in Loss:
        real = cell_losses(solver, forecast, solver.problem.tasks[task], loss)
        observed: Number | None
        observed, error = _sample_mean(as_floats(real), counts)
        if exact and isinstance(real, Ratios) and observed is not None and not error:
            met = real[counts > 0]
            if not (met - met.at(0)).num.any():
                observed = met.at(0)
        promised, best = mean(_promises(forecast, loss)[group]), _least_loss(loss, report, solver.values(task), mass)
        found.append(MeanLosses(loss, promised, mean(real), observed, error, best if game.exact else float(best)))
    return found


def _promises(forecast: Forecast, loss: Loss) -> Losses:
    """Each group's expected loss, were its prediction true. For Brier and zero-one loss that is the same."""
    if loss is Loss.LOG:
        chances = forecast.probability.floats()
        return float_sums(-chances * np.log(np.where(chances > 0, chances, 1)), forecast.row_group, forecast.groups)
    squares = (forecast.probability * forecast.probability).sums(forecast.row_group, forecast.groups)
    return Ratios(np.ones(forecast.groups, dtype=np.int64)) - squares


def _sample_mean(losses: Floats, counts: Indices) -> tuple[float | None, float | None]:
    """And its standard error. Each is None where the rounds do not give one."""
    losses, counts, rounds = losses[counts > 0], counts[counts > 0], int(counts.sum())
    if not rounds:
        return None, None
    if np.isinf(losses).any():
        return math.inf, None
    mean = math.fsum(losses * counts) / rounds
    if rounds == 1:
        return mean, None
    if not np.ptp(losses):
        return mean, 0.0
    return mean, math.sqrt(math.fsum((losses - mean) ** 2 * counts) / (rounds - 1) / rounds)


def _least_loss(loss: Loss, report: Indices, value: Indices, mass: Ratios) -> Number:
    """The expected loss of the Bayes act, given the report."""
    sent = mass.num > 0
    row_report, _, row = pairs(report[sent], value[sent])
    if loss is not Loss.LOG and len(distinct(row_report)[0]) <= MAX_EXACTLY_SCORED_GROUPS:
        exact = mass[sent].sums(row, len(row_report))
        if loss is Loss.BRIER:
            return 1 - (exact * shares(exact, row_report)[1]).total()
        parts = np.split(np.arange(len(row_report)), np.flatnonzero(np.diff(row_report)) + 1)
        return 1 - sum(exact[part].at(exact[part].argmax()) for part in parts)
    joint = float_sums(mass[sent].floats(), row)
    row_report, joint = row_report[joint > 0], joint[joint > 0]
    whole = float_sums(joint, row_report)
    if loss is Loss.ZERO_ONE:
        likeliest = np.zeros(len(whole))
        np.maximum.at(likeliest, row_report, joint)
        return math.fsum(whole - likeliest)
    chances = joint / whole[row_report]
    return math.fsum(joint * (-np.log(chances) if loss is Loss.LOG else 1 - chances))

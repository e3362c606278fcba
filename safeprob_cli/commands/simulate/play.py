"""Play the game many times, and set what an update predicted and promised beside what happened."""

import math
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.simulate.games import Game, choose_game
from safeprob_cli.commands.simulate.selectors import Given
from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct, find_pairs, float_sums, pairs
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios, sums
from safeprob_cli.updates.chances import shares
from safeprob_cli.updates.comparison import compare
from safeprob_cli.updates.focus import Focus, Request, choose
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.predictions import forecast as forecast_of
from safeprob_cli.updates.scoring import Losses, as_floats, cell_losses, expected

MAX_ROUNDS = 10**9
MAX_EXACT_GROUPS = 200
"""Each group has its own denominator, so past this many the expected losses are summed as floats."""
_Z = 1.959963984540054
"""The normal quantile of a two-sided 95% interval."""


class Frequencies(NamedTuple):
    """A row for each group that the game can report, and each value that is predicted or can happen."""

    group: Indices
    value: Indices
    predicted: Ratios
    true: Ratios
    weight: Floats
    """The chance of the row's group."""
    hits: Indices
    rounds: Indices
    """In which the row's group was reported and the task asked. Where that is 0, the figures below are void."""

    @property
    def observed(self) -> Floats:
        return self.hits / np.maximum(self.rounds, 1)

    @property
    def standard_error(self) -> Floats:
        return np.sqrt(self.observed * (1 - self.observed) / np.maximum(self.rounds, 1))

    def intervals(self) -> tuple[Floats, Floats]:
        """Wilson's (1927) at 95%, which unlike the standard error do not vanish at a frequency of 0 or 1."""
        rounds, observed = np.maximum(self.rounds, 1), self.observed
        pull = _Z**2 / rounds
        half = np.sqrt(pull * observed * (1 - observed) + pull**2 / 4)
        lower, upper = ((observed + pull / 2 + sign * half) / (1 + pull) for sign in (-1, 1))
        return np.where(observed == 0, 0, lower), np.where(observed == 1, 1, upper)


class Score(NamedTuple):
    """Mean losses over the rounds in which the task is asked."""

    loss: Loss
    promised: Number
    """What the update expects of its own predictions, for the reports that this game sends."""
    real: Number
    observed: Number | None
    """A Fraction only if every round lost that much."""
    standard_error: float | None
    best: Number
    """Of someone who knows the selector, and sees the same reports."""


class Simulation(NamedTuple):
    solver: ProblemSolver
    focus: Focus
    forecast: Forecast
    game: Game
    rounds: int
    seed: int
    asked: int
    """In so many rounds."""
    frequencies: Frequencies
    scores: list[Score]
    """None at all if the game never asks the task, or can send a report for which there is no prediction."""


def simulate(solver: ProblemSolver, wanted: Request, selector: Given | None, rounds: int, seed: int) -> Simulation:
    focus = choose(solver, wanted)
    update, task = focus.result.update, focus.result.task
    forecast = forecast_of(solver, update, solver.problem.tasks[task])
    game = choose_game(solver, focus.result, selector)
    mass = game.member.asked(game.asked)
    counts = draw(mass, game.member.mass, rounds, seed)
    table = _frequencies(
        forecast, forecast.group[solver.problem.reports.cell_report], solver.values(task), mass, counts
    )
    scores = []
    if len(table.group) and forecast.predicts[table.group].all():
        exact = game.exact and forecast.exact and len(distinct(table.group)[0]) <= MAX_EXACT_GROUPS
        given = mass * (1 / mass.total())
        scores = [_score(solver, forecast, game, task, loss, given, counts, exact) for loss in Loss]
    return Simulation(solver, focus, forecast, game, rounds, seed, int(counts.sum()), table, scores)


def draw(asked: Ratios, mass: Ratios, rounds: int, seed: int) -> Indices:
    """How often each cell comes up with the task asked.

    The tallies of independent rounds are multinomial, so one draw is the same as playing them all. NumPy keeps
    the stream of RandomState the same from one version to the next, and not that of Generator.
    """
    chances = np.append(asked.floats(), (mass - asked).floats().sum())
    possible, counts = np.flatnonzero(chances), np.zeros(len(chances), dtype=np.int64)
    generator = np.random.RandomState(np.random.PCG64(seed))
    counts[possible] = generator.multinomial(rounds, chances[possible] / chances.sum())
    return counts[:-1]


def _frequencies(forecast: Forecast, group: Indices, value: Indices, mass: Ratios, counts: Indices) -> Frequencies:
    cells = np.flatnonzero(mass.num)
    row_group, row_value, row = pairs(group[cells], value[cells])
    true = shares(mass[cells].sums(row, len(row_group)), row_group)[1]
    table = compare(forecast, Bounds(row_group, row_value, true, true))
    count = sums(counts[cells], find_pairs(table.group, table.value, group[cells], value[cells]), len(table.group))
    weight = float_sums(mass.floats(), group, forecast.groups)[table.group]
    rounds = sums(counts, group, forecast.groups)[table.group]
    return Frequencies(table.group, table.value, table.predicted, table.lower, weight, count, rounds)


def _score(
    solver: ProblemSolver,
    forecast: Forecast,
    game: Game,
    task: int,
    loss: Loss,
    mass: Ratios,
    counts: Indices,
    exact: bool,
) -> Score:
    report = solver.problem.reports.cell_report
    real, promised = cell_losses(solver, forecast, solver.problem.tasks[task], loss), _promises(forecast, loss)
    means = (expected(mass, own if exact else as_floats(own)) for own in (promised[forecast.group[report]], real))
    best = _best(loss, report, solver.values(task), mass)
    observed, error = _sample_mean(as_floats(real), counts)
    seen: Number | None = observed
    if exact and isinstance(real, Ratios) and observed is not None and not error:
        met = real[counts > 0]
        seen = observed if (met - met.at(0)).num.any() else met.at(0)
    return Score(loss, next(means), next(means), seen, error, best if game.exact else float(best))


def _promises(forecast: Forecast, loss: Loss) -> Losses:
    """Each group's expected loss, were its prediction true. For Brier and zero-one loss that is the same."""
    if loss is Loss.LOG:
        chances = forecast.probability.floats()
        return float_sums(-chances * np.log(np.where(chances > 0, chances, 1)), forecast.row_group, forecast.groups)
    squares = (forecast.probability * forecast.probability).sums(forecast.row_group, forecast.groups)
    return Ratios(np.ones(forecast.groups, dtype=np.int64)) - squares


def _sample_mean(losses: Floats, counts: Indices) -> tuple[float | None, float | None]:
    """And its standard error."""
    seen, rounds = counts > 0, int(counts.sum())
    if not rounds or np.isinf(losses[seen]).any():
        return math.inf if rounds else None, None
    mean = math.fsum(losses[seen] * counts[seen]) / rounds
    if rounds == 1 or not np.ptp(losses[seen]):
        return mean, None if rounds == 1 else 0.0
    return mean, math.sqrt(math.fsum((losses[seen] - mean) ** 2 * counts[seen]) / (rounds - 1) / rounds)


def _best(loss: Loss, report: Indices, value: Indices, mass: Ratios) -> Number:
    sent = mass.num > 0
    row_report, _, row = pairs(report[sent], value[sent])
    if loss is not Loss.LOG and len(distinct(row_report)[0]) <= MAX_EXACT_GROUPS:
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

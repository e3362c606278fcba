"""Play the game many times, and set what an update predicted and promised beside what happened."""

import math

import numpy as np

from safeprob_cli.commands.simulate.games import PlayedMember, choose_game, given_game
from safeprob_cli.commands.simulate.result import (
    Frequencies,
    MeanLosses,
    PlayedChances,
    PlayedSelector,
    Selector,
    Simulation,
)
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.limits.simulate import MAX_EXACTLY_SCORED_GROUPS
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.mechanism import Mechanism
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct, find_pairs, float_sums, pairs, shares
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios, sums
from safeprob_cli.updates.asking import describe_asking
from safeprob_cli.updates.focus import choose, request
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.mechanisms import describe_counterexample, joint_table
from safeprob_cli.updates.predictions import forecast as forecast_of
from safeprob_cli.updates.safety import compare_with_member
from safeprob_cli.updates.scoring import Losses, as_floats, cell_losses, expected

_Z = 1.959963984540054
"""The normal quantile of a two-sided 95% interval."""


def simulate(
    problem: Problem,
    update: str | None,
    task: str | None,
    selector: Selector | None,
    rounds: int,
    seed: int,
    detail: Detail,
) -> Simulation:
    wanted, solver = request(problem, update, task), ProblemSolver(problem)
    found, _ = choose(solver, wanted)
    forecast = forecast_of(solver, found.update, problem.tasks[found.task])
    game = choose_game(solver, found) if selector is None else given_game(solver, found.task, selector)
    counts = draw(game.member.asked(game.asked), game.member.mass, rounds, seed)
    table = _frequencies(solver, forecast, found.task, game, counts)
    can_be_scored = len(table.group) > 0 and table.has_prediction.all()
    return Simulation(
        update=found.update.name,
        task=problem.tasks[found.task].name,
        verdict=found.verdict,
        rounds=rounds,
        seed=seed,
        asked=int(counts.sum()),
        all_rounds_count=game.asked == ANY_TASK,
        selector=_describe(solver, game, detail),
        frequencies=table,
        losses=mean_losses(solver, forecast, found.task, game, counts) if can_be_scored else [],
    )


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


def _frequencies(
    solver: ProblemSolver, forecast: Forecast, task: int, game: PlayedMember, counts: Indices
) -> Frequencies:
    problem, mass = solver.problem, game.member.asked(game.asked)
    group, value = forecast.group[problem.reports.cell_report], solver.values(task)
    table, sent = compare_with_member(forecast, group, value, mass), mass.num > 0
    hits = sums(counts[sent], find_pairs(table.group, table.value, group[sent], value[sent]), len(table.group))
    rounds = sums(counts, group, forecast.groups)[table.group]
    trials, has_prediction = np.maximum(rounds, 1), forecast.predicts[table.group]
    observed = hits / trials
    lower, upper = _wilson_intervals(observed, trials)
    return Frequencies(
        reports=problem.reports.labels,
        report_group=forecast.group,
        values=problem.tasks[task].values,
        group=table.group,
        value=table.value,
        has_prediction=has_prediction,
        predicted=table.predicted,
        true=table.lower,
        predictions_exact=forecast.exact,
        truth_exact=game.exact,
        gap=np.where(has_prediction, np.abs((table.predicted - table.lower).floats()), 2),
        weight=float_sums(mass.floats(), group, forecast.groups)[table.group],
        hits=hits,
        rounds=rounds,
        observed=observed,
        standard_error=np.sqrt(observed * (1 - observed) / trials),
        lower=lower,
        upper=upper,
    )


def _wilson_intervals(observed: Floats, trials: Indices) -> tuple[Floats, Floats]:
    """Wilson's (1927) at 95%, which unlike the standard error do not vanish at a frequency of 0 or 1."""
    pull = _Z**2 / trials
    centre, half = observed + pull / 2, np.sqrt(pull * observed * (1 - observed) + pull**2 / 4)
    lower, upper = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return np.where(observed == 0, 0, lower), np.where(observed == 1, 1, upper)


def _describe(solver: ProblemSolver, game: PlayedMember, detail: Detail) -> PlayedSelector:
    problem, against, mechanism = solver.problem, game.against, None
    if against is not None and against.counterexample is not None and against.forecast is not None:
        focus = against.forecast.group == against.counterexample.group
        mechanism = describe_counterexample(solver, against.task, game.member, focus, against.counterexample.value)
    by_task = not problem.task_selector.fixed or game.asked in problem.task_selector.options
    return PlayedSelector(
        kind=game.kind,
        against=None if against is None else against.update.name,
        from_reference=game.from_reference,
        in_credal_set=game.inside,
        breaks=".".join(map(str, game.breaks)) or None,
        reason=game.reason,
        mechanism=mechanism,
        asking=_untold_asking(problem, game, mechanism),
        chances=_played_chances(problem, game) if game.kind == "given" and not detail.brief else None,
        joint=None if detail.brief else joint_table(problem, game.member, game.exact, by_task),
    )


def _untold_asking(problem: Problem, game: PlayedMember, told: Mechanism | None) -> Mechanism | None:
    """A counterexample tells only of the reports that it is about, but the game plays them all."""
    if game.kind == "given":
        return None
    found = describe_asking(problem, game.member, problem.reports.sizes > 0, game.exact, game.asked)
    is_told = told is not None and told.asking == found.asking
    return found if found.asking and not is_told else None


def _played_chances(problem: Problem, game: PlayedMember) -> PlayedChances:
    reports, member = problem.reports, game.member
    cells, sent = shares(member.mass, reports.cell_outcome)
    outcome = reports.cell_outcome[cells]
    options = np.bincount(reports.cell_outcome)[outcome]
    unevenness = float_sums(np.abs(sent.floats() - 1 / options), outcome).round(12)[outcome]
    rows, asked = np.lexsort((outcome, -unevenness)), None
    if game.asked == ANY_TASK:
        rows = rows[options[rows] > 1]
    else:
        asked = member.asked(game.asked)[cells[rows]].over(member.mass[cells[rows]])
    return PlayedChances(
        problem.outcomes, reports.labels, outcome[rows], reports.cell_report[cells[rows]], sent[rows], asked
    )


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

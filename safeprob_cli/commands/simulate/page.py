"""The page of `safeprob simulate`."""

import math

import numpy as np

from safeprob_cli.commands.shared.members import name_reports, suppose
from safeprob_cli.commands.simulate.play import Score, Simulation
from safeprob_cli.labels import mention
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import float_sums, starts_of
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.blocks import Bar, Block, Heading, IntervalChart, Plot, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged
from safeprob_cli.updates.chances import shares

_PLOTTED_ROWS = 20
_KEPT = 1e-9
"""A promise is kept if the real loss is this close."""


def simulate_page(found: Simulation, view: View) -> list[Block]:
    result, table = found.focus.result, found.frequencies
    task = found.solver.problem.tasks[result.task].name
    blocks: list[Block] = [
        Heading(f"{result.update.name} predicts {task}", aside=f"{count_of(found.rounds, 'round')}, seed {found.seed}"),
        say("By the spec it is ", judged(result.verdict), ". ", *_played(found, view)),
    ]
    if found.game.kind == "given" and not view.brief:
        blocks += _chance_blocks(found, view)
    if not len(table.group):
        return [*blocks, say(f"This selector never asks {mention(task)}, so there is nothing to compare.")]
    if found.game.asked != ANY_TASK:
        blocks.append(say(f"The task was asked in {count_of(found.asked, 'round')}; only those count."))
    return blocks + ([] if view.brief else _frequency_blocks(found, view)) + _loss_blocks(found, view)


def _played(found: Simulation, view: View) -> list[str | Span]:
    game, problem = found.game, found.solver.problem
    if (against := game.against) and against.counterexample and against.forecast:
        whose = "its counterexample"
        if against.update is not found.focus.result.update:
            whose = f"the counterexample to {against.update.name}"
        focus = against.forecast.group == against.counterexample.group
        mechanism = suppose(problem, game.member, focus, view, game.exact, game.asked)
        return [f"Played: {whose}, which the spec allows. {mechanism}"]
    if game.kind == "spec":
        return ["Played: the one selector that the spec allows."]
    if game.kind == "member":
        return ["Played: an arbitrary selector that the spec allows, as there is no counterexample to play."]
    played = "an even choice among the true reports" if game.kind == "uniform" else "the given selector"
    lead = f"Played: {played}{', from the reference marginal' * game.from_reference}. "
    if game.inside is None:
        return [lead, "Whether the spec allows it is ", judged("undecided"), f": {game.reason}."]
    if game.inside:
        return [lead, "The spec allows it."]
    line = ".".join(map(str, game.breaks))
    return [lead, Span("The spec rules it out", "warn"), f" (by `{line}`), so the verdict does not cover this game."]


def _chance_blocks(found: Simulation, view: View) -> list[Block]:
    """A given selector may leave chances open, so those that were played are shown, the least even first."""
    game, problem, reports = found.game, found.solver.problem, found.solver.problem.reports
    cells, sent = shares(game.member.mass, reports.cell_outcome)
    outcome, by_task = reports.cell_outcome[cells], game.asked != ANY_TASK
    options = np.bincount(reports.cell_outcome)[outcome]
    uneven = float_sums(np.abs(sent.floats() - 1 / options), outcome).round(12)[outcome]
    rows = np.lexsort((outcome, -uneven))
    rows = rows if by_task else rows[options[rows] > 1]
    chances = [sent, game.member.asked(game.asked)[cells].over(game.member.mass[cells])] if by_task else [sent]
    shown = [
        [
            problem.outcomes.name(outcome.item(row)),
            reports.labels[reports.cell_report.item(cells[row])],
            *(view.text(own.at(row)) for own in chances),
        ]
        for row in view.cut(rows.tolist())
    ]
    header = ["outcome", "report", "chance played", *["then asked"] * by_task]
    return [Table(header, shown, len(rows) - len(shown))] if shown else []


def _frequency_blocks(found: Simulation, view: View) -> list[Block]:
    problem, forecast, table = found.solver.problem, found.forecast, found.frequencies
    values, predicts = problem.tasks[found.focus.result.task].values, forecast.predicts[table.group]
    gaps = np.where(predicts, np.abs((table.predicted - table.true).floats()), 2)
    mirrored = values.size == 2 and not view.everything  # The second value's row mirrors the first's.
    # By what the game makes plainest, never by what was drawn: that would pick out the flukes.
    common = table.weight * (1 if mirrored else table.true.floats())
    rows = np.lexsort((-common, -(gaps * np.sqrt(table.weight)).round(12)))
    if mirrored:
        rows = rows[np.append(True, table.group[1:] != table.group[:-1])[rows]]
    observed, (lower, upper), said = table.observed, table.intervals(), table.predicted.floats()
    by_group = np.argsort(forecast.group, kind="stable")
    starts = starts_of(forecast.group[by_group], forecast.groups)

    def names(row: int) -> list[str]:
        group = table.group[row]
        return [name_reports(problem, by_group[starts[group] : starts[group + 1]]), values.name(table.value.item(row))]

    def cells(row: int) -> list[str | Span]:
        digits = digits_for(gaps.item(row))
        says = view.text(table.predicted.at(row), forecast.exact, digits) if predicts[row] else "nothing"
        known = [*names(row), says, view.text(table.true.at(row), found.game.exact, digits)]
        if not table.rounds[row]:
            return [*known, "-", "0"]
        margin = max(upper.item(row) - observed.item(row), observed.item(row) - lower.item(row))
        missed = bool(predicts[row] and not lower[row] <= said[row] <= upper[row])
        seen = Span(_give_or_take(observed.item(row), margin) + " *" * missed, "bad" if missed else "plain")
        return [*known, seen, f"{table.rounds[row]:,}"]

    def chart() -> IntervalChart:
        plotted: Indices = rows[table.rounds[rows] > 0][:_PLOTTED_ROWS]
        bars = [
            (" given ".join(names(row)[::-1]), Bar(lower[row], upper[row], said[row] if predicts[row] else None))
            for row in plotted.tolist()
        ]
        return IntervalChart("Each prediction, against the observed frequency", bars, bar="seen (95% interval)")

    shown = [cells(row) for row in view.cut(rows.tolist())]
    header = ["given", "value", "says", "truth", "seen (95%)", "rounds"]
    blocks: list[Block] = [
        Heading("Predicted against observed"),
        Table(header, shown, len(rows) - len(shown)),
        Plot(chart),
    ]
    if any(isinstance(row[4], Span) and row[4].tone == "bad" for row in shown):
        note = "* The prediction is outside the 95% interval. Chance alone does that to about 1 right prediction in 20."
        blocks.append(say(Span(note, "dim")))
    return blocks


def _loss_blocks(found: Simulation, view: View) -> list[Block]:
    heading = Heading("Promised against real loss")
    if not found.scores:
        return [
            heading,
            say("There is no loss to give: this selector sends a report for which there is no prediction."),
        ]
    rows = [
        [str(s.loss), view.text(s.promised), view.text(s.real), _observed(s, view), view.text(s.best)]
        for s in found.scores
    ]
    table = Table(["loss", "promised", "real", "seen ± standard error", "best possible"], rows)
    text = "The real loss is the long-run mean. The best possible needs knowledge of the selector."
    if any(score.real == math.inf for score in found.scores):
        text += " The log loss is infinite: something can happen that was given probability 0."
    elif found.focus.result.verdict is Verdict.UNSAFE and all(_keeps(s.promised, s.real) for s in found.scores):
        text += " Here the promise is kept, which does not show that the predictions are right."
    return [heading, table, say(Span(text, "dim"))]


def _keeps(promised: Number, real: Number) -> bool:
    return abs(float(promised) - float(real)) < _KEPT


def _observed(score: Score, view: View) -> str:
    if score.observed is None or math.isinf(score.observed):
        return "-" if score.observed is None else "inf"
    if not score.standard_error:
        return view.text(score.observed) + " every round" * (score.standard_error is not None)
    return _give_or_take(float(score.observed), score.standard_error)


def _give_or_take(value: float, error: float) -> str:
    """To two digits of the error."""
    places = min(max(1 - math.floor(math.log10(error)), 2), 12)
    return f"{value:.{places}f} ± {error:.{places}f}"

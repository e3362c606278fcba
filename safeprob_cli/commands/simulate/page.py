"""The page of `safeprob simulate`."""

import math

import numpy as np

from safeprob_cli.commands.shared.layout import asking_clause, group_names, mechanism_text
from safeprob_cli.commands.simulate.result import Frequencies, MeanLosses, PlayedChances, Simulation
from safeprob_cli.labels import mention
from safeprob_cli.limits.updates import MAX_PLOTTED_PREDICTIONS
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.indexing import starts_run
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.blocks import Bar, Block, Heading, IntervalChart, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged

_KEPT = 1e-9
"""A promise is kept if the real loss is this close."""


def simulate_page(found: Simulation, view: View) -> list[Block]:
    blocks: list[Block] = [
        Heading(f"{found.update} predicts {found.task}", aside=f"{count_of(found.rounds, 'round')}, seed {found.seed}"),
        say("By the spec it is ", judged(found.verdict), ". ", *_played(found, view)),
    ]
    chances = found.selector.chances
    if chances is not None and len(chances.outcome):
        blocks.append(_chance_table(chances, view))
    if not len(found.frequencies.group):
        return [*blocks, say(f"This selector never asks {mention(found.task)}, so there is nothing to compare.")]
    if found.selector.asking is not None:
        blocks.append(say(f"In this game {asking_clause(found.selector.asking, view)}."))
    if not found.all_rounds_count:
        blocks.append(say(f"The task was asked in {count_of(found.asked, 'round')}; only those count."))
    if not view.brief:
        blocks += _frequency_blocks(found.frequencies, view)
    return blocks + _loss_blocks(found, view)


def _played(found: Simulation, view: View) -> list[str | Span]:
    selector = found.selector
    if selector.mechanism is not None:
        whose = (
            "its counterexample" if selector.against == found.update else f"the counterexample to {selector.against}"
        )
        return [f"Played: {whose}, which the spec allows. {mechanism_text(selector.mechanism, view)}"]
    if selector.kind == "spec":
        return ["Played: the one selector that the spec allows."]
    if selector.kind == "member":
        return ["Played: an arbitrary selector that the spec allows, as there is no counterexample to play."]
    played = "an even choice among the possible reports" if selector.kind == "uniform" else "the given selector"
    if selector.from_reference:
        played += ", from the reference marginal"
    lead = f"Played: {played}. "
    if selector.in_credal_set is None:
        return [lead, "Whether the spec allows it is ", judged("undecided"), f": {selector.reason}."]
    if selector.in_credal_set:
        return [lead, "The spec allows it."]
    why = f" (by `{selector.breaks}`), so the verdict does not cover this game."
    return [lead, Span("The spec rules it out", "warn"), why]


def _chance_table(chances: PlayedChances, view: View) -> Table:
    header, columns = ["outcome", "report", "chance played"], [chances.sent]
    if chances.asked is not None:
        header.append("then asked")
        columns.append(chances.asked)
    rows = []
    for row in view.cut(range(len(chances.outcome))):
        names = [chances.outcomes.name(chances.outcome.item(row)), chances.reports[chances.report.item(row)]]
        rows.append(names + [view.text(column.at(row)) for column in columns])
    return Table(header, rows, len(chances.outcome) - len(rows))


def _plainest_first(table: Frequencies, view: View) -> Indices:
    """The rows by what the game makes plainest, never by what was drawn: that would pick out the flukes."""
    mirrored = table.values.size == 2 and not view.everything  # The second value's row mirrors the first's.
    how_common = table.weight if mirrored else table.weight * table.true.floats()
    rows = np.lexsort((-how_common, -(table.gap * np.sqrt(table.weight)).round(12)))
    return rows[starts_run(table.group)[rows]] if mirrored else rows


def _frequency_blocks(table: Frequencies, view: View) -> list[Block]:
    rows = _plainest_first(table, view)
    shown = rows[: len(view.cut(range(len(rows))))]
    names = group_names(table.reports, table.report_group, table.group[shown])
    cells = [[given, *_frequency_cells(table, row, view)] for row, given in zip(shown.tolist(), names, strict=True)]
    blocks: list[Block] = [
        Heading("Predicted against observed"),
        Table(["given", "value", "says", "truth", "seen (95%)", "rounds"], cells, len(rows) - len(shown)),
        _frequency_chart(table, rows[table.rounds[rows] > 0][:MAX_PLOTTED_PREDICTIONS]),
    ]
    if any(_is_missed(table, row) for row in shown.tolist()):
        note = "* The prediction is outside the 95% interval. Chance alone does that to about 1 right prediction in 20."
        blocks.append(say(Span(note, "dim")))
    return blocks


def _is_missed(table: Frequencies, row: int) -> bool:
    inside = table.lower[row] <= float(table.predicted.at(row)) <= table.upper[row]
    return bool(table.rounds[row] and table.has_prediction[row] and not inside)


def _frequency_cells(table: Frequencies, row: int, view: View) -> list[str | Span]:
    digits, says = digits_for(table.gap.item(row)), "nothing"
    if table.has_prediction[row]:
        says = view.text(table.predicted.at(row), table.predictions_exact, digits)
    known = [table.values.name(table.value.item(row)), says, view.text(table.true.at(row), table.truth_exact, digits)]
    if not table.rounds[row]:
        return [*known, "-", "0"]
    observed = table.observed.item(row)
    text = _give_or_take(observed, max(table.upper.item(row) - observed, observed - table.lower.item(row)))
    seen = Span(f"{text} *", "bad") if _is_missed(table, row) else Span(text)
    return [*known, seen, f"{table.rounds[row]:,}"]


def _frequency_chart(table: Frequencies, rows: Indices) -> IntervalChart:
    bars, names = [], group_names(table.reports, table.report_group, table.group[rows])
    for row, given in zip(rows.tolist(), names, strict=True):
        said = float(table.predicted.at(row)) if table.has_prediction[row] else None
        label = f"{table.values.name(table.value.item(row))} given {given}"
        bars.append((label, Bar(table.lower.item(row), table.upper.item(row), said)))
    return IntervalChart("Each prediction, against the observed frequency", bars, bar="seen (95% interval)")


def _loss_blocks(found: Simulation, view: View) -> list[Block]:
    heading = Heading("Promised against real loss")
    if not found.losses:
        text = "There is no loss to give: this selector sends a report for which there is no prediction."
        return [heading, say(text)]
    rows = [
        [str(own.loss), view.text(own.promised), view.text(own.real), _observed(own, view), view.text(own.best)]
        for own in found.losses
    ]
    table = Table(["loss", "promised", "real", "seen ± standard error", "best possible"], rows)
    text = "The real loss is the long-run mean. The best possible needs knowledge of the selector."
    if any(own.real == math.inf for own in found.losses):
        text += " The log loss is infinite: something can happen that was given probability 0."
    elif found.verdict is Verdict.UNSAFE and all(map(_keeps_promise, found.losses)):
        text += " Here the promise is kept, which does not show that the predictions are right."
    return [heading, table, say(Span(text, "dim"))]


def _keeps_promise(losses: MeanLosses) -> bool:
    return abs(float(losses.promised) - float(losses.real)) < _KEPT


def _observed(losses: MeanLosses, view: View) -> str:
    if losses.observed is None:
        return "-"
    if losses.standard_error is None:
        return view.text(losses.observed)
    if losses.standard_error == 0:
        return f"{view.text(losses.observed)} every round"
    return _give_or_take(float(losses.observed), losses.standard_error)


def _give_or_take(value: float, error: float) -> str:
    """To two digits of the error."""
    places = min(max(1 - math.floor(math.log10(error)), 2), 12)
    return f"{value:.{places}f} ± {error:.{places}f}"

"""The blocks of a page that tell of updates."""

from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.check.updates.result import (
    CheckedUpdates,
    PredictionTable,
    UpdateCounterexample,
    UpdateResult,
)
from safeprob_cli.commands.shared.layout import mechanism_text, reports_text
from safeprob_cli.commands.shared.snippets import coarsening
from safeprob_cli.labels import mention
from safeprob_cli.limits.updates import MAX_PASTED_REPORTS, MAX_PLOTTED_PREDICTIONS, MAX_TASK_COLUMNS, MAX_VERDICT_ROWS
from safeprob_cli.model.verdicts import Verdict, badness, meets
from safeprob_cli.numerics.indexing import starts_of, starts_run
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.blocks import Bar, Block, Code, Heading, IntervalChart, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged, listing


class _PredictionRow(NamedTuple):
    given: str
    value: str
    says: str
    truth: str
    bar: Bar


def update_blocks(checked: CheckedUpdates, view: View) -> list[Block]:
    """The table of verdicts, a section for each featured result, and what to use instead of naive conditioning."""
    blocks: list[Block] = [_verdict_table(checked, view)]
    for result in checked.featured:
        blocks += [result_heading(result), *result_details(result, view), *_weaker_levels(result)]
    if any(result.update == "naive" and result.verdict is Verdict.UNSAFE for result in checked.featured):
        blocks += [Heading("What to use instead"), *_alternatives(checked, view)]
    return blocks


def _verdict_cell(result: UpdateResult | None, view: View) -> str | Span:
    if result is None:
        return "-"
    if result.never_asked:
        return Span("never asked", "dim")
    if result.gap and (result.verdict is Verdict.UNSAFE or result.gap > 1e-12):
        return judged(result.verdict, f", gap {view.text(result.gap, result.exact)}")
    return judged(result.verdict)


def _verdict_table(checked: CheckedUpdates, view: View) -> Table:
    """Updates by tasks, turned or listed from the worst down where that is too wide."""
    results = {(result.update, result.task): result for result in checked.results}
    updates, tasks = list(checked.verdicts), checked.tasks

    def cell(update: str, task: str) -> str | Span:
        return _verdict_cell(results.get((update, task)), view)

    if len(tasks) <= MAX_TASK_COLUMNS and len(updates) <= MAX_VERDICT_ROWS:
        return Table(["update", *tasks], [[update, *(cell(update, task) for task in tasks)] for update in updates])
    if len(updates) <= MAX_TASK_COLUMNS and len(tasks) <= MAX_VERDICT_ROWS:
        return Table(["task", *updates], [[task, *(cell(update, task) for update in updates)] for task in tasks])
    worst_first = sorted(checked.results, key=lambda result: badness(result.verdict, result.gap), reverse=True)
    rows = [[result.update, result.task, _verdict_cell(result, view)] for result in worst_first]
    return view.table(["update", "task", "verdict"], rows, MAX_VERDICT_ROWS)


def result_heading(result: UpdateResult) -> Heading:
    return Heading(f"{result.update} is {result.verdict} for {result.task}")


def result_details(result: UpdateResult, view: View) -> list[Block]:
    """The worst rows of one update for one task, and its counterexample."""
    blocks: list[Block] = []
    if result.reason:
        blocks.append(say(f"{result.reason[0].upper()}{result.reason[1:]}."))
    if result.table is not None and not result.never_asked:
        blocks += _prediction_blocks(result, result.table, view)
    if result.counterexample is not None:
        blocks.append(say(counterexample_text(result.counterexample, view)))
    return blocks


def _weaker_levels(result: UpdateResult) -> list[Block]:
    levels = [str(level) for level, holds in result.levels.items() if holds]
    if result.verdict is not Verdict.UNSAFE or not levels:
        return []
    return [say(Span(f"Weaker guarantees that still hold: {', '.join(levels)}.", "dim"))]


def _prediction_blocks(result: UpdateResult, table: PredictionTable, view: View) -> list[Block]:
    rows = np.argsort(-table.gap, kind="stable")
    if table.values.size == 2 and not view.everything:  # The second value's row mirrors the first's.
        rows = rows[starts_run(table.group)[rows]]
    all_rows = len(rows)
    if result.verdict is Verdict.UNSAFE and not view.everything and result.gap and result.gap > 1e-9:
        rows = rows[table.gap[rows] >= min(float(table.tolerance) + 1e-15, table.gap.max())]
    digits = digits_for(result.gap or 0.0) if result.verdict is Verdict.UNSAFE else 4
    shown = len(view.cut(range(len(rows))))
    cells = _prediction_rows(table, rows[: max(shown, MAX_PLOTTED_PREDICTIONS)], view, digits)
    bars = [(f"{row.value} given {row.given}", row.bar) for row in cells[:MAX_PLOTTED_PREDICTIONS]]
    return [
        Table(["given", "value", "says", "truth", "0               1"], cells[:shown], all_rows - shown),
        IntervalChart(f"What {result.update} says, against what can be true", bars),
    ]


def _prediction_rows(table: PredictionTable, rows: Indices, view: View, digits: int) -> list[_PredictionRow]:
    by_group = np.argsort(table.report_group, kind="stable")
    starts = starts_of(table.report_group[by_group], int(table.report_group.max()) + 1)
    cells = []
    for row in rows.tolist():
        group, lower, upper = table.group[row], table.lower.at(row), table.upper.at(row)
        says, point = "nothing", None
        if table.has_prediction[row]:
            predicted = table.predicted.at(row)
            says, point = view.text(predicted, table.predictions_exact, digits), float(predicted)
        given = reports_text(table.reports, by_group[starts[group] : starts[group + 1]])
        value = table.values.name(table.value.item(row))
        truth = view.interval(lower, upper, table.bounds_exact, digits)
        cells.append(_PredictionRow(given, value, says, truth, Bar(float(lower), float(upper), point)))
    return cells


def counterexample_text(example: UpdateCounterexample, view: View) -> str:
    assert example.mechanism is not None
    opening = f"{mechanism_text(example.mechanism, view)} Then"
    if len(example.reports) < len(example.report_labels):
        given = reports_text(example.report_labels, example.reports)
        opening += f" given {mention(given) if len(example.reports) == 1 else given},"
    if example.predicted is None:
        return f"{opening} the update has nothing to say."
    digits = digits_for(example.predicted - example.actual)
    actual = view.text(example.actual, example.actual_exact, digits)
    predicted = view.text(example.predicted, example.predicted_exact, digits)
    return f"{opening} the chance of {mention(example.value)} is {actual}, not {predicted}."


def _alternatives(checked: CheckedUpdates, view: View) -> list[Block]:
    blocks: list[Block] = []
    safe = [name for name, verdict in checked.verdicts.items() if meets(verdict, Verdict.SAFE)]
    if safe:
        blocks.append(say("Safe here: ", Span(listing(safe, most=6), "good"), "."))
    repair = checked.repair
    if repair is None:
        advice = "The marginal is uncertain. `safeprob robust` gives the update whose worst case is best."
        if checked.marginal_known:
            advice = "Being asked is evidence too, so merging reports does not help. `safeprob explain` shows how."
        return [*blocks, say(advice)]
    tasks = "" if len(repair.tasks) == len(checked.tasks) else f" for {listing(repair.tasks)}"
    if repair.group.any():
        offer = f"Conditioning is safe{tasks} once overlapping reports are not told apart"
    else:
        offer = f"All reports overlap, so the coarsening that is safe{tasks} is the marginal"
    joined = int((np.bincount(repair.group)[repair.group] > 1).sum())
    if joined > MAX_PASTED_REPORTS and not view.everything:
        return [*blocks, say(f"{offer}. That joins {count_of(joined, 'report')}; --all shows the YAML.")]
    declared = list(checked.verdicts)[2:]  # After naive and marginal, which every spec has.
    blocks.append(say(f"{offer}. Add this under `updates`:" if declared else f"{offer}:"))
    return [*blocks, Code(coarsening(repair.reports, repair.group, declared))]

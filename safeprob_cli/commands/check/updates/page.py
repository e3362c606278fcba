"""The blocks of a page that tell of updates."""

import numpy as np

from safeprob_cli.commands.check.updates.page_tables import prediction_blocks, safe_prediction_table
from safeprob_cli.commands.check.updates.result import (
    CheckedUpdates,
    SafeAnswer,
    UpdateCounterexample,
    UpdateResult,
    WithinResult,
)
from safeprob_cli.commands.shared.layout import mechanism_text, reports_text
from safeprob_cli.commands.shared.snippets import coarsening
from safeprob_cli.labels import mention
from safeprob_cli.limits.updates import MAX_PASTED_REPORTS, MAX_TASK_COLUMNS, MAX_VERDICT_ROWS
from safeprob_cli.model.verdicts import Verdict, badness, meets
from safeprob_cli.report.blocks import Block, Code, Heading, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged, listing

_UNLISTED_UPDATES = {"repair": "conditioning on the joined reports", "truth": "the true chances, by Bayes' rule"}


def update_blocks(checked: CheckedUpdates, view: View) -> list[Block]:
    """The table of verdicts, what goes wrong, what to use instead of naive conditioning, and the safe answers."""
    blocks: list[Block] = [_verdict_table(checked, view)]
    for result in checked.featured:
        blocks += [result_heading(result), *result_details(result, view), *_weaker_levels(result)]
    for own in checked.update_gates:
        if own.culprit is not None and own.within is not None:
            blocks += [_within_heading(own.culprit, own.within), say(within_text(own.culprit, own.within, view))]
    if any(result.update == "naive" and result.verdict is Verdict.UNSAFE for result in checked.featured):
        blocks += [Heading("What to use instead"), *_alternatives(checked, view)]
    for answer in checked.best_safe:
        blocks += _safe_answer(answer, view)
    return blocks


def gap_text(result: UpdateResult, view: View) -> str:
    assert result.gap is not None
    gap = view.text(result.gap, result.exact)
    return f"at least {gap}" if result.gap_is_lower_bound else gap


def _verdict_cell(result: UpdateResult | None, view: View) -> str | Span:
    if result is None:
        return "-"
    if result.never_asked:
        return Span("never asked", "dim")
    if result.gap and (result.verdict is Verdict.UNSAFE or result.gap > 1e-12):
        return judged(result.verdict, f", gap {gap_text(result, view)}")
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
        blocks += prediction_blocks(result, result.table, view)
    if result.counterexample is not None:
        blocks.append(say(counterexample_text(result.counterexample, view)))
    return blocks


def _weaker_levels(result: UpdateResult) -> list[Block]:
    levels = [str(level) for level, holds in result.levels.items() if holds]
    if result.verdict is not Verdict.UNSAFE or not levels:
        return []
    return [say(Span(f"Weaker guarantees that still hold: {', '.join(levels)}.", "dim"))]


def _safe_answer(answer: SafeAnswer, view: View) -> list[Block]:
    """Only valid predictions are known to be the best of all."""
    name = _UNLISTED_UPDATES.get(answer.source, answer.update)
    best = "Best safe update" if answer.valid else "Best safe update of those checked"
    heading = Heading(f"{best} for {answer.task}: {name}")
    if view.everything and answer.source == "update":
        return [heading, say("Its predictions are in its own section above.")]
    blocks: list[Block] = [heading, safe_prediction_table(answer.table, view)]
    if answer.valid is False:
        blocks.append(say(Span("Each chance is right for its reports taken together, not for each one alone.", "dim")))
    return blocks


def _within_heading(result: UpdateResult, within: WithinResult) -> Heading:
    verb = "may not be" if within.holds is None else "is not"
    return Heading(f"{result.update} {verb} {within.level} within {listing(within.variables)} for {result.task}")


def within_text(result: UpdateResult, within: WithinResult, view: View) -> str:
    """Why a level does not hold within some variables, or is undecided."""
    example = within.counterexample
    if within.holds is None:
        return f"For {mention(result.task)} it is undecided: {within.reason}."
    if example is None:
        return f"For {mention(result.task)} {result.reason}."
    quantity = "the mean" if example.value is None else f"the chance of {mention(example.value)}"
    digits = digits_for(example.predicted - example.actual)
    actual = view.text(example.actual, result.exact, digits)
    predicted = view.text(example.predicted, result.exact, digits)
    return (
        f"Given {mention(example.given)}, {quantity} for {mention(result.task)} can be {actual} "
        f"while the predictions average {predicted}."
    )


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

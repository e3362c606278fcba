"""The blocks of a page that tell of updates."""

from collections.abc import Iterator

from safeprob_cli.commands.check.updates.page_tables import prediction_blocks, safe_prediction_table
from safeprob_cli.commands.check.updates.result import (
    CheckedUpdates,
    SafeAnswer,
    UpdateCounterexample,
    UpdateResult,
    WithinResult,
)
from safeprob_cli.commands.shared.layout import NOTHING_OPEN, mechanism_text, reports_text
from safeprob_cli.commands.shared.snippets import finest_updates
from safeprob_cli.labels import mention
from safeprob_cli.limits.updates import MAX_TASK_COLUMNS, MAX_VERDICT_ROWS
from safeprob_cli.model.verdicts import Verdict, badness
from safeprob_cli.model.words import number_in_words
from safeprob_cli.report.blocks import Block, Code, Heading, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged, listing

_MAY_BE_FINER = "Not every grouping of the reports could be tried, so a finer safe one may exist."


def update_blocks(checked: CheckedUpdates, view: View) -> list[Block]:
    """The table of verdicts, what goes wrong, and the best safe update for each task."""
    blocks: list[Block] = [_verdict_table(checked, view)]
    for result in checked.featured:
        blocks += [result_heading(result), *result_details(result, view), *_weaker_levels(result)]
    for own in checked.update_gates:
        if own.culprit is not None and own.within is not None:
            blocks += [_within_heading(own.culprit, own.within), say(within_text(own.culprit, own.within, view))]
    return blocks + _offer_blocks(checked, view)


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
    if result.proved_best is False:
        blocks.append(say(_MAY_BE_FINER))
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


def _within_heading(result: UpdateResult, within: WithinResult) -> Heading:
    verb = "may not be" if within.holds is None or within.reason else "is not"
    return Heading(f"{result.update} {verb} {within.level} within {listing(within.variables)} for {result.task}")


def within_text(result: UpdateResult, within: WithinResult, view: View) -> str:
    """Why a level does not hold within some variables, or is undecided."""
    example = within.counterexample
    if within.holds is None:
        return f"For {mention(result.task)} it is undecided: {within.reason}."
    if example is None:
        return f"For {mention(result.task)} {within.reason or result.reason}."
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
    conditions = []
    if len(example.reports) < len(example.report_labels):
        given = reports_text(example.report_labels, example.reports)
        conditions.append(mention(given) if len(example.reports) == 1 else given)
    if example.asked is not None:
        conditions.append(f"that {mention(example.asked)} is asked")
    supposition = mechanism_text(example.mechanism, view)
    opening = f"{supposition} {'So' if supposition == NOTHING_OPEN else 'Then'}"
    if conditions:
        opening += f" given {' and '.join(conditions)},"
    if example.predicted is None:
        return f"{opening} the update has nothing to say."
    digits = digits_for(example.predicted - example.actual)
    actual = view.text(example.actual, example.actual_exact, digits)
    predicted = view.text(example.predicted, example.predicted_exact, digits)
    return f"{opening} the chance of {mention(example.value)} is {actual}, not {predicted}."


def _offer_blocks(checked: CheckedUpdates, view: View) -> list[Block]:
    """The best safe update for each task, with YAML for those that the spec does not have yet."""
    blocks = [block for answer in checked.best_safe for block in _answer_blocks(checked, answer, view)]
    offered = [answer.task for answer in checked.best_safe if answer.is_new]
    if offered:
        declared = list(checked.verdicts)[2:]  # After naive and marginal, which every spec has.
        place = "under `updates`" if declared else "to the spec"
        tasks = None if len(offered) == len(checked.tasks) else offered
        blocks += [Heading("To use what was found"), say(f"Add this {place}:"), Code(finest_updates(tasks, declared))]
    return blocks


def _answer_blocks(checked: CheckedUpdates, answer: SafeAnswer, view: View) -> list[Block]:
    if answer.table is None:
        why = _why_none(checked) if answer.proved else "Not every grouping of the reports could be tried."
        hint = Span(" `safeprob robust` gives the update whose worst case is best.", "hint")
        return [
            Heading(f"No safe update was found for {answer.task}"),
            say(" ".join([why, *_bargain(answer, view)]), hint),
        ]
    name = answer.update or ("each report's own chances" if answer.by_report else "the finest safe coarsening")
    blocks: list[Block] = [Heading(f"Best safe update for {answer.task}: {name}")]
    if view.everything and not answer.is_new:
        blocks.append(say("Its predictions are in its own section above."))
    else:
        blocks.append(safe_prediction_table(answer.table, view))
    sentences = [*_worth(answer, view), *_bargain(answer, view)]
    return [*blocks, say(" ".join(sentences))] if sentences else blocks


def _why_none(checked: CheckedUpdates) -> str:
    if checked.marginal_known:
        return "Being asked is evidence too, and merging reports does not cancel it."
    return "The marginal is too uncertain for any one prediction to be right."


def _worth(answer: SafeAnswer, view: View) -> Iterator[str]:
    if answer.loss is None or answer.marginal_loss is None:
        return
    if answer.update == "marginal":
        if answer.proved:
            yield "No safe grouping of the reports is sharper."
    else:
        if not answer.by_report:
            yield "Each chance is right for its reports taken together, not for each one alone."
        loss, marginal = view.text(answer.loss), view.text(answer.marginal_loss)
        yield f"Its worst-case Brier loss is {loss}, against {marginal} for the marginal."
    if not answer.proved:
        yield _MAY_BE_FINER


def _bargain(answer: SafeAnswer, view: View) -> Iterator[str]:
    if answer.bargain is not None:
        tolerance, groups, loss = answer.bargain
        now = "" if answer.loss is None else f" instead of {view.text(answer.loss)}"
        yield (
            f"With `tolerance: {number_in_words(tolerance)}`, `coarsen: finest` is safe with "
            f"{count_of(groups, 'group')} and a worst-case Brier loss of {view.text(loss)}{now}."
        )

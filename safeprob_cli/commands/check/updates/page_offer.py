"""The best safe update for each task, with YAML for those that the spec does not have yet."""

from collections.abc import Iterator

from safeprob_cli.commands.check.updates.page_tables import safe_prediction_table
from safeprob_cli.commands.check.updates.result import CheckedUpdates, SafeAnswer
from safeprob_cli.commands.shared.snippets import finest_updates
from safeprob_cli.model.words import number_in_words
from safeprob_cli.report.blocks import Block, Code, Heading, Span, say
from safeprob_cli.report.view import View, count_of

MAY_BE_FINER = "Not every grouping of the reports could be tried, so a finer safe one may exist."


def offer_blocks(checked: CheckedUpdates, view: View) -> list[Block]:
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
        yield MAY_BE_FINER


def _bargain(answer: SafeAnswer, view: View) -> Iterator[str]:
    if answer.bargain is not None:
        tolerance, groups, loss = answer.bargain
        now = "" if answer.loss is None else f" instead of {view.text(answer.loss)}"
        yield (
            f"With `tolerance: {number_in_words(tolerance)}`, `coarsen: finest` is safe with "
            f"{count_of(groups, 'group')} and a worst-case Brier loss of {view.text(loss)}{now}."
        )

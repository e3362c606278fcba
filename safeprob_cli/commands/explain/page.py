"""The page of `safeprob explain`."""

import itertools

from safeprob_cli.commands.check.updates.page import gap_text, result_details, result_heading, within_text
from safeprob_cli.commands.check.updates.result import UpdateResult
from safeprob_cli.commands.explain.counterexample_yaml import member_lines
from safeprob_cli.commands.explain.page_reports import (
    answer_word,
    dilation_blocks,
    given_reports,
    ignorability_blocks,
    overlap_blocks,
)
from safeprob_cli.commands.explain.result import Cause, Explanation, PinnedMember
from safeprob_cli.commands.shared.layout import assumption_blocks
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import mention
from safeprob_cli.limits.explain import MAX_PASTED_CHARACTERS, MAX_PASTED_LINES
from safeprob_cli.model.verdicts import Level, Verdict, meets
from safeprob_cli.report.blocks import Block, Code, Heading, Paragraph, Span, Table, say
from safeprob_cli.report.view import View, digits_for, judged, listing

_CAUSES = {
    Cause.UPDATE: "the update itself",
    Cause.MARGINAL: "the uncertain marginal",
    Cause.MESSAGE_SELECTOR: "the message selector",
    Cause.TASK_SELECTOR: "the task selector",
}
_STEPS = {
    Cause.UPDATE: "plain conditioning gives",
    Cause.MARGINAL: "from the true marginal it is",
    Cause.MESSAGE_SELECTOR: "allowing for how reports are chosen it is",
    Cause.TASK_SELECTOR: "allowing for when the task is asked it is",
}
_LEVELS = {
    Level.VALID: "each prediction is the true chance given the report",
    Level.CALIBRATED: "of all the times it says p, a share p come true",
    Level.RIGHT_ON_AVERAGE: "its predictions average out to the true chances",
    Level.MEAN_VALID: "its mean is the true mean given the report",
    Level.UNBIASED: "its means average out to the true mean",
    Level.PIVOTAL: "the rank it gives to what happens varies as it expects",
}


def explain_page(found: Explanation, view: View) -> list[Block]:
    blocks: list[Block] = [result_heading(found.result), *_summary(found, view), *_elsewhere(found)]
    if view.brief:
        return blocks
    return [
        *blocks,
        *result_details(found.result, view),
        *_step_blocks(found, view),
        *_bet_blocks(found, view),
        *overlap_blocks(found, view),
        *dilation_blocks(found, view),
        *ignorability_blocks(found, view),
        *_level_blocks(found.result, view),
        *([] if found.pinned is None else _paste_blocks(found.pinned, view)),
        *assumption_blocks(found.assumptions),
    ]


def _summary(found: Explanation, view: View) -> list[Paragraph]:
    result, spans = found.result, list[str | Span]()
    if found.blame:
        if result.gap is not None:
            spans.append(f"It can be off by {gap_text(result, view)}. ")
        spans += ["The fault lies with ", Span(listing([_CAUSES[cause] for cause in found.blame]), "strong"), "."]
    elif meets(result.verdict, Verdict.SAFE) and not result.never_asked:
        scope = "each report" if result.verdict is Verdict.VALID else "each group of reports that it treats alike"
        within = f", to within {gap_text(result, view)}" if result.gap else ""
        spans.append(f"Whatever the spec leaves open, it gives the true chances for {scope}{within}.")
    if found.fails_gate:
        space = " " if spans else ""
        spans.append(Span(f"{space}This fails a gate of the spec.", "bad"))
    return [say(*spans)] if spans else []


def _elsewhere(found: Explanation) -> list[Paragraph]:
    """So that a safe update is not taken for a spec that passes."""
    parts = []
    for kind, names in (("claim", found.claims), ("decision", found.decisions)):
        if names:
            noun = kind if len(names) == 1 else f"{kind}s"
            parts.append(f"the {noun} {listing([mention(name) for name in names])}")
    text = f"This page judges one update, not {' or '.join(parts)}."
    return [say(text, Span(" For that, run `safeprob check`.", "hint"))] if parts else []


def _step_blocks(found: Explanation, view: View) -> list[Block]:
    """One step says no more than the summary does."""
    result, example = found.result, found.result.counterexample
    if example is None or example.predicted is None or len(found.steps) < 2:
        return []
    chances = [example.predicted, *(step.chance for step in found.steps)]
    digits = max(digits_for(after - before) for before, after in itertools.pairwise(chances))
    names = [f"{result.update} says", *(_STEPS[step.cause] for step in found.steps)]
    texts = [view.text(chance, result.exact, digits) for chance in chances[:-1]]
    texts.append(view.text(chances[-1], example.actual_exact, digits))
    return [Table(["step by step", f"chance of {example.value}"], list(zip(names, texts, strict=True)))]


def _bet_blocks(found: Explanation, view: View) -> list[Block]:
    result, bet, example = found.result, found.bet, found.result.counterexample
    if bet is None or example is None:
        return _no_bet(result)
    conditions = []
    if len(example.reports) < len(found.reports):
        conditions.append(f"the report is {given_reports(found.reports, example.reports)}")
    if bet.only_if_asked:
        conditions.append(f"{mention(result.task)} is asked")
    when = f"Whenever {listing(conditions)}" if conditions else "In every round"
    trade, digits = "sell" if bet.buys else "buy from", digits_for(bet.loss)
    price = view.text(bet.price, example.predicted_exact, digits)
    worth = view.text(example.actual, example.actual_exact, digits)
    offer = (
        f"{when}, {trade} {result.update} a ticket that pays 1 if {mention(result.task)} is {mention(example.value)}, "
        f"for {price}: the price that it thinks fair. Under the counterexample the ticket is worth {worth}, "
        f"so {result.update} "
    )
    loss, ending = Span(f"loses {view.text(bet.loss, result.exact)} a ticket", "bad"), " on average."
    if bet.placed < 1:
        a_round, placed = view.text(bet.loss * bet.placed, result.exact), view.text(bet.placed, example.actual_exact)
        ending += f" That is {a_round} a round, as the bet is on with chance {placed}."
    return [Heading("A bet that it loses"), say(offer, loss, ending)]


def _no_bet(result: UpdateResult) -> list[Block]:
    if not meets(result.verdict, Verdict.SAFE) or result.never_asked:
        return []
    beaten = "by more than the tolerance" if result.gap else "on average"
    text = f"No ticket on one value, traded at its prices, loses {beaten}"
    if result.verdict is Verdict.VALID:
        text += ", even against someone who picks the reports on which to bet."
    else:
        text += ", so long as the bet treats the reports of a group alike."
        if result.levels[Level.VALID] is False:
            text += " Someone who knows the selector and tells them apart can still win."
    return [Heading("No bet beats it"), say(text)]


def _level_blocks(result: UpdateResult, view: View) -> list[Block]:
    rows: list[list[str | Span]] = []
    for level, meaning in _LEVELS.items():
        if result.levels[level] is not None or level in result.undecided_levels:
            rows.append([str(level), answer_word(result.levels[level]), meaning])
    notes = []
    if len(rows) < len(_LEVELS):
        notes.append(say(Span("mean_valid and unbiased need a task whose values are numbers.", "dim")))
    for reason in dict.fromkeys(result.undecided_levels.values()):
        if reason != result.reason:
            notes.append(say(judged("undecided", ": "), f"{reason}."))
    for within in result.within:
        rows.append([str(within.level), answer_word(within.holds), f"within each value of {listing(within.variables)}"])
        if not within.holds:
            notes.append(say(within_text(result, within, view)))
    return [Heading("Levels of safety"), Table(["level", "holds", "meaning"], rows), *notes]


def _paste_blocks(member: PinnedMember, view: View) -> list[Block]:
    heading, lines, size = Heading("The counterexample, to paste"), [], 0
    try:
        for line in member_lines(member):
            lines.append(line)
            size += len(line)
            if not view.everything and (len(lines) > MAX_PASTED_LINES or size > MAX_PASTED_CHARACTERS):
                hint = Span(" --all shows it, and --format json has it as `yaml`.", "hint")
                return [heading, say("It is too long to show here.", hint)]
    except UndecidedError as error:
        hint = Span(" `safeprob simulate` plays it all the same.", "hint")
        return [heading, say(f"It cannot be written as YAML: {error}.", hint)]
    text = "Put this in the spec in place of the same keys."
    if member.hidden is not None:
        text = f"With these data, a mechanism is told by what each report hides. {text}"
    if member.moves_prediction:
        text += " In the spec it also fixes the marginal from which updates start, so the prediction may move."
    return [heading, say(text, Span(" `safeprob simulate --selector` plays it.", "hint")), Code("\n".join(lines))]

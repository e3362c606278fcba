"""The parts of an explanation that hold whatever the update: overlap, dilation and ignorable selectors."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.explain.result import CoarseningAtRandom, Dilation, Explanation, Ignorable
from safeprob_cli.labels import Labels, mention
from safeprob_cli.limits.updates import MAX_NAMED, MAX_PLOTTED_PREDICTIONS
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.blocks import Bar, Block, Bullets, Heading, IntervalChart, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged, listing

_GIVEN_AWAY = {
    False: ", and conditioning overlooks what that choice can give away.",
    True: ", and under this spec that choice gives away nothing more about this task.",
    None: ".",
}


class _DilationRow(NamedTuple):
    value: str
    before: str
    given: str
    after: str
    bar: Bar


def answer_word(holds: bool | None) -> Span:
    if holds is None:
        return judged("undecided")
    return Span("yes", "good") if holds else Span("no", "bad")


def given_reports(labels: Labels, reports: Indices) -> str:
    """For a sentence."""
    names = [mention(labels[report]) for report in reports[:MAX_NAMED].tolist()]
    return listing(names, "or", total=len(reports))


def _names(name: Callable[[int], str], indices: Sequence[int], view: View) -> str:
    """With semicolons, as names may hold commas."""
    names = [name(index) for index in view.cut(indices, MAX_NAMED - 1)]
    if len(names) < len(indices):
        names.append(f"and {len(indices) - len(names):,} more")
    return "; ".join(names)


def overlap_blocks(found: Explanation, view: View) -> list[Block]:
    overlaps, heading = found.overlaps, Heading("Where messages overlap")
    if not overlaps.reports:
        return [heading, say("Nowhere: each outcome has just one report, so there is no choice of message to fear.")]
    share = f"{len(overlaps.outcomes):,} of {count_of(overlaps.possible_outcomes, 'outcome')}"
    can_be = "can be sent, truly or not" if overlaps.some_false else "is true"
    choice = "Which one is sent is up to the message selector"
    if not overlaps.selector_has_choice:
        choice = "The spec lets each outcome send only one of them"
    text = f"For {share} more than one report {can_be}. {choice}{_GIVEN_AWAY[found.by_report.message.holds]}"
    rows = []
    for index, reports in enumerate(view.cut(overlaps.reports)):
        outcomes = _names(found.outcomes.name, overlaps.outcomes_of(index).tolist(), view)
        rows.append([outcomes, _names(found.reports.__getitem__, reports, view)])
    table = Table(
        ["outcomes", "possible reports" if overlaps.some_false else "true reports"],
        rows,
        len(overlaps.reports) - len(rows),
    )
    return [heading, say(text), table, say(*_at_random(found.at_random, view))]


def _at_random(found: CoarseningAtRandom, view: View) -> list[str | Span]:
    possible, least = found.possible, found.least_bias
    lead = "Coarsening at random (a report is equally likely under all the outcomes that it fits) is "
    if found.always:
        if found.assumed:
            return [lead, Span("assumed", "strong"), " here, by `bias: 1`."]
        return [lead, Span("implied", "strong"), " by the spec: it holds under every mechanism that the spec allows."]
    if possible and found.always is None:
        return [lead, Span("possible", "strong"), " here."]
    if possible:
        caution = "Only knowledge of the mechanism can show that it holds"
        if found.only_data:
            caution += "; these data cannot"
        return [lead, Span("possible", "strong"), f" here, but the spec does not imply it. {caution}."]
    verdict: list[str | Span] = [Span("impossible", "bad"), " here."]
    if possible is None:
        verdict = [judged("undecided"), f": {found.reason}."]
    if least is None or least == 1:
        return [lead, *verdict]
    if least == math.inf:
        return [lead, *verdict, " No `bias` is large enough: some report is sent by one outcome and never by another."]
    factor = view.text(least, digits=digits_for(least - 1))
    rest = f" The least `bias` is {factor}: some report must shift the odds between two outcomes by that factor."
    return [lead, *verdict, rest]


def dilation_blocks(found: Explanation, view: View) -> list[Block]:
    dilations, heading = found.dilations, Heading("Dilation")
    if found.dilation_reason is not None:
        return [heading, say(judged("undecided", ": "), f"{found.dilation_reason}.")]
    if not dilations:
        text = "None: no precise chance of this task widens to an interval around it after every report."
        return [heading, say(text)]
    if found.values.size == 2 and not view.everything:  # The second value mirrors the first.
        dilations = dilations[:1]
    first, exact = dilations[0], found.bounds_exact
    same_after_all = not any((end - end.at(0)).num.any() for end in (first.lower, first.upper))
    wider = view.interval(first.lower.at(0), first.upper.at(0), exact) if same_after_all else "an interval"
    before = view.text(first.before, exact)
    place = f"has {before} strictly inside" if first.strict else f"contains {before}, for some report at an end"
    verb = "dilates strictly" if first.strict else "dilates, but not strictly"
    text = (
        f"Before any report, the chance of {mention(found.values.name(first.value))} is exactly {before}. After every "
        f"report it is only known to lie in {wider}, which {place}. Whatever is said, you know less: the chance {verb}."
    )
    if same_after_all and len(dilations) == 1 and not view.everything:
        return [heading, say(text)]
    total = sum(len(dilation.reports) for dilation in dilations)
    shown = len(view.cut(range(total)))
    rows = list(itertools.islice(_dilation_rows(found, dilations, view), max(shown, MAX_PLOTTED_PREDICTIONS)))
    bars = [(f"{row.value} given {row.given}", row.bar) for row in rows[:MAX_PLOTTED_PREDICTIONS]]
    return [
        heading,
        say(text),
        Table(["value", "before", "given", "after", "0               1"], rows[:shown], total - shown),
        IntervalChart("The chance before any report, against its bounds after each", bars, "before", "bounds after"),
    ]


def _dilation_rows(found: Explanation, dilations: Sequence[Dilation], view: View) -> Iterator[_DilationRow]:
    for dilation in dilations:
        value, before = found.values.name(dilation.value), view.text(dilation.before, found.bounds_exact)
        for row, report in enumerate(dilation.reports.tolist()):
            lower, upper = dilation.lower.at(row), dilation.upper.at(row)
            bar = Bar(float(lower), float(upper), float(dilation.before))
            yield _DilationRow(
                value, before, found.reports[report], view.interval(lower, upper, found.bounds_exact), bar
            )


def ignorability_blocks(found: Explanation, view: View) -> list[Block]:
    text = (
        "A selector is ignorable if, once you know that a report is true, its choice tells nothing more about the "
        "task, under every mechanism that the spec allows (Grünwald 2013, Definition 3)."
    )
    header, columns = ["selector", "ignorable given the report"], [found.by_report]
    if found.by_group is not None:
        header.append(f"given what {found.result.update} keeps of it")
        columns.append(found.by_group)
    answers = {"message": [column.message for column in columns], "task": [column.task for column in columns]}
    rows: list[list[str | Span]] = []
    notes = []
    for selector, own in answers.items():
        rows.append([selector, *(answer_word(answer.holds) for answer in own)])
        for answer, column in zip(own, columns, strict=True):
            if not answer.holds:
                notes.append(_why_not(found, selector, column.group, answer, view))
                break
    blocks: list[Block] = [Heading("Which selector can be ignored"), say(text), Table(header, rows)]
    return [*blocks, Bullets(notes)] if notes else blocks


def _why_not(found: Explanation, selector: str, group: Indices, answer: Ignorable, view: View) -> str:
    dependence = answer.dependence
    if dependence is None:
        return f"For the {selector} selector it is undecided: {answer.reason}."
    reports, digits = np.flatnonzero(group == dependence.group), digits_for(dependence.base - dependence.selected)
    base = view.text(dependence.base, found.bounds_exact, digits)
    selected = view.text(dependence.selected, found.bounds_exact, digits)
    lead = f"The chance of {mention(found.values.name(dependence.value))} can be {base}"
    given = given_reports(found.reports, reports)
    if selector == "message":
        return f"{lead} given that {given} is true, yet {selected} given that it is sent."
    if len(reports) == len(group) > 1:
        given = "any report"
    return f"{lead} given {given}, yet {selected} given also that {mention(found.result.task)} is asked."

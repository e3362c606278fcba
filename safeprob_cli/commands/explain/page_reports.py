"""The parts of an explanation that hold whatever the update: overlap, dilation and ignorable selectors."""

import math
from collections.abc import Callable

import numpy as np

from safeprob_cli.commands.explain.analysis import Explanation
from safeprob_cli.commands.explain.ignorability import Ignorable
from safeprob_cli.commands.shared.members import name_reports
from safeprob_cli.labels import mention
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.blocks import Bar, Block, Bullets, Heading, IntervalChart, Plot, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged, listing

_NAMED = 4
_PLOTTED_ROWS = 20
_GIVEN_AWAY = {
    False: ", and conditioning overlooks what that choice can give away.",
    True: ", and under this spec that choice gives away nothing more about this task.",
    None: ".",
}


def answer_word(holds: bool | None) -> Span:
    return judged("undecided") if holds is None else Span("yes", "good") if holds else Span("no", "bad")


def given_reports(problem: Problem, reports: Indices) -> str:
    """For a sentence."""
    names = [mention(problem.reports.labels[report]) for report in reports[:_NAMED].tolist()]
    return listing(names, "or", total=len(reports))


def _names(name: Callable[[int], str], indices: Indices, view: View) -> str:
    """With semicolons, as names may hold commas."""
    shown = view.cut(indices.tolist() if view.everything else indices[: _NAMED + 1].tolist(), _NAMED - 1)
    rest = len(indices) - len(shown)
    return "; ".join([*map(name, shown), *[f"and {rest:,} more"] * (rest > 0)])


def overlap_blocks(found: Explanation, view: View) -> list[Block]:
    problem, kinds, heading = found.solver.problem, found.kinds, Heading("Where messages overlap")
    if not (shared := kinds.shared()):
        return [heading, say("Nowhere: each outcome has just one report, so there is no choice of message to fear.")]
    count = int(np.bincount(kinds.kind)[shared].sum())
    text = f"For {count:,} of {count_of(len(kinds.outcomes), 'outcome')} more than one report is true. {_choice(found)}"
    rows = [
        [_names(problem.outcomes.name, outcomes, view), _names(problem.reports.labels.__getitem__, reports, view)]
        for outcomes, reports in kinds.overlaps(list(view.cut(shared)))
    ]
    table = Table(["outcomes", "true reports"], rows, len(shared) - len(rows))
    return [heading, say(text), table, say(*_at_random(found, view))]


def _choice(found: Explanation) -> str:
    """What the overlap comes to under this spec."""
    sent = found.solver.problem.reports.cell_outcome[found.solver.credal.engine.possible]
    who = "Which one is sent is up to the message selector"
    if np.bincount(sent).max() == 1:
        who = "The spec lets each outcome send only one of them"
    return who + _GIVEN_AWAY[found.by_report.message.holds]


def _at_random(found: Explanation, view: View) -> list[str | Span]:
    (possible, least, reason), problem = found.at_random, found.solver.problem
    lead = "Coarsening at random (a report is equally likely under all the outcomes that it fits) is "
    if found.always_at_random:
        if problem.message_selector.bias == 1:
            return [lead, Span("assumed", "strong"), " here, by `bias: 1`."]
        return [lead, Span("implied", "strong"), " by the spec: it holds under every mechanism that the spec allows."]
    if possible and found.always_at_random is None:
        return [lead, Span("possible", "strong"), " here."]
    if possible:
        caution = "Only knowledge of the mechanism can show that it holds"
        if problem.observed is not None and not problem.marginal.known:
            caution += "; these data cannot"
        return [lead, Span("possible", "strong"), f" here, but the spec does not imply it. {caution}."]
    verdict: list[str | Span] = [Span("impossible", "bad"), " here."]
    if possible is None:
        verdict = [judged("undecided"), f": {reason}."]
    if least is None or least == 1:
        return [lead, *verdict]
    if least == math.inf:
        return [lead, *verdict, " No `bias` is large enough: some report is sent by one outcome and never by another."]
    factor = view.text(least, digits=digits_for(least - 1))
    rest = f" The least `bias` is {factor}: some report must shift the odds between two outcomes by that factor."
    return [lead, *verdict, rest]


def dilation_blocks(found: Explanation, view: View) -> list[Block]:
    solver, dilations, heading = found.solver, found.dilations, Heading("Dilation")
    if isinstance(dilations, str):
        return [heading, say(judged("undecided", ": "), f"{dilations}.")]
    if not dilations:
        return [
            heading,
            say("None: no precise chance of this task widens to an interval around it after every report."),
        ]
    labels, exact = solver.problem.reports.labels, solver.credal.exact
    values, first = solver.problem.tasks[found.focus.result.task].values, dilations[0]
    if values.size == 2 and not view.everything:  # The second value mirrors the first.
        dilations = dilations[:1]
    alike = not any((end - end.at(0)).num.any() for end in (first.lower, first.upper))
    wider = view.interval(first.lower.at(0), first.upper.at(0), exact) if alike else "an interval"
    before = view.text(first.before, exact)
    place = f"has {before} strictly inside" if first.strict else f"contains {before}, for some report at an end"
    text = (
        f"Before any report, the chance of {mention(values.name(first.value))} is exactly {before}. After every report "
        f"it is only known to lie in {wider}, which {place}. Whatever is said, you know less: the chance "
        f"{'dilates strictly' if first.strict else 'dilates, but not strictly'}."
    )
    total = sum(len(dilation.reports) for dilation in dilations)

    def rows(count: int) -> list[tuple[str, str, str, str, Bar]]:
        places = ((own, row) for own in dilations for row in range(len(own.reports)))
        listed = []
        for _, (own, row) in zip(range(count), places, strict=False):
            lower, upper = own.lower.at(row), own.upper.at(row)
            texts = values.name(own.value), view.text(own.before, exact), labels[own.reports.item(row)]
            listed.append(
                (*texts, view.interval(lower, upper, exact), Bar(float(lower), float(upper), float(own.before)))
            )
        return listed

    def chart() -> IntervalChart:
        bars = [(f"{value} given {report}", bar) for value, _, report, _, bar in rows(_PLOTTED_ROWS)]
        return IntervalChart(
            "The chance before any report, against its bounds after each", bars, "before", "bounds after"
        )

    if alike and len(dilations) == 1 and not view.everything:
        return [heading, say(text)]
    shown = rows(len(view.cut(range(total))))
    table = Table(["value", "before", "given", "after", "0               1"], shown, total - len(shown))
    return [heading, say(text), table, Plot(chart)]


def ignorability_blocks(found: Explanation, view: View) -> list[Block]:
    levels = [found.by_report, *filter(None, [found.by_group])]
    text = (
        "A selector is ignorable if, once you know that a report is true, its choice tells nothing more about the "
        "task, under every mechanism that the spec allows (Grünwald 2013, Definition 3)."
    )
    header = ["selector", "ignorable given the report", f"given what {found.focus.result.update.name} keeps of it"]
    rows: list[list[str | Span]] = [
        ["message", *(answer_word(level.message.holds) for level in levels)],
        ["task", *(answer_word(level.task.holds) for level in levels)],
    ]
    notes = []
    for selector in ("message", "task"):
        answers: list[tuple[Indices, Ignorable]] = [(level.group, getattr(level, selector)) for level in levels]
        notes += [_why_not(found, selector, *answer, view) for answer in answers if not answer[1].holds][:1]
    table = Table(header[: 1 + len(levels)], rows)
    return [Heading("Which selector can be ignored"), say(text), table, *([Bullets(notes)] if notes else [])]


def _why_not(found: Explanation, selector: str, group: Indices, answer: Ignorable, view: View) -> str:
    problem, dependence = found.solver.problem, answer.dependence
    if dependence is None:
        return f"For the {selector} selector it is undecided: {answer.reason}."
    task, reports = problem.tasks[found.focus.result.task], np.flatnonzero(group == dependence.group)
    digits, exact = digits_for(dependence.base - dependence.selected), found.solver.credal.exact
    base, selected = (view.text(chance, exact, digits) for chance in (dependence.base, dependence.selected))
    lead, given = f"The chance of {mention(task.values.name(dependence.value))} can be", given_reports(problem, reports)
    if selector == "message":
        return f"{lead} {base} given that {given} is true, yet {selected} given that it is sent."
    given = name_reports(problem, reports) if len(reports) == len(group) > 1 else given
    return f"{lead} {base} given {given}, yet {selected} given also that {mention(task.name)} is asked."

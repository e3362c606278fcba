"""The page of `safeprob explain`."""

import math

import numpy as np

from safeprob_cli.commands.check.updates.page import result_details, result_heading
from safeprob_cli.commands.explain.analysis import Explanation
from safeprob_cli.commands.explain.blame import Cause
from safeprob_cli.commands.explain.counterexample_yaml import member_lines, uses_assume
from safeprob_cli.commands.explain.page_reports import (
    answer_word,
    dilation_blocks,
    given_reports,
    ignorability_blocks,
    overlap_blocks,
)
from safeprob_cli.commands.shared.assumptions import assumption_blocks
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import mention
from safeprob_cli.model.problem import ANY_TASK, Conditioning, Pretence, Problem
from safeprob_cli.model.verdicts import Level, Verdict, meets
from safeprob_cli.report.blocks import Block, Code, Heading, Paragraph, Span, Table, say
from safeprob_cli.report.view import View, digits_for, judged, listing
from safeprob_cli.updates.safety import Assessment

_PASTED_LINES = 40
_PASTED_CHARACTERS = 2400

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
    result = found.focus.result
    heading, details = result_heading(found.result), result_details(found.result, view)
    blocks: list[Block] = [heading, *_summary(found, view), *_elsewhere(found.solver.problem)]
    if view.brief:
        return blocks
    return [
        *blocks,
        *details,
        *_step_blocks(found, view),
        *_bet_blocks(found, view),
        *overlap_blocks(found, view),
        *dilation_blocks(found, view),
        *ignorability_blocks(found, view),
        *_level_blocks(result),
        *_paste_blocks(found, view),
        *assumption_blocks(found.solver),
    ]


def _summary(found: Explanation, view: View) -> list[Paragraph]:
    result, spans = found.focus.result, list[str | Span]()
    if found.blame:
        if result.gap is not None:
            spans.append(f"It can be off by {view.text(result.gap, result.exact)}. ")
        spans += ["The fault lies with ", Span(listing([_CAUSES[cause] for cause in found.blame]), "strong"), "."]
    elif meets(result.verdict, Verdict.SAFE) and not result.never_asked:
        scope = "each report" if result.verdict is Verdict.VALID else "each group of reports that it treats alike"
        within = f", to within {view.text(result.gap, result.exact)}" if result.gap else ""
        spans.append(f"Whatever the spec leaves open, it gives the true chances for {scope}{within}.")
    if found.focus.fails_gate:
        spans.append(Span(f"{' ' * bool(spans)}This fails a gate of the spec.", "bad"))
    return [say(*spans)] if spans else []


def _elsewhere(problem: Problem) -> list[Paragraph]:
    """So that a safe update is not taken for a spec that passes."""
    parts = [
        f"the {kind}{'s' * (len(own) > 1)} {listing([mention(one.name) for one in own])}"
        for kind, own in (("claim", problem.claims), ("decision", problem.decisions))
        if own
    ]
    text = f"This page judges one update, not {' or '.join(parts)}: for that, run `safeprob check`."
    return [say(text)] if parts else []


def _step_blocks(found: Explanation, view: View) -> list[Block]:
    """One step says no more than the summary does."""
    result, example = found.focus.result, found.focus.result.counterexample
    if example is None or example.predicted is None or len(found.steps) < 2:
        return []
    chances = [example.predicted, *(step.chance for step in found.steps)]
    digits = max(digits_for(step.chance - last) for step, last in zip(found.steps, chances, strict=False))
    names = [f"{result.update.name} says", *(_STEPS[step.cause] for step in found.steps)]
    exact = [result.exact] * len(found.steps) + [found.solver.credal.exact]
    rows = [[name, view.text(chance, own, digits)] for name, chance, own in zip(names, chances, exact, strict=True)]
    value = found.solver.problem.tasks[result.task].values.name(example.value)
    return [Table(["step by step", f"chance of {value}"], rows)]


def _bet_blocks(found: Explanation, view: View) -> list[Block]:
    result, bet, credal = found.focus.result, found.bet, found.solver.credal
    if bet is None or result.counterexample is None or result.forecast is None:
        return _no_bet(found)
    problem, example = found.solver.problem, result.counterexample
    task, name = problem.tasks[result.task], result.update.name
    reports = np.flatnonzero(result.forecast.group == example.group)
    when = [f"the report is {given_reports(problem, reports)}"] * (len(reports) < len(result.forecast.group))
    when += [f"{mention(task.name)} is asked"] * (credal.key(result.task) != ANY_TASK)
    digits = digits_for(bet.loss)
    price, worth = view.text(bet.price, result.forecast.exact, digits), view.text(example.actual, credal.exact, digits)
    offer = (
        f"{f'Whenever {listing(when)}' if when else 'In every round'}, {'sell' if bet.buys else 'buy from'} {name} a "
        f"ticket that pays 1 if {mention(task.name)} is {mention(task.values.name(example.value))}, for {price}: "
        f"the price that it thinks fair. Under the counterexample the ticket is worth {worth}, so {name} "
    )
    loss = Span(f"loses {view.text(bet.loss, result.exact)} a ticket", "bad")
    often = f" That is {view.text(bet.loss * bet.placed, result.exact)} a round, as the bet is on with chance "
    rest = f"{often}{view.text(bet.placed, credal.exact)}." if bet.placed < 1 else ""
    return [Heading("A bet that it loses"), say(offer, loss, f" on average.{rest}")]


def _no_bet(found: Explanation) -> list[Block]:
    result = found.focus.result
    if not meets(result.verdict, Verdict.SAFE) or result.never_asked:
        return []
    beaten = "by more than the tolerance" if result.gap else "on average"
    text = f"No ticket on one value, traded at its prices, loses {beaten}"
    if result.verdict is Verdict.VALID:
        text += ", even against someone who picks the reports on which to bet."
    else:
        text += ", so long as the bet treats the reports of a group alike."
        if result.levels.holds[Level.VALID] is False:
            text += " Someone who knows the selector and tells them apart can still win."
    return [Heading("No bet beats it"), say(text)]


def _level_blocks(result: Assessment) -> list[Block]:
    levels, rows = result.levels, list[list[str | Span]]()
    for level, meaning in _LEVELS.items():
        if levels.holds[level] is not None or level in levels.undecided:
            rows.append([str(level), answer_word(levels.holds[level]), meaning])
    blocks: list[Block] = [Heading("Levels of safety"), Table(["level", "holds", "meaning"], rows)]
    if len(rows) < len(_LEVELS):
        blocks.append(say(Span("mean_valid and unbiased need a task whose values are numbers.", "dim")))
    reasons = dict.fromkeys(levels.undecided.values())
    return blocks + [say(judged("undecided", ": "), f"{reason}.") for reason in reasons if reason != result.reason]


def _paste_blocks(found: Explanation, view: View) -> list[Block]:
    solver, result = found.solver, found.focus.result
    if result.counterexample is None:
        return []
    heading, lines, size = Heading("The counterexample, to paste"), [], 0
    most_lines, most_size = (math.inf, math.inf) if view.everything else (_PASTED_LINES, _PASTED_CHARACTERS)
    try:
        for line in member_lines(solver, result.counterexample.member):
            lines.append(line)
            if len(lines) > most_lines or (size := size + len(line)) > most_size:
                return [heading, say("It is long: --all shows it, and --format json has it as `yaml`.")]
    except UndecidedError as error:
        return [heading, say(f"It cannot be written as YAML: {error}. `safeprob simulate` plays it all the same.")]
    text = "Put this in the spec in place of the same keys, or give it to `safeprob simulate --selector`."
    if uses_assume(solver):
        text = f"With these data, a mechanism is told by what each report hides. {text}"
    if _moves(solver.problem, result):
        text += " In the spec it also fixes the marginal from which updates start, so the prediction may move."
    return [heading, say(text), Code("\n".join(lines))]


def _moves(problem: Problem, result: Assessment) -> bool:
    return not problem.marginal.known and isinstance(result.update.rule, Conditioning | Pretence)

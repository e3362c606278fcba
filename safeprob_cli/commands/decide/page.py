"""The page of `safeprob decide`."""

import math
from collections.abc import Sequence

import numpy as np

from safeprob_cli.commands.decide.reasons import NAMED_CHOICES, amount, choices_text, miss_sentences, range_text
from safeprob_cli.commands.decide.result import (
    CRITERIA,
    ActionStanding,
    DecideResult,
    DecisionResult,
    SafetyVersion,
    UpdateConduct,
)
from safeprob_cli.commands.shared.layout import assumption_blocks
from safeprob_cli.labels import mention
from safeprob_cli.limits.decide import SHOWN_STANDINGS
from safeprob_cli.model.report_rule import ReportRule
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.report.blocks import Block, Heading, Span, Table, left_out, say
from safeprob_cli.report.view import View, count_of, judged, listing

_REPORT_COLUMNS = 3
"""With more reports than this, the table of rules is turned to have a row for each."""
_RULE_COLUMNS = 4
_LARGEST_EXPONENT = 700
"""Of e, in a float."""

_ANSWERS = {True: Span("yes", "good"), False: Span("no"), None: Span("undecided", "warn")}
_FIGURES = {
    "log": "Figures are expected log loss in nats: less is better.",
    "brier": "Figures are expected Brier loss, summed over the values: less is better.",
    "zero-one": "Figures are the chance of a wrong guess: less is better.",
    "kelly": "Kelly bets. Figures are expected loss in nats, which is minus the logarithm of what 1 becomes: "
    "less is better, and below 0 the capital grows.",
    "loss": "Figures are expected loss: less is better.",
    "utility": "Figures are expected utility: more is better.",
}
_PROMISES = {
    SafetyVersion.JOINT: "one promise, made under its own chances for the reports",
    SafetyVersion.CONDITIONAL: "a promise for each report, averaged as the reports truly occur",
}
_ACTION_ROWS = 10


def decide_page(result: DecideResult, view: View) -> list[Block]:
    blocks = [block for decision in result.decisions for block in _decision(decision, view)]
    return blocks if view.brief else blocks + assumption_blocks(result.assumptions)


def _decision(decision: DecisionResult, view: View) -> list[Block]:
    blocks = [Heading(decision.name), _aside(_about(decision)), _updates(decision, view), _minimax(decision, view)]
    blocks += [remark for conduct in decision.conducts for remark in _remarks(conduct, view)]
    blocks += _caveats(decision)
    if view.brief:
        return blocks
    return blocks + _versions(decision) + _rules(decision, view) + _criteria(decision, view)


def _aside(text: str) -> Block:
    return say(Span(text, "dim"))


def _about(decision: DecisionResult) -> str:
    figures = _FIGURES[decision.sense if decision.kind == "actions" else decision.kind]
    if decision.given_task is not None:
        return f"{figures} They are over the cases in which the task {mention(decision.given_task)} is asked."
    if decision.ignores_asking:
        return f"{figures} They are over all cases, as this decision names no `task`."
    return figures


def _updates(decision: DecisionResult, view: View) -> Table:
    rows: list[list[str | Span]] = [
        [
            conduct.update,
            range_text(view, conduct.promises, conduct.exact),
            range_text(view, conduct.yields, conduct.exact),
            judged(conduct.safety.verdict),
            _ANSWERS[conduct.minimax],
            _ANSWERS[conduct.admissible],
        ]
        for conduct in decision.conducts
    ]
    return Table(["update", "promises", "yields", "safety", "minimax", "admissible"], rows)


def _minimax(decision: DecisionResult, view: View) -> Block:
    if decision.minimax is None:
        return say("The minimax rule is ", judged("undecided"), f": {decision.minimax_reason}.")
    value, rule = decision.minimax
    bound = "at least" if decision.sense == "utility" else "at most"
    ending = "."
    if decision.kind == "kelly" and -_LARGEST_EXPONENT < value < _LARGEST_EXPONENT:
        ending = f", so in the long run each bet multiplies the capital by at least {view.text(math.exp(-value))}."
    guarantee = Span(amount(view, value, rule.exact), "strong")
    return say(f"The minimax rule guarantees an expected {decision.sense} of {bound} ", guarantee, ending)


def _remarks(conduct: UpdateConduct, view: View) -> list[Block]:
    """Why an update has its verdict, where the table does not say it all."""
    safety, sentences = conduct.safety, miss_sentences(conduct.safety, view)
    if not safety.reason and not sentences:
        return []
    ending = f": {safety.reason}." if safety.reason else "."
    return [say(Span(conduct.update, "strong"), " is ", judged(safety.verdict), " ".join([ending, *sentences]))]


def _caveats(decision: DecisionResult) -> list[Block]:
    by_reason: dict[str, list[str]] = {}
    for conduct in decision.conducts:
        if "admissible" in conduct.undecided:
            by_reason.setdefault(conduct.undecided["admissible"], []).append(conduct.update)
    texts = [f"Admissibility is undecided for {listing(names)}: {reason}." for reason, names in by_reason.items()]
    if decision.left_out:
        texts.append(f"Left out, as a table for another task: {listing(decision.left_out)}.")
    if any(conduct.yields and not conduct.exact for conduct in decision.conducts):
        texts.append("Where figures come from an optimiser, those within its rounding tie.")
    return [_aside(text) for text in texts]


def _versions(decision: DecisionResult) -> list[Block]:
    """The versions of decision safety in force, where the choice can matter, and the verdicts that turn on it."""
    joint, conditional = SafetyVersion.JOINT, SafetyVersion.CONDITIONAL
    blocks: list[Block] = []
    for conduct in decision.conducts:
        verdicts = conduct.versions
        if len(set(verdicts.values()) - {Verdict.UNDECIDED}) > 1:
            blocks.append(
                say(
                    Span(conduct.update, "strong"),
                    f" is {verdicts[joint]} in the joint version of safety ({_PROMISES[joint]}), and "
                    f"{verdicts[conditional]} in the conditional version ({_PROMISES[conditional]}). A `table` gives "
                    f"the reports no chances, so the same predictions as a table are {verdicts[conditional]}.",
                )
            )
    if blocks or not any(_turns_on_report_chances(conduct) for conduct in decision.conducts):
        return blocks
    held = [conduct.update for conduct in decision.conducts if conduct.safety.version is conditional]
    return [_aside(f"The conditional version of safety applies to {listing(held)}: {_PROMISES[conditional]}.")]


def _turns_on_report_chances(conduct: UpdateConduct) -> bool:
    """Whether an update is short of safe with a promise that is not one number."""
    varies = conduct.promises is not None and conduct.promises.lower != conduct.promises.upper
    return varies and conduct.safety.verdict is not Verdict.SAFE


def _rules(decision: DecisionResult, view: View) -> list[Block]:
    """A column for each report or, if there are many, for each rule."""
    every_report = decision.reports.by_interest.tolist()
    reports = view.cut(every_report)
    rules = [(conduct.update, conduct.rule, conduct.randomized) for conduct in decision.conducts if conduct.rule]
    if decision.minimax is not None:
        rules.append(("minimax rule", decision.minimax.rule, True))
    cells = [
        [name, *(_choice(decision, rule, report, randomized, view) for report in reports)]
        for name, rule, randomized in rules
    ]
    names = [decision.reports.labels[report] for report in reports]
    if len(reports) == 1:
        return [Table(["rule", "choice"], cells)]
    if len(reports) <= _REPORT_COLUMNS:
        return [Table(["rule", *(f"given {name}" for name in names)], cells)]
    blocks: list[Block] = []
    for start in range(0, len(cells), _RULE_COLUMNS):
        header, *rows = zip(["given", *names], *cells[start : start + _RULE_COLUMNS], strict=True)
        blocks.append(Table(header, rows, len(every_report) - len(reports)))
    return blocks


def _choice(decision: DecisionResult, rule: ReportRule, report: int, randomized: bool, view: View) -> str:
    """What a rule does given a report, the likeliest first."""
    rows = rule.rows(report)
    choices, chances = rule.choice[rows], rule.chance[rows]
    order = np.argsort(-chances.floats(), kind="stable")
    with_chances = decision.forecasts or (randomized and len(order) > 1)
    exact = rule.exact or (len(order) == 1 and not decision.reports.leaves_open[report])
    names = []
    for row in (order if view.everything else order[:NAMED_CHOICES]).tolist():
        name = rule.choices.name(choices.item(row))
        names.append(f"{name} ({view.text(chances.at(row), exact)})" if with_chances else name)
    return choices_text(view, names, len(order)) or "-"


def _criteria(decision: DecisionResult, view: View) -> list[Block]:
    """Each action's expectations and each criterion's choice: before a report, and given the first few."""
    if decision.before is None:
        return []
    reports = decision.reports.by_interest.tolist()
    if len(reports) == 1:
        return _tables(decision, [decision.before], [decision.sense], ["choice"], view)
    shown = reports if view.everything else reports[:SHOWN_STANDINGS]
    titles = ["before a report", *(f"given {decision.reports.labels[report]}" for report in shown)]
    standings = [decision.before, *(decision.given[report] for report in shown)]
    blocks = []
    for start in range(0, len(titles), 1 + SHOWN_STANDINGS):
        columns = slice(start, start + 1 + SHOWN_STANDINGS)
        blocks += _tables(decision, standings[columns], titles[columns], titles[columns], view)
    if len(shown) < len(reports):
        blocks.append(_hidden_reports(decision, reports[len(shown) :]))
    return blocks


def _hidden_reports(decision: DecisionResult, hidden: list[int]) -> Block:
    count = count_of(len(hidden), "more report")
    if hidden[-1] not in decision.given:
        return left_out(f"{count}, not worked out")
    undecided = sum(decision.given[report].reason is not None for report in hidden)
    if undecided:
        return left_out(f"{count}, {undecided:,} of them partly undecided", "warn")
    return left_out(count)


def _tables(
    decision: DecisionResult,
    standings: Sequence[ActionStanding],
    range_titles: Sequence[str],
    choice_titles: Sequence[str],
    view: View,
) -> list[Block]:
    ranges = [
        [name, *(_range(decision, standing, action, view) for standing in standings)]
        for action, name in enumerate(decision.actions)
    ]
    choices = [[key, *(_chosen(decision, standing, key, view) for standing in standings)] for key in CRITERIA]
    blocks: list[Block] = [
        view.table(["action", *range_titles], ranges, _ACTION_ROWS),
        Table(["criterion", *choice_titles], choices),
    ]
    reasons = dict.fromkeys(standing.reason for standing in standings if standing.reason)
    return blocks + [say(judged("undecided", ": "), f"{reason}.") for reason in reasons]


def _range(decision: DecisionResult, standing: ActionStanding, action: int, view: View) -> str | Span:
    if standing.ranges is None:
        return judged("undecided")
    return range_text(view, standing.ranges[action], decision.exact)


def _chosen(decision: DecisionResult, standing: ActionStanding, criterion: str, view: View) -> str | Span:
    chosen = standing.choices.get(criterion)
    if chosen is None:
        return judged("undecided")
    if not chosen:
        return Span("no reference", "dim")
    if len(chosen) == len(decision.actions) > 2:
        return "any"
    return choices_text(view, chosen, len(chosen))

"""Laying out what the results of several commands hold: mechanisms, joint distributions, rules and assumptions."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from safeprob_cli.labels import Labels, mention
from safeprob_cli.limits.updates import MAX_NAMED
from safeprob_cli.model.mechanism import (
    AskingHabit,
    FirstNames,
    HiddenValues,
    JointTable,
    LargestShares,
    Leaning,
    Mechanism,
    MessageHabit,
    ValueRule,
)
from safeprob_cli.model.report_rule import ReportRule
from safeprob_cli.numerals import short
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.blocks import Block, Bullets, Heading
from safeprob_cli.report.view import Json, View, listing

NOTHING_OPEN = "The spec leaves nothing open here."
_THE_REST = "so on for the rest"


def assumption_blocks(sentences: Sequence[str]) -> list[Block]:
    return [Heading("Assumptions"), Bullets(sentences)]


def joint_fields(joint: JointTable, view: View) -> list[dict[str, Any]]:
    """A JSON object for each row."""
    rows: list[dict[str, Any]] = [
        {"outcome": joint.outcomes.name(outcome), "report": joint.reports[report]}
        for outcome, report in zip(joint.outcome.tolist(), joint.report.tolist(), strict=True)
    ]
    if joint.tasks:
        for row, task in zip(rows, joint.task.tolist(), strict=True):
            row["task"] = joint.tasks[task]
    for row, probability in zip(rows, view.json_all(joint.probability, joint.exact), strict=True):
        row["probability"] = probability
    return rows


def reports_text(labels: Labels, reports: Indices) -> str:
    """Some of the reports with these labels, as alternatives."""
    if len(reports) == len(labels) > 1:
        return "any report"
    names = [labels[report] for report in reports[:MAX_NAMED].tolist()]
    return listing(names, "or", total=len(reports), comma=" or " if "," in "".join(names) else ", ")


def group_names(labels: Labels, report_group: Indices, groups: Indices) -> list[str]:
    """Some groups of reports, each by its first few reports. `report_group` has the group of every report."""
    by_group = np.argsort(report_group, kind="stable")
    starts = starts_of(report_group[by_group], int(report_group.max()) + 1)
    return [reports_text(labels, by_group[starts[group] : starts[group + 1]]) for group in groups.tolist()]


def mechanism_text(mechanism: Mechanism, view: View) -> str:
    """One sentence, such as "Suppose that for 'car 1' the message is always 'opens 3'."."""
    clauses = list(_clauses(mechanism, view))
    return f"Suppose that {'; '.join(clauses)}." if clauses else NOTHING_OPEN


def _clauses(mechanism: Mechanism, view: View) -> Iterator[str]:
    exact, rule = mechanism.exact, mechanism.rule
    if mechanism.marginal is not None:
        yield _marginal_clause(mechanism.marginal, view, exact)
    if rule is not None and rule.prior is not None:
        yield f"before any report, {_has_value(rule)} with chance {view.text(rule.prior, exact)}"
    yield from (_hidden_clause(hidden, view, exact) for hidden in mechanism.hidden)
    if mechanism.more_hidden:
        yield f"and so on for {mechanism.more_hidden:,} more"
    yield from (_message_clause(habit, view, exact) for habit in mechanism.messages)
    if mechanism.more_messages:
        yield f"and {_THE_REST}"
    if mechanism.worst_for_each:
        yield "each outcome sends, as often as the spec allows, the report after which the promise is missed by most"
    if rule is not None and rule.sending is not None and rule.reports is not None:
        yield f"the report is {_one_of(rule.reports)} {_leaning_text(rule, rule.sending, view, exact)}"
    if mechanism.asking:
        yield asking_clause(mechanism, view)
    if rule is not None and rule.asking is not None:
        leaning = _leaning_text(rule, rule.asking, view, exact)
        after = "" if rule.reports is None else f"after {_one_of(rule.reports)}, "
        yield f"{after}{mention(rule.task)} is asked {leaning}"


def _has_value(rule: ValueRule) -> str:
    return f"{mention(rule.task)} is {mention(rule.value)}"


def _leaning_text(rule: ValueRule, leaning: Leaning, view: View, exact: bool) -> str:
    if leaning.extreme:
        here, elsewhere = ("often", "seldom")[:: leaning.extreme]
        return f"as {here} as the spec allows where {_has_value(rule)}, and as {elsewhere} as it allows elsewhere"
    here, elsewhere = (_how_often(chance, view, exact) for chance in (leaning.with_value, leaning.without))
    return f"{here} among the cases where {_has_value(rule)}, and {elsewhere} among the others"


def _one_of(found: FirstNames) -> str:
    return listing([mention(name) for name in found.names], "or", total=found.total)


def _cases(found: FirstNames) -> str:
    return f"{found.total:,} outcomes, such as {mention(found.names[0])}," if found.cut else _one_of(found)


def _shares_text(shares: LargestShares, view: View, exact: bool) -> str:
    named = zip(shares.names, shares.chances, strict=True)
    return listing([f"{mention(name)} ({view.text(chance, exact)})" for name, chance in named], total=shares.total)


def _how_often(chance: Fraction, view: View, exact: bool) -> str:
    if chance == 0:
        return "never"
    return "always" if chance == 1 else f"with chance {view.text(chance, exact)}"


def _marginal_clause(marginal: LargestShares, view: View, exact: bool) -> str:
    if marginal.total == 1:
        return f"the outcome is always {mention(marginal.names[0])}"
    return f"the outcomes are {_shares_text(marginal, view, exact)}"


def _hidden_clause(hidden: HiddenValues, view: View, exact: bool) -> str:
    values = hidden.values
    truth = f"only {mention(values.names[0])}" if values.total == 1 else _shares_text(values, view, exact)
    return f"{mention(hidden.report)} (count {short(hidden.cases, 10)}) hides {truth}"


def _message_clause(habit: MessageHabit, view: View, exact: bool) -> str:
    often, messages = _how_often(habit.chance, view, exact), _one_of(habit.messages)
    message = f"{often} {messages}" if habit.chance in (0, 1) else f"{messages} {often}"
    return f"for {_cases(habit.outcomes)} the message is {message}"


def _asking_habit(habit: AskingHabit, view: View, exact: bool) -> str:
    words = [_how_often(habit.chance, view, exact)]
    if habit.outcomes is not None:
        words.append(f"for {_cases(habit.outcomes)}".removesuffix("," if habit.after is None else ""))
    if habit.after is not None:
        words.append(f"after {_one_of(habit.after)}")
    return " ".join(words)


def asking_clause(mechanism: Mechanism, view: View) -> str:
    """Such as "'car' is asked always after 'opens 2', and never after 'opens 3'"."""
    assert mechanism.task is not None
    cases = [_asking_habit(habit, view, mechanism.exact) for habit in mechanism.asking]
    if mechanism.more_asking:
        cases.append(_THE_REST)
    if len(cases) > 1:
        cases[-1] = f"and {cases[-1]}"
    return f"{mention(mechanism.task)} is asked {', '.join(cases)}"


def chances_by_report(
    rule: ReportRule, labels: Labels, reports: Iterable[int], view: View
) -> dict[str, dict[str, Json]]:
    """Report, then choice, then chance, for those of the reports that have a prediction."""
    starts, groups = rule.starts.tolist(), rule.group.tolist()
    names = map(cache(rule.choices.name), rule.choice.tolist())
    rows = list(zip(names, view.json_all(rule.chance, rule.exact), strict=True))

    @cache
    def of_group(group: int) -> dict[str, Json]:
        return dict(rows[starts[group] : starts[group + 1]])

    return {labels[report]: of_group(groups[report]) for report in reports if of_group(groups[report])}

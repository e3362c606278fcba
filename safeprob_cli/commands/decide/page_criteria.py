"""The part of the page of `safeprob decide` that compares listed actions."""

from collections.abc import Sequence

from safeprob_cli.commands.decide.figures import choices_text, range_text
from safeprob_cli.commands.decide.result import CRITERIA, ActionStanding, DecisionResult
from safeprob_cli.limits.decide import SHOWN_STANDINGS
from safeprob_cli.report.blocks import Block, Span, Table, left_out, say
from safeprob_cli.report.view import View, count_of, judged

_ACTION_ROWS = 10


def criteria_blocks(decision: DecisionResult, view: View) -> list[Block]:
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

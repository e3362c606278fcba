"""The JSON of `safeprob explain`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from safeprob_cli.commands.check.updates.fields import result_fields
from safeprob_cli.commands.explain.counterexample_yaml import member_lines
from safeprob_cli.commands.explain.result import Dilation, Explanation, Ignorable, IgnorableSelectors, PinnedMember
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.view import View

Fields = dict[str, Any]


def explain_fields(found: Explanation, view: View) -> Fields:
    fields, exact, at_random = result_fields(found.result, view), found.result.exact, found.at_random
    if found.pinned is not None:
        fields["counterexample"] |= _yaml(found.pinned)
    return fields | {
        "fails_gate": found.fails_gate,
        "blame": found.blame,
        "steps": [{"cause": cause, "chance": view.json(chance, exact)} for cause, chance in found.steps],
        "bet": _bet(found, view),
        "overlap": _overlap(found, view),
        "at_random": {
            "possible": at_random.possible,
            "always": at_random.always,
            "least_bias": view.json(at_random.least_bias),
            **_reason(at_random.reason),
        },
        "dilation": {
            "dilates": None if found.dilation_reason else bool(found.dilations),
            "values": [_dilation(found, dilation, view) for dilation in found.dilations],
            **_reason(found.dilation_reason),
        },
        "ignorable": _selectors(found, found.by_report, view),
        "ignorable_by_group": _selectors(found, found.by_group or found.by_report, view),
    }


def _reason(reason: str | None) -> Fields:
    return {} if reason is None else {"reason": reason}


def _report_names(found: Explanation, reports: Iterable[int]) -> list[str]:
    return [found.reports[report] for report in reports]


def _yaml(member: PinnedMember) -> Fields:
    try:
        return {"yaml": "".join(f"{line}\n" for line in member_lines(member))}
    except UndecidedError as error:
        return {"yaml": None, "reason": str(error)}


def _bet(found: Explanation, view: View) -> Fields | None:
    bet, result = found.bet, found.result
    if bet is None or result.counterexample is None:
        return None
    return {
        "side": "buys" if bet.buys else "sells",
        "price": view.json(bet.price, result.counterexample.predicted_exact),
        "expected_loss": view.json(bet.loss, result.exact),
        "placed": view.json(bet.placed, found.bounds_exact),
        "expected_loss_per_round": view.json(bet.loss * bet.placed, result.exact),
    }


def _overlap(found: Explanation, view: View) -> Fields:
    overlaps = found.overlaps
    fields: Fields = {"count": len(overlaps.outcomes)}
    if not view.brief:
        fields["sets"] = [
            {
                "outcomes": [found.outcomes.name(outcome) for outcome in overlaps.outcomes_of(index).tolist()],
                "reports": _report_names(found, reports),
            }
            for index, reports in enumerate(overlaps.reports)
        ]
    return fields


def _dilation(found: Explanation, dilation: Dilation, view: View) -> Fields:
    fields: Fields = {
        "value": found.values.name(dilation.value),
        "before": view.json(dilation.before, found.bounds_exact),
        "strict": dilation.strict,
    }
    if not view.brief:
        lowers = view.json_all(dilation.lower, found.bounds_exact)
        uppers = view.json_all(dilation.upper, found.bounds_exact)
        rows = zip(_report_names(found, dilation.reports.tolist()), lowers, uppers, strict=True)
        fields["after"] = {report: {"lower": lower, "upper": upper} for report, lower, upper in rows}
    return fields


def _selectors(found: Explanation, selectors: IgnorableSelectors, view: View) -> Fields:
    return {
        "message_selector": _ignorable(found, selectors.message, selectors.group, view),
        "task_selector": _ignorable(found, selectors.task, selectors.group, view),
    }


def _ignorable(found: Explanation, answer: Ignorable, group: Indices, view: View) -> Fields:
    dependence = answer.dependence
    witness = dependence and {
        "reports": _report_names(found, np.flatnonzero(group == dependence.group).tolist()),
        "value": found.values.name(dependence.value),
        "base": view.json(dependence.base, found.bounds_exact),
        "selected": view.json(dependence.selected, found.bounds_exact),
    }
    return {"holds": answer.holds, "witness": witness, **_reason(answer.reason)}

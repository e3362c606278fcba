"""The JSON of `safeprob explain`."""

from typing import Any

import numpy as np

from safeprob_cli.commands.check.updates.fields import result_fields
from safeprob_cli.commands.explain.analysis import Explanation, Selectors
from safeprob_cli.commands.explain.counterexample_yaml import member_lines
from safeprob_cli.commands.explain.dilation import Dilation
from safeprob_cli.commands.explain.ignorability import Ignorable
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.view import View

Fields = dict[str, Any]


def explain_fields(found: Explanation, view: View) -> Fields:
    solver, result = found.solver, found.focus.result
    fields = result_fields(found.result, view)
    if result.counterexample is not None and not view.brief:
        try:
            fields["counterexample"]["yaml"] = "\n".join([*member_lines(solver, result.counterexample.member), ""])
        except UndecidedError as error:
            fields["counterexample"] |= {"yaml": None, "reason": str(error)}
    possible, least, reason = found.at_random
    return fields | {
        "fails_gate": found.focus.fails_gate,
        "blame": found.blame,
        "steps": [{"cause": cause, "chance": view.json(chance, result.exact)} for cause, chance in found.steps],
        "bet": _bet(found, view),
        "overlap": _overlap(found, view),
        "at_random": {"possible": possible, "always": found.always_at_random, "least_bias": view.json(least)}
        | _reason(reason),
        "dilation": _dilations(found, view),
        "ignorable": _selectors(found, found.by_report, view),
        "ignorable_by_group": _selectors(found, found.by_group or found.by_report, view),
    }


def _reason(reason: str | None) -> Fields:
    return {} if reason is None else {"reason": reason}


def _reports(problem: Problem, reports: Indices) -> list[str]:
    return [problem.reports.labels[report] for report in reports.tolist()]


def _value(found: Explanation, value: int) -> str:
    return found.solver.problem.tasks[found.focus.result.task].values.name(value)


def _bet(found: Explanation, view: View) -> Fields | None:
    bet, result = found.bet, found.focus.result
    if bet is None or result.forecast is None:
        return None
    return {
        "side": "buys" if bet.buys else "sells",
        "price": view.json(bet.price, result.forecast.exact),
        "expected_loss": view.json(bet.loss, result.exact),
        "placed": view.json(bet.placed, found.solver.credal.exact),
        "expected_loss_per_round": view.json(bet.loss * bet.placed, result.exact),
    }


def _overlap(found: Explanation, view: View) -> Fields:
    problem, kinds, shared = found.solver.problem, found.kinds, found.kinds.shared()
    fields: Fields = {"count": int(np.bincount(kinds.kind)[shared].sum())}
    if not view.brief:
        fields["sets"] = [
            {"outcomes": list(map(problem.outcomes.name, outcomes.tolist())), "reports": _reports(problem, reports)}
            for outcomes, reports in kinds.overlaps(shared)
        ]
    return fields


def _dilations(found: Explanation, view: View) -> Fields:
    if isinstance(found.dilations, str):
        return {"dilates": None, "values": [], "reason": found.dilations}
    return {"dilates": bool(found.dilations), "values": [_dilation(found, own, view) for own in found.dilations]}


def _dilation(found: Explanation, dilation: Dilation, view: View) -> Fields:
    exact = found.solver.credal.exact
    fields = {
        "value": _value(found, dilation.value),
        "before": view.json(dilation.before, exact),
        "strict": dilation.strict,
    }
    if view.brief:
        return fields
    ends = (view.json_all(end, exact) for end in (dilation.lower, dilation.upper))
    rows = zip(_reports(found.solver.problem, dilation.reports), *ends, strict=True)
    return fields | {"after": {report: {"lower": lower, "upper": upper} for report, lower, upper in rows}}


def _selectors(found: Explanation, selectors: Selectors, view: View) -> Fields:
    def one(answer: Ignorable) -> Fields:
        dependence, exact = answer.dependence, found.solver.credal.exact
        witness = dependence and {
            "reports": _reports(found.solver.problem, np.flatnonzero(selectors.group == dependence.group)),
            "value": _value(found, dependence.value),
            "base": view.json(dependence.base, exact),
            "selected": view.json(dependence.selected, exact),
        }
        return {"holds": answer.holds, "witness": witness} | _reason(answer.reason)

    return {"message_selector": one(selectors.message), "task_selector": one(selectors.task)}

"""The JSON of `safeprob decide`."""

from fractions import Fraction
from typing import Any

from safeprob_cli.commands.decide.result import (
    CRITERIA,
    ActionStanding,
    DecideResult,
    DecisionResult,
    DecisionSafety,
    ExpectedRange,
    SafetyVersion,
    UpdateConduct,
)
from safeprob_cli.commands.shared.layout import chances_by_report, joint_fields
from safeprob_cli.limits.decide import MAX_WRITTEN_RULE_ENTRIES
from safeprob_cli.model.report_rule import ReportRule
from safeprob_cli.report.view import Json, View


def decide_fields(result: DecideResult, view: View) -> dict[str, Any]:
    decisions = [_decision(decision, view) for decision in result.decisions]
    return {"decisions": decisions, "assumptions": list(result.assumptions)}


def _decision(decision: DecisionResult, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": decision.name, "kind": decision.kind, "sense": decision.sense}
    fields["given_task"] = decision.given_task
    fields |= {"actions": {}, "criteria": {}} if decision.before is None else _standing(decision, decision.before, view)
    if not view.brief:
        labels, given = decision.reports.labels, decision.given
        fields["given"] = {labels[report]: _standing(decision, given[report], view) for report in sorted(given)}
    fields["updates"] = {conduct.update: _conduct(decision, conduct, view) for conduct in decision.conducts}
    fields["minimax"] = _minimax(decision, view)
    return fields


def _minimax(decision: DecisionResult, view: View) -> dict[str, Any]:
    if decision.minimax is None:
        return {"value": None, "rule": None, "reason": decision.minimax_reason}
    value, rule = decision.minimax
    exact = rule.exact and isinstance(value, Fraction)
    return {"value": view.json(value, exact), "exact": exact, "rule": _chances(decision, rule, view)}


def _chances(decision: DecisionResult, rule: ReportRule, view: View) -> dict[str, dict[str, Json]]:
    return chances_by_report(rule, decision.reports.labels, decision.reports.occurring.tolist(), view)


def _range(ends: ExpectedRange | None, exact: bool, view: View) -> dict[str, Json]:
    lower, upper = (None, None) if ends is None else ends
    return {"lower": view.json(lower, exact), "upper": view.json(upper, exact)}


def _standing(decision: DecisionResult, standing: ActionStanding, view: View) -> dict[str, Any]:
    actions, choices = decision.actions, standing.choices
    ranges = standing.ranges or (None,) * len(actions)
    fields: dict[str, Any] = {
        "actions": {name: _range(ends, decision.exact, view) for name, ends in zip(actions, ranges, strict=True)},
        "criteria": {key: list(choices[key]) if key in choices else None for key in CRITERIA},
        "expectations": None,
        "exact": decision.exact,
        "expectations_exact": standing.expected_exact,
    }
    if standing.expected is not None:
        means = [view.json(mean, standing.expected_exact) for mean in standing.expected]
        fields["expectations"] = dict(zip(actions, means, strict=True))
    if standing.reason is not None:
        fields["reason"] = standing.reason
    return fields


def _conduct(decision: DecisionResult, conduct: UpdateConduct, view: View) -> dict[str, Any]:
    safety = conduct.safety
    fields = _rule(decision, conduct, view) | _range(conduct.yields, conduct.exact, view)
    fields |= {
        "promised": _range(conduct.promises, conduct.exact, view),
        "decision_safety": safety.verdict,
        "promise": safety.version,
        "versions": {version: conduct.versions.get(version) for version in SafetyVersion},
        "minimax": conduct.minimax,
        "admissible": conduct.admissible,
        "exact": conduct.exact,
        "counterexample": _counterexample(safety, view),
    }
    if conduct.near_ties is not None:
        fields["near_ties"] = list(conduct.near_ties)
    optional = {
        "tolerated": view.json(safety.tolerated, safety.exact),
        "reason": safety.reason,
        "undecided": conduct.undecided,
    }
    return fields | {key: value for key, value in optional.items() if value}


def _rule(decision: DecisionResult, conduct: UpdateConduct, view: View) -> dict[str, Any]:
    rule = conduct.rule
    if rule is None:
        return {"rule": None}
    if not view.everything and rule.entries(decision.reports.occurring) > MAX_WRITTEN_RULE_ENTRIES:
        omitted = f"the rule has more than {MAX_WRITTEN_RULE_ENTRIES:,} entries (--all writes them)"
        return {"rule": None, "omitted": omitted}
    if decision.forecasts:
        return {} if view.brief else {"rule": _chances(decision, rule, view)}
    chances = _chances(decision, rule, view)
    actions = {report: list(own) for report, own in chances.items()}
    return {"rule": actions, "chances": chances} if conduct.randomized else {"rule": actions}


def _counterexample(safety: DecisionSafety, view: View) -> dict[str, Any] | None:
    breach = safety.breach
    if breach is None:
        return None
    fields: dict[str, Any] = {
        "promised": view.json(breach.promised, safety.exact),
        "actual": view.json(breach.actual, safety.exact),
    }
    if breach.joint is not None and not view.brief:
        fields["joint"] = joint_fields(breach.joint, view)
    return fields

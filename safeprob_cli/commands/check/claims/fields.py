"""The JSON of one claim."""

from fractions import Fraction
from typing import Any

from safeprob_cli.claims.result import ClaimResult, ConfidenceLimits, Interval, SideSummary, Tipping
from safeprob_cli.commands.shared.layout import joint_fields
from safeprob_cli.commands.shared.named_words import complete_case_fields, stated_json
from safeprob_cli.numerals import Number
from safeprob_cli.report.view import Json, View

_NO_ENDS: dict[str, Json] = {"lower": None, "upper": None}


def claim_fields(claim: ClaimResult, view: View) -> dict[str, Any]:
    def value(number: Number | None) -> Json:
        return stated_json(claim, number, view)

    at_random = claim.at_random
    fields: dict[str, Any] = {
        "name": claim.name,
        **(_ends(claim, claim.bounds, view) or _NO_ENDS),
        "exact": claim.exact,
        "sharp": claim.sharp,
        "verdict": claim.verdict,
        "holds": claim.holds,
        "cases": _count(claim.cases, view),
        "incomplete": _count(claim.incomplete, view),
        "given_may_be_empty": claim.given_may_be_empty,
        "estimate": value(at_random.value) if at_random.allowed else None,
        "estimate_unique": at_random.determined,
        "at_random_given": list(at_random.given),
        "at_random_models": list(at_random.models),
        "complete_cases": value(claim.complete_cases),
        **complete_case_fields(claim, view),
        "worst_case": _ends(claim, claim.worst_case, view),
        "without_assumptions": _ends(claim, claim.without_assumptions, view),
        "identified": claim.identified,
        "tipping": _tipping(claim.tipping, view),
        "deciding": {
            **(_ends(claim, claim.deciding_interval if claim.deciding.lower is not None else None, view) or _NO_ENDS),
            "tipping": _tipping(claim.deciding.tipping, view),
        },
        "confidence": claim.confidence and _limits(claim, claim.confidence, view),
        "counterexample": None,
    }
    if claim.group:
        fields["group"] = dict(claim.group)
    if claim.sides:
        fields["standardised"] = list(claim.standardised)
        fields["sides"] = [_side(claim, side, view) for side in claim.sides]
    if not at_random.allowed:
        fields["estimate_from_data_alone"] = value(at_random.value)
    if (found := claim.counterexample) is not None:
        fields["counterexample"] = {"actual": value(found.value)}
        if found.joint is not None and not view.brief:
            fields["counterexample"]["joint"] = joint_fields(found.joint, view)
    if claim.reason is not None:
        fields["reason"] = claim.reason
    return fields


def _ends(claim: ClaimResult, ends: Interval | None, view: View) -> dict[str, Json] | None:
    if ends is None:
        return None
    return {"lower": stated_json(claim, ends.lower, view), "upper": stated_json(claim, ends.upper, view)}


def _limits(claim: ClaimResult, limits: ConfidenceLimits, view: View) -> dict[str, Any]:
    return {
        "level": view.json(limits.level),
        **(_ends(claim, claim.deciding_interval, view) or _NO_ENDS),
        "method": limits.method,
        "tipping": _tipping(limits.tipping, view),
        "df": view.json(limits.degrees_of_freedom),
        "effective_size": view.json(limits.effective_size),
        "estimate": _ends(claim, limits.estimate, view),
        "complete_cases": _ends(claim, limits.complete_cases, view),
    }


def _side(claim: ClaimResult, side: SideSummary, view: View) -> dict[str, Any]:
    return {
        "given": side.given,
        "cases": _count(side.cases, view),
        "incomplete": _count(side.incomplete, view),
        "complete_cases": stated_json(claim, side.complete_cases, view),
    }


def _count(cases: Fraction | None, view: View) -> int | Json:
    """A whole number of cases is a JSON integer, also under `--exact`."""
    return int(cases) if cases is not None and cases.denominator == 1 else view.json(cases)


def _tipping(tipping: Tipping | None, view: View) -> dict[str, Any] | None:
    if tipping is None:
        return None
    fields: dict[str, Any] = {"status": tipping.status, "bias": view.json(tipping.bias)}
    if tipping.reason is not None:
        fields["reason"] = tipping.reason
    return fields

"""The JSON of one claim."""

from fractions import Fraction
from typing import Any

from safeprob_cli.claims.result import ClaimResult, ConfidenceLimits, Ends, Tipping
from safeprob_cli.commands.shared.complete_case_fields import complete_case_fields, stated_json
from safeprob_cli.commands.shared.layout import joint_fields
from safeprob_cli.numerals import Number
from safeprob_cli.report.view import Json, View


def claim_fields(claim: ClaimResult, view: View) -> dict[str, Any]:
    def value(number: Number | None) -> Json:
        return stated_json(claim, number, view)

    def ends(found: Ends | None) -> dict[str, Json] | None:
        return found and {"lower": value(found.lower), "upper": value(found.upper)}

    def limits(found: ConfidenceLimits) -> dict[str, Any]:
        return {
            "level": view.json(found.level),
            "lower": value(found.lower),
            "upper": value(found.upper),
            "method": found.method,
            "tipping": _tipping(found.tipping, view),
            "df": view.json(found.degrees_of_freedom),
            "effective_size": view.json(found.effective_size),
            "estimate": ends(found.estimate),
            "complete_cases": ends(found.complete_cases),
        }

    at_random = claim.at_random
    fields: dict[str, Any] = {
        "name": claim.name,
        **(ends(claim.bounds) or {"lower": None, "upper": None}),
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
        "complete_cases": value(claim.complete_cases),
        **complete_case_fields(claim, view),
        "worst_case": ends(claim.worst_case),
        "without_assumptions": ends(claim.without_assumptions),
        "identified": claim.identified,
        "tipping": _tipping(claim.tipping, view),
        "confidence": claim.confidence and limits(claim.confidence),
        "counterexample": None,
    }
    if claim.group:
        fields["group"] = dict(claim.group)
    if claim.sides:
        fields["sides"] = [
            {
                "given": side.given,
                "cases": _count(side.cases, view),
                "incomplete": _count(side.incomplete, view),
                "complete_cases": value(side.complete_cases),
            }
            for side in claim.sides
        ]
    if not at_random.allowed:
        fields["estimate_from_data_alone"] = value(at_random.value)
    if (found := claim.counterexample) is not None:
        fields["counterexample"] = {"actual": value(found.value)}
        if found.joint is not None and not view.brief:
            fields["counterexample"]["joint"] = joint_fields(found.joint, view)
    if claim.reason is not None:
        fields["reason"] = claim.reason
    return fields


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

"""The JSON of the verdict on complete cases."""

from typing import Any

from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.numerals import Number
from safeprob_cli.report.view import Json, View


def stated_json(claim: ClaimResult, number: Number | None, view: View) -> Json:
    """A value of the claim: a number, or a label."""
    stated = None if number is None else claim.as_stated(number)
    return stated if isinstance(stated, str) else view.json(stated)


def complete_case_fields(claim: ClaimResult, view: View) -> dict[str, Any]:
    found = claim.complete_cases_counterexample
    return {
        "complete_cases_safe": claim.complete_cases_safe,
        "complete_cases_reason": claim.complete_cases_reason,
        "complete_cases_counterexample": found
        and {
            "population": [
                {"values": dict(row.values), "missing": list(row.gaps), "cases": row.cases} for row in found.rows
            ],
            "group": dict(found.group),
            "actual": stated_json(claim, found.value, view),
            "complete_cases": stated_json(claim, found.complete_cases, view),
            "path": {"causes": list(found.path.causes), "gaps": list(found.path.gaps), "unlisted": found.path.unlisted},
        },
    }

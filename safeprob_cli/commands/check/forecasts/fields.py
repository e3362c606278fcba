"""The JSON of forecasts. Their verdicts and results stand with those of other updates."""

from typing import Any

from safeprob_cli.claims.forecasts.result import (
    Band,
    CheckedForecasts,
    ForecastResult,
    gap_of,
    verdict_of,
    worst_claim,
)
from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.commands.check.claims.fields import claim_fields
from safeprob_cli.commands.check.forecasts.reasons import settled_by
from safeprob_cli.model.verdicts import Level, Verdict, worst
from safeprob_cli.report.view import View

_HOLDS = {Verdict.SAFE: True, Verdict.UNSAFE: False}
_OF_A_CLAIM = ("lower", "upper", "cases", "incomplete", "group", "reason")


def with_forecast_fields(fields: dict[str, Any], checked: CheckedForecasts, view: View) -> dict[str, Any]:
    results = checked.results
    verdicts = {one.update: worst(own.verdict for own in results if own.update == one.update) for one in results}
    decisions = [
        {"name": own.name, "update": own.update, "verdict": own.verdict}
        | {claim.name: _figure(claim, view) for claim in (own.promised, own.yielded, own.overrun, own.underrun)}
        for own in checked.decisions
    ]
    return fields | {
        "verdicts": {**fields["verdicts"], **verdicts},
        "results": [*fields["results"], *(_result(result, view) for result in results)],
        "decisions": decisions,
    }


def _result(result: ForecastResult, view: View) -> dict[str, Any]:
    gap, merging = max(gap_of(claim.deciding_interval) for claim in result.errors), result.safe_merging
    on_average = result.verdict is Verdict.SAFE or _HOLDS.get(verdict_of(result.average))
    return {
        "update": result.update,
        "task": result.task,
        "verdict": result.verdict,
        "gap": view.json(gap),
        "levels": {Level.CALIBRATED: _HOLDS.get(result.verdict), Level.RIGHT_ON_AVERAGE: on_average},
        "bands": [_band(band, view) for band in result.bands],
        "worst_band": worst_claim(result.errors).name,
        "average": _figure(result.average, view),
        "within": [
            {"variables": list(names), "holds": _HOLDS.get(verdict_of(*groups))}
            | {"groups": [_figure(group, view) for group in groups]}
            for names, groups in result.within.items()
        ],
        "over_all_cases": result.over_all_cases,
        "safe_merging": merging and [_band(band, view) for band in merging],
    }


def _band(band: Band, view: View) -> dict[str, Any]:
    ends = {"from": view.json(band.low), "to": view.json(band.high)}
    return {"name": band.error.name, **ends, "forecast": band.forecast, **_figure(band.error, view)}


def _figure(claim: ClaimResult, view: View) -> dict[str, Any]:
    fields = claim_fields(claim, view)
    return {key: fields[key] for key in _OF_A_CLAIM if key in fields} | {
        "deciding": {end: fields["deciding"][end] for end in ("lower", "upper")},
        "verdict": claim.verdict and verdict_of(claim),
        "needs": settled_by(claim),
    }

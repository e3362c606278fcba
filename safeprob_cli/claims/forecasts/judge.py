"""Judges a spec's forecasts, and the gates on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from safeprob_cli.claims.answer import answer_verdicts
from safeprob_cli.claims.forecasts.bands import Bands, CountedBands
from safeprob_cli.claims.forecasts.decisions import decision_statements, judge_decision
from safeprob_cli.claims.forecasts.result import CheckedForecasts, ForecastResult, JudgedGate, verdict_of
from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.claims.routes import Routes
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.events import EVERYTHING
from safeprob_cli.model.forecasts import ForecastGate, LoggedForecast
from safeprob_cli.model.verdicts import Gate, Level, Verdict, meets, worst


def check_forecasts(
    spec: CompiledSpec, solver: ProblemSolver | None, detail: Detail, progress: Progress
) -> CheckedForecasts:
    assert spec.forecasts is not None
    forecasts, stated_gates, stated_decisions = spec.forecasts
    statements = [Bands(own).whole for own in forecasts]
    statements += [replace(Bands(own).whole, by=gate.within) for gate in stated_gates for own in gate.forecasts]
    statements += [decision_statements(decision)[0] for decision in stated_decisions]
    routes = Routes(spec._replace(claims=(*spec.claims, *statements)), solver)

    results = {}
    for forecast in forecasts:
        progress(f"{forecast.update}, {forecast.task}")
        results[forecast.update, forecast.task] = _judge(forecast, stated_gates, routes, detail)
    gates = [_judge_gate(gate, results) for gate in stated_gates]
    decisions = [judge_decision(decision, routes) for decision in stated_decisions]
    for stated, found in zip(stated_decisions, decisions, strict=True):
        if stated.expectation is not None:
            wanted, path = Verdict(stated.expectation.expected), stated.expectation.path
            passed, scope = meets(found.verdict, wanted), {"update": found.update}
            gate = Gate("decision", found.name, str(wanted), str(found.verdict), passed, path, scope)
            gates.append(JudgedGate(gate, found, [found.overrun]))
    return CheckedForecasts(list(results.values()), decisions, gates, routes.fit())


def _judge(forecast: LoggedForecast, gates: Sequence[ForecastGate], routes: Routes, detail: Detail) -> ForecastResult:
    counted = CountedBands(forecast, routes)
    bands, (average,) = counted.judged(), answer_verdicts(routes, counted.whole)
    within = {
        tuple(variable.name for variable in gate.within): answer_verdicts(
            routes, replace(counted.whole, by=gate.within)
        )
        for gate in gates
        if gate.within and forecast in gate.forecasts
    }
    result = ForecastResult(forecast.update, forecast.task, forecast.tolerance, bands, average, within, None, None)
    if result.verdict in (Verdict.SAFE, Verdict.UNDECIDED):
        return result
    if result.verdict is Verdict.UNSAFE and forecast.when != EVERYTHING:
        everywhere = CountedBands(forecast._replace(when=EVERYTHING), routes).judged()
        result = result._replace(over_all_cases=verdict_of(*(band.error for band in everywhere)))
    return result if detail.brief else result._replace(safe_merging=counted.safe_merging(bands))


def _judge_gate(stated: ForecastGate, results: Mapping[tuple[str, str], ForecastResult]) -> JudgedGate:
    subject, task, expected, path, _ = stated.expectation
    within = tuple(variable.name for variable in stated.within)

    def deciding(result: ForecastResult) -> Sequence[ClaimResult]:
        if expected is not Level.RIGHT_ON_AVERAGE:
            return result.errors
        if within:
            return result.within[within]
        return result.errors if result.verdict is Verdict.SAFE else [result.average]

    covered = [results[own.update, own.task] for own in stated.forecasts]
    verdict = worst(verdict_of(*deciding(result)) for result in covered)
    culprit = next(result for result in covered if verdict_of(*deciding(result)) is verdict)
    found = str(verdict)
    if isinstance(expected, Level):
        found = {Verdict.SAFE: str(expected), Verdict.UNSAFE: f"not {expected}"}.get(verdict, found)
    passed = meets(verdict, expected if isinstance(expected, Verdict) else Verdict.SAFE)
    scope = {key: value for key, value in (("task", task), ("within", ", ".join(within))) if value}
    return JudgedGate(Gate("update", subject, str(expected), found, passed, path, scope), culprit, deciding(culprit))

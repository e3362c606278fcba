"""Judges a spec's forecasts, the decisions that follow them, and the gates on both.

An action that loses d more with the event than without it misses its promise by d * (outcome - forecast) in each case.
The size of its loss is the absolute value of that.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import mean
from typing import NamedTuple

from safeprob_cli.claims.answer import answer_verdicts
from safeprob_cli.claims.forecasts.bands import Bands, CountedBands
from safeprob_cli.claims.forecasts.result import (
    CheckedForecasts,
    DecisionResult,
    ForecastResult,
    JudgedGate,
    verdict_of,
)
from safeprob_cli.claims.result import ClaimResult, ClaimVerdict
from safeprob_cli.claims.routes import Routes
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.labels import Labels
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.events import EVERYTHING, AllOf, Comparison, Derived, Event
from safeprob_cli.model.forecasts import ForecastDecision, ForecastGate, LoggedForecast
from safeprob_cli.model.quantities.stake import Line, Stake
from safeprob_cli.model.statements import Statement
from safeprob_cli.model.verdicts import Gate, Level, Verdict, meets, worst
from safeprob_cli.numerics.progress import announce

_Losses = Sequence[tuple[Fraction, Fraction]]


def check_forecasts(spec: CompiledSpec, solver: ProblemSolver | None, detail: Detail) -> CheckedForecasts:
    assert spec.forecasts is not None
    forecasts, stated_gates, stated_decisions = spec.forecasts
    statements = [Bands(own).whole for own in forecasts]
    statements += [replace(Bands(own).whole, by=gate.within) for gate in stated_gates for own in gate.forecasts]
    statements += [decision_statements(decision)[0] for decision in stated_decisions]
    routes = Routes(spec._replace(claims=(*spec.claims, *statements)), solver)

    results = {}
    for forecast in forecasts:
        announce(f"{forecast.update}, {forecast.task}")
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


class _Act(NamedTuple):
    """The Bayes act for the forecasts between two ends, or at one. Tied actions are equally likely."""

    low: Fraction
    high: Fraction
    base: Fraction
    """Its loss without the event."""
    rise: Fraction
    """What the event adds to that."""
    size: Fraction
    """The mean absolute rise of its actions."""


def _act(losses: _Losses, low: Fraction, high: Fraction) -> _Act:
    forecast = (low + high) / 2
    expected = [without + forecast * (with_event - without) for without, with_event in losses]
    least = min(expected)
    best = [action for action, loss in zip(losses, expected, strict=True) if loss == least]
    rises = [with_event - without for without, with_event in best]
    return _Act(low, high, mean(without for without, _ in best), mean(rises), mean(map(abs, rises)))


def _acts(losses: _Losses) -> list[_Act]:
    """Walks along the least expected loss, from the forecast 0 to 1."""
    lines, turns = [(without, with_event - without) for without, with_event in losses], [Fraction(0)]
    while turns[-1] < 1:
        base, rise = min(lines, key=lambda line: (line[0] + turns[-1] * line[1], line[1]))
        turns.append(min([Fraction(1), *((start - base) / (rise - slope) for start, slope in lines if slope < rise)]))
    return [_act(losses, *ends) for ends in (*itertools.pairwise(turns), *zip(turns, turns, strict=True))]


def decision_statements(decision: ForecastDecision) -> list[Statement]:
    """Its promise and its yield, and that it does no worse and no better than promised, beyond its allowance."""
    forecast, acts, sense = decision.forecast, _acts(decision.losses), -1 if decision.is_utility else 1

    def taken(act: _Act) -> Event:
        if act.low == act.high:
            return Comparison(forecast.score, "equals", act.low)
        return AllOf((Comparison(forecast.score, "above", act.low), Comparison(forecast.score, "below", act.high)))

    variable = Derived("act", Labels(range(len(acts))), tuple(map(taken, acts)))

    def statement(name: str, terms: Callable[[_Act, int], tuple[Fraction, Fraction]], *, gated: bool) -> Statement:
        lines = tuple(Line(*terms(act, outcome), act.low, act.high) for act in acts for outcome in (0, 1))
        stake, path = Stake(name, forecast.score, forecast.event, variable, lines), ("decisions", decision.name)
        return Statement(name, path, stake, forecast.when, thresholds={"at_most": Fraction(0)} if gated else {})

    def beyond_allowance(act: _Act, outcome: int, sign: int) -> tuple[Fraction, Fraction]:
        factor = sign * act.rise - forecast.tolerance * act.size * (1 if outcome else -1)
        return factor * outcome, -factor

    return [
        statement("promise", lambda act, _: (sense * act.base, sense * act.rise), gated=False),
        statement("yield", lambda act, outcome: (sense * (act.base + outcome * act.rise), Fraction(0)), gated=False),
        statement("overrun", lambda act, outcome: beyond_allowance(act, outcome, 1), gated=True),
        statement("underrun", lambda act, outcome: beyond_allowance(act, outcome, -1), gated=True),
    ]


def judge_decision(decision: ForecastDecision, routes: Routes) -> DecisionResult:
    """It is conservative if it is proved to do no worse than it promises, and safe if also no better."""
    promised, yielded, overrun, underrun = (answer_verdicts(routes, own)[0] for own in decision_statements(decision))
    verdict = Verdict.SAFE if underrun.holds else Verdict.CONSERVATIVE
    if not overrun.holds:
        verdict = Verdict.UNSAFE if overrun.verdict is ClaimVerdict.REFUTED else Verdict(str(overrun.verdict))
    return DecisionResult(decision.name, decision.forecast.update, verdict, promised, yielded, overrun, underrun)

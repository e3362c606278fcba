"""What acting on a forecast promises, and what it yields.

An action that loses d more with the event than without it misses its promise by d * (outcome - forecast) in each case.
The size of its loss is the absolute value of that.
"""

import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction
from statistics import mean
from typing import NamedTuple

from safeprob_cli.claims.answer import answer_verdicts
from safeprob_cli.claims.forecasts.result import DecisionResult
from safeprob_cli.claims.result import ClaimVerdict
from safeprob_cli.claims.routes import Routes
from safeprob_cli.labels import Labels
from safeprob_cli.model.events import AllOf, Comparison, Derived, Event
from safeprob_cli.model.forecasts import ForecastDecision
from safeprob_cli.model.quantities.stake import Line, Stake
from safeprob_cli.model.statements import Statement
from safeprob_cli.model.verdicts import Verdict

_Losses = Sequence[tuple[Fraction, Fraction]]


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

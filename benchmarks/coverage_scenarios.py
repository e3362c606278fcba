"""The claims, populations and sample sizes on which coverage is simulated."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks import populations
from benchmarks.populations import Population, Sample, clustered, counties, mixture, numbers, table, trial, weighted
from benchmarks.truths import Bounds, rate_with_both_missing

EVENT, MEAN, MEDIAN = "event: {y: 1}", "mean: y", "median: y"
ARMS = ", given: {x: 1}, versus: {x: 0}"
RECALL = "event: {x: 1}, given: {y: 1}"
NUMBER, POSITIVE = "{range: [-50, 50]}", "{range: [0, 1000]}"


class Scenario(NamedTuple):
    claim: str
    population: Population
    sizes: tuple[int, ...]
    y: str = "0..1"
    x: str = "0..1"
    others: str = ""
    """More variables. "At random" conditions on them and on x."""
    bias: float | None = None
    keys: str = ""
    """More lines of the spec."""
    observed: str = ""
    """More keys of `observed`."""
    truth: Bounds | Sequence[Bounds] | Callable[[Sample], Bounds] | None = None
    """One pair, or one for each group. None where `truths.bounds` gives it."""


def with_light_tails(scenario: Scenario) -> Scenario:
    return scenario._replace(y=scenario.y.replace("}", ", tails: light}"))


def _exactly(value: float) -> Bounds:
    return value, value


def _tied_arms(arms: int) -> Scenario:
    """Arms that are assumed alike, and are. The bound is the least of estimates that tie: the hardest case."""
    assume = ", ".join(f"{{{EVENT}, given: {{x: {arm}}}, versus: {{x: 0}}, equals: 0}}" for arm in range(1, arms))
    population = table(" ".join(f"{x},1,4 {x},0,4 {x},,2" for x in range(arms)))
    return Scenario(EVENT, population, (3000,), x=f"0..{arms - 1}", keys=f"assume: [{assume}]", truth=(0.4, 0.6))


def _audit(misses: float) -> Scenario:
    """Of 1,800 cases that were not flagged, 100 are audited, and show so many misses on average."""
    population = table(f"1,1,180 1,0,20 0,1,{misses} 0,0,{100 - misses} 0,,1700")
    return Scenario(RECALL, population, (2000,), bias=1, truth=_exactly(180 / (180 + 18 * misses)))


def _on_baseline(claim: str, population: Population, sizes: tuple[int, ...] = (200,), bias: float = 1) -> Scenario:
    return Scenario(claim, population, sizes, NUMBER, others=f"z: {NUMBER}", bias=bias)


def _tail_chance(slope: float) -> Scenario:
    population = trial(lambda x, z, noise: slope * z + np.exp(z / 2) * noise)
    scenario = _on_baseline(f"event: {{y: {{above: {2 + slope}}}}}", population, (1000,))
    return scenario._replace(truth=lambda cases: _exactly((cases["hidden"] > 2 + slope).mean()))


def _by_score(audit: float) -> Scenario:
    def recall(cases: Sample) -> Bounds:
        return _exactly(cases["x"][cases["hidden"]].mean())

    return Scenario(RECALL, populations.scored(audit), (5000,), others="z: {range: [0, 1]}", bias=1, truth=recall)


def _censored(claim: str, truth: float) -> Scenario:
    return Scenario(claim + ARMS, populations.survival, (200,), "{range: [0, inf]}", bias=1, truth=_exactly(truth))


_TRIAL = table("1,1,30 1,0,18 1,,2 0,1,20 0,0,28 0,,2")
_DROPOUT = table("1,1,30 1,0,10 1,,10 0,1,15 0,0,25 0,,10")
_ARM_MISSING = table("1,1,30 1,0,18 ,1,4 0,1,20 0,0,28 ,0,3 ,,3 1,,4")
_WHOLLY_MISSING = np.linspace(0, 3, 301)
"""How much of the last row but one goes to arm 1."""
_ARM_MISSING_DIFFERENCE = (
    (30 / (55 + _WHOLLY_MISSING) - (27 - _WHOLLY_MISSING) / (55 - _WHOLLY_MISSING)).min(),
    ((38 + _WHOLLY_MISSING) / (56 + _WHOLLY_MISSING) - 20 / (54 - _WHOLLY_MISSING)).max(),
)
_NO_HIGHER = f"assume: [{{{EVENT}, given: {{missing: y}}, versus: {{not: {{missing: y}}}}, at_most: 0}}]"
_DELTA_0 = ", ".join(
    f"{{mean: y, given: {{x: {x}, missing: y}}, versus: {{x: {x}, not: {{missing: y}}}}, equals: 0}}" for x in (0, 1)
)

_LIGHT_TAILED = {
    "number, exponential": Scenario(MEAN, numbers("exponential"), (100,), NUMBER),
    "number, a few gaps": Scenario(MEAN, numbers("normal", gaps=0.05), (100,), NUMBER),
    "number, difference": Scenario(MEAN + ARMS, numbers("normal", shift=1), (20,), NUMBER),
    "number, ratio": Scenario(MEAN + ARMS + ", compare: ratio", numbers("exponential", shift=1), (200,), NUMBER),
    "bias 3, number": Scenario(MEAN + ARMS, numbers("normal", gaps=0.3, decimals=2), (150,), NUMBER, bias=3),
    "bias 30, number": Scenario(MEAN, numbers("normal", gaps=0.3, decimals=2), (100,), NUMBER, bias=30),
    "bias 100, number": Scenario(MEAN, numbers("normal", gaps=0.3, decimals=2), (100, 500), NUMBER, bias=100),
    "bias 1, number, 6 seen": Scenario(MEAN, numbers("normal", gaps=0.88), (50,), NUMBER, bias=1),
    "bias 2, number, 100 counties": Scenario(MEAN, counties(100, 0.4, True), (1500,), NUMBER, "0..99", bias=2),
    "weights, number": Scenario(MEAN, weighted(0.3, numeric=True), (100,), NUMBER),
    "weights, number, heavy cases high": Scenario(MEAN, weighted(0.3, lean=1, numeric=True), (100, 400), NUMBER),
    "20 clusters, unequal, number": Scenario(MEAN, clustered(0, 0.3, spread=0.8, numeric=True), (400,), NUMBER),
    "assume, delta 0": Scenario(
        MEAN + ARMS,
        numbers("normal", gaps=0.25, decimals=1),
        (120,),
        NUMBER,
        keys=f"assume: [{_DELTA_0}]",
        truth=(0, 0),
    ),
    "dropout on a baseline": _on_baseline(MEAN + ARMS, trial(lambda x, z, noise: z + noise)),
    "dropout on earlier visits": _on_baseline(MEAN + ARMS, populations.visits)._replace(
        others=f"z: {NUMBER}, v: {NUMBER}"
    ),
    "slopes differ by arm": _on_baseline(MEAN + ARMS, trial(lambda x, z, noise: 2 * x * z + noise), (1000,)),
    "curved outcome": _on_baseline(MEAN + ARMS, trial(lambda x, z, noise: z * z + noise), (1000,)),
    "the true bias, 2": _on_baseline(MEAN + ", given: {x: 1}", trial(lambda x, z, noise: z + noise, 2), (400,), 2),
    "standardised, curved confounder": Scenario(
        MEAN + ARMS + ", standardise: [z]",
        populations.curved_confounder,
        (500,),
        NUMBER,
        others=f"z: {NUMBER}",
        truth=(0, 0),
    ),
}
SCENARIOS = {
    "proportion, rare": Scenario(EVENT, table("0,1,2 0,0,96 0,,2"), (30, 300)),
    "proportion, given open": Scenario(EVENT + ", given: {x: 1}", _ARM_MISSING, (30,), truth=(30 / 58, 41 / 59)),
    "F1": Scenario("f1: {predicted: {x: 1}, actual: {y: 1}}", _TRIAL, (50,), truth=(60 / 102, 64 / 102)),
    "paired": Scenario(
        EVENT + ", minus: {event: {x: 1}}", table("1,1,60 0,0,34 0,1,5 1,0,1"), (50,), truth=_exactly(0.04)
    ),
    "mean of labels, rare top": Scenario(MEAN, table("0,0,60 0,1,33 0,9,5 0,,2"), (10, 100), y="0..9"),
    "difference": Scenario(EVENT + ARMS, _TRIAL, (20, 200)),
    "difference, zero cells": Scenario(EVENT + ARMS, table("1,1,47 1,0,3 0,1,3 0,0,47"), (40,)),
    "difference, arm missing": Scenario(EVENT + ARMS, _ARM_MISSING, (300,), truth=_ARM_MISSING_DIFFERENCE),
    "ratio, zero cells": Scenario(EVENT + ARMS + ", compare: ratio", table("1,1,5 1,0,45 0,1,1 0,0,49"), (100,)),
    "odds ratio": Scenario(EVENT + ARMS + ", compare: odds ratio", _TRIAL, (60,)),
    "by, 8 groups": Scenario(
        EVENT + ", by: [x]",
        table(" ".join(f"{x},1,{1 + x} {x},0,{9 - x}" for x in range(8))),
        (800,),
        x="0..7",
        truth=[_exactly((1 + x) / 10) for x in range(8)],
    ),
    **{
        f"lognormal, sigma {sigma}": Scenario(MEAN, numbers("lognormal", 0, sigma), (30, 100, 500), POSITIVE)
        for sigma in (1, 1.5, 2)
    },
    "1% timeouts": Scenario(MEAN, mixture(5, 660, 0.01), (100, 500), POSITIVE),
    "95% zeros": Scenario(MEAN, mixture(0, 660, 0.05), (30, 200), POSITIVE),
    "median": Scenario(MEDIAN, numbers("exponential", gaps=0.1), (50,), NUMBER),
    "median, difference": Scenario(MEDIAN + ARMS, numbers("exponential", shift=1), (100,), NUMBER),
    "median, difference, ties": Scenario(MEDIAN + ARMS, numbers("normal", shift=0.48, decimals=0), (200,), NUMBER),
    "bias 2, rare": Scenario(EVENT, table("0,1,3 0,0,37 0,,60"), (100,), bias=2),
    "bias 1, thin stratum": Scenario(EVENT, table("1,1,1 1,0,3 1,,46 0,1,25 0,0,23 0,,2"), (100, 1000), bias=1),
    "bias 2, difference": Scenario(EVENT + ARMS, _DROPOUT, (100, 2000), bias=2),
    "bias 2, both missing": Scenario(
        EVENT + ", given: {x: 1}", _ARM_MISSING, (1000,), bias=2, truth=lambda cases: rate_with_both_missing(cases, 2)
    ),
    "bias 2, unseen label": Scenario(MEAN, table("0,0,30 0,1,19 0,9,1 0,,50"), (100,), y="0..9", bias=2),
    "bias 2, median": Scenario(MEDIAN, numbers("normal", gaps=0.3, decimals=2), (150,), NUMBER, bias=2),
    "bias 2, 1,000 counties": Scenario(EVENT, counties(1000, 0.3), (40_000,), x="0..999", bias=2),
    **{f"bias {bias}, rare": Scenario(EVENT, table("0,1,2 0,0,68 0,,30"), (100, 500), bias=bias) for bias in (30, 100)},
    **{f"audited recall, {misses} misses": _audit(misses) for misses in (0.5, 2, 4, 10)},
    "weights": Scenario(EVENT, weighted(0.3, gaps=0.1), (100,)),
    "weights, rare and heavy": Scenario(EVENT, weighted(0.03, lean=1), (100, 500)),
    "weights, bias 2, difference": Scenario(EVENT + ARMS, weighted(0.3, gaps=0.3), (200,), bias=2),
    "20 clusters": Scenario(EVENT, clustered(0.3, 0.2, gaps=0.05), (400,)),
    "20 clusters, rare": Scenario(EVENT, clustered(0.02, 0.3), (400,)),
    "20 clusters, uncommon": Scenario(EVENT, clustered(0.1, 0.3), (400,)),
    "20 clusters, unequal": Scenario(EVENT, clustered(0.3, 0.2, spread=0.8), (400,)),
    "20 clusters, 10 strata, difference": Scenario(EVENT + ARMS, clustered(0.3, 0.3, strata=10), (400,)),
    "20 clusters, bias 2": Scenario(EVENT, clustered(0.3, 0.2, gaps=0.3), (400,), bias=2),
    "20 clusters, median": Scenario(MEDIAN, clustered(0, 0.3, numeric=True), (400,), NUMBER),
    "assume, rare": Scenario(EVENT, table("0,1,4 0,0,46 0,,50"), (60,), keys=_NO_HIGHER, truth=(0.04, 0.08)),
    "assume and bias 2": Scenario(
        EVENT, table("0,1,10 0,0,50 0,,40"), (200,), bias=2, keys=_NO_HIGHER, truth=(0.1 + 0.4 / 11, 1 / 6)
    ),
    "assume, 2 tied arms": _tied_arms(2),
    "assume, 6 tied arms": _tied_arms(6),
    "tail chance, growing mean and spread": _tail_chance(slope=1),
    "tail chance, growing spread": _tail_chance(slope=0),
    **{f"labels by a skewed score, {audit:.0%} audit": _by_score(audit) for audit in (0.01, 0.05)},
    "censored, survival": _censored("event: {y: {above: 1}}", np.exp(-1 / 1.5) - np.exp(-1)),
    "censored, restricted mean": _censored("mean: y, up_to: 2", 1.5 * (1 - np.exp(-2 / 1.5)) - (1 - np.exp(-2))),
    "censored, median": _censored(MEDIAN, np.log(2) / 2),
    "standardised, thin strata": Scenario(
        EVENT + ARMS + ", standardise: [z]", populations.thin_strata, (200, 600), others="z: 0..19", truth=_exactly(0.1)
    ),
    **_LIGHT_TAILED,
    **{f"{name}, light": with_light_tails(scenario) for name, scenario in _LIGHT_TAILED.items()},
}


class CountedScenario(NamedTuple):
    spec: str
    """Without `observed`."""
    shares: dict[str, int]
    """Of the messages."""
    size: int
    truth: Bounds


COUNTED_SCENARIOS = {
    "rules": CountedScenario(
        """
        outcomes: [a, b]
        messages: {says a: [a], says b: [b], silent: [a, b]}
        message_selector: {rules: [{when: a, choose: {silent: [0.2, 0.5]}}]}
        claims: {c: {event: a}}
        """,
        {"says a": 15, "says b": 55, "silent": 30},
        60,
        (0.15 / 0.8, 0.15 / 0.5),
    ),
    "ranged marginal": CountedScenario(
        """
        outcomes: [a, b, c]
        marginal: {a: [0.3, 0.4], b: 1/3, c: [0.2, 0.4]}
        messages: {opens c: [a, b], opens b: [a, c]}
        claims: {c: {event: a, given: {report: opens c}}}
        """,
        {"opens c": 45, "opens b": 55},
        300,
        _exactly((0.45 - 1 / 3) / 0.45),
    ),
}

"""The claims, populations and sample sizes on which coverage is simulated."""

from typing import NamedTuple

from benchmarks.populations import Population, clustered, counties, numbers, table, weighted

TARGET = 0.94

EVENT, MEAN, MEDIAN = "event: {y: 1}", "mean: y", "median: y"
ARMS = ", given: {x: 1}, versus: {x: 0}"
NUMBER, COUNTIES = "{range: [-50, 50]}", "0..999"
_GAP_AGAINST_SEEN = "given: {missing: y}, versus: {not: {missing: y}}"
_DELTA_0 = ", ".join(
    f"{{mean: y, given: {{x: {x}, missing: y}}, versus: {{x: {x}, not: {{missing: y}}}}, equals: 0}}" for x in (0, 1)
)


class Scenario(NamedTuple):
    claim: str
    population: Population
    sizes: tuple[int, ...]
    y: str = "0..1"
    x: str = "0..1"
    bias: int | None = None
    assume: str = ""
    target: float = TARGET


def _tied_arms(arms: int, size: int) -> Scenario:
    """Arms that are assumed alike, and are. The bound is the least of estimates that tie: the hardest case."""
    assume = ", ".join(f"{{{EVENT}, given: {{x: {arm}}}, versus: {{x: 0}}, equals: 0}}" for arm in range(1, arms))
    population = table(" ".join(f"{x},1,4 {x},0,4 {x},,2" for x in range(arms)))
    return Scenario(EVENT, population, (size,), x=f"0..{arms - 1}", assume=assume)


_TRIAL = table("1,1,30 1,0,18 1,,2 0,1,20 0,0,28 0,,2")
_DROPOUT = table("1,1,30 1,0,10 1,,10 0,1,15 0,0,25 0,,10")
_ARM_MISSING = table("1,1,30 1,0,18 ,1,4 0,1,20 0,0,28 ,0,3 ,,3 1,,4")
SCENARIOS = {
    "proportion, rare": Scenario(EVENT, table("0,1,2 0,0,96 0,,2"), (30, 300)),
    "proportion, given open": Scenario(EVENT + ", given: {x: 1}", _ARM_MISSING, (30,)),
    "F1": Scenario("f1: {predicted: {x: 1}, actual: {y: 1}}", _TRIAL, (50,)),
    "paired": Scenario(EVENT + ", minus: {event: {x: 1}}", table("1,1,60 0,0,34 0,1,5 1,0,1"), (50,)),
    "mean of labels, rare top": Scenario(MEAN, table("0,0,60 0,1,33 0,9,5 0,,2"), (10, 100), y="0..9"),
    "difference": Scenario(EVENT + ARMS, _TRIAL, (20, 200)),
    "difference, zero cells": Scenario(EVENT + ARMS, table("1,1,47 1,0,3 0,1,3 0,0,47"), (40,)),
    "difference, arm missing": Scenario(EVENT + ARMS, _ARM_MISSING, (300,)),
    "ratio, zero cells": Scenario(EVENT + ARMS + ", compare: ratio", table("1,1,5 1,0,45 0,1,1 0,0,49"), (100,)),
    "odds ratio": Scenario(EVENT + ARMS + ", compare: odds ratio", _TRIAL, (60,)),
    "by, 8 groups": Scenario(
        EVENT + ", by: [x]", table(" ".join(f"{x},1,{1 + x} {x},0,{9 - x}" for x in range(8))), (800,), x="0..7"
    ),
    "number, exponential": Scenario(MEAN, numbers("exponential"), (100,), NUMBER, target=0.93),
    "number, a few gaps": Scenario(MEAN, numbers("normal", gaps=0.05), (100,), NUMBER),
    "number, difference": Scenario(MEAN + ARMS, numbers("normal", shift=1), (20,), NUMBER),
    "number, ratio": Scenario(MEAN + ARMS + ", compare: ratio", numbers("exponential", shift=1), (200,), NUMBER),
    "median": Scenario(MEDIAN, numbers("exponential", gaps=0.1), (50,), NUMBER),
    "median, difference": Scenario(MEDIAN + ARMS, numbers("exponential", shift=1), (100,), NUMBER),
    "median, difference, ties": Scenario(MEDIAN + ARMS, numbers("normal", shift=0.48, decimals=0), (200,), NUMBER),
    "bias 2, rare": Scenario(EVENT, table("0,1,3 0,0,37 0,,60"), (100,), bias=2),
    "bias 1, thin stratum": Scenario(EVENT, table("1,1,1 1,0,3 1,,46 0,1,25 0,0,23 0,,2"), (100, 1000), bias=1),
    "bias 2, difference": Scenario(EVENT + ARMS, _DROPOUT, (100, 2000), bias=2),
    "bias 2, both missing": Scenario(EVENT + ", given: {x: 1}", _ARM_MISSING, (1000,), bias=2),
    "bias 2, unseen label": Scenario(MEAN, table("0,0,30 0,1,19 0,9,1 0,,50"), (100,), y="0..9", bias=2),
    "bias 3, number": Scenario(MEAN + ARMS, numbers("normal", 0.3, decimals=2), (150,), NUMBER, bias=3),
    "bias 1, number, 6 seen": Scenario(MEAN, numbers("normal", 0.88), (50,), "{range: [-inf, inf]}", bias=1),
    "number, mostly 0": Scenario(MEAN, table("0,0,90 0,1,7 0,40,3"), (30,), NUMBER),
    "bias 2, median": Scenario(MEDIAN, numbers("normal", 0.3, decimals=2), (150,), NUMBER, bias=2),
    "bias 2, 1,000 counties": Scenario(EVENT, counties(1000, 0.3), (40_000,), x=COUNTIES, bias=2),
    "bias 2, number, 100 counties": Scenario(MEAN, counties(100, 0.4, True), (1500,), NUMBER, "0..99", bias=2),
    "weights": Scenario(EVENT, weighted(0.3, gaps=0.1), (100,)),
    "weights, rare and heavy": Scenario(EVENT, weighted(0.03, lean=1), (100, 500)),
    "weights, number": Scenario(MEAN, weighted(0.3, numeric=True), (100,), NUMBER),
    "weights, number, heavy cases high": Scenario(MEAN, weighted(0.3, lean=1, numeric=True), (100, 400), NUMBER),
    "weights, bias 2, difference": Scenario(EVENT + ARMS, weighted(0.3, gaps=0.3), (200,), bias=2),
    "20 clusters": Scenario(EVENT, clustered(0.3, 0.2, gaps=0.05), (400,)),
    "20 clusters, rare": Scenario(EVENT, clustered(0.02, 0.3), (400,)),
    "20 clusters, uncommon": Scenario(EVENT, clustered(0.1, 0.3), (400,)),
    "20 clusters, unequal": Scenario(EVENT, clustered(0.3, 0.2, spread=0.8), (400,)),
    "20 clusters, unequal, number": Scenario(MEAN, clustered(0, 0.3, spread=0.8, numeric=True), (400,), NUMBER),
    "20 clusters, 10 strata, difference": Scenario(EVENT + ARMS, clustered(0.3, 0.3, strata=10), (400,)),
    "20 clusters, bias 2": Scenario(EVENT, clustered(0.3, 0.2, gaps=0.3), (400,), bias=2),
    "20 clusters, median": Scenario(MEDIAN, clustered(0, 0.3, numeric=True), (400,), NUMBER),
    "assume, rare": Scenario(
        EVENT, table("0,1,4 0,0,46 0,,50"), (60,), assume=f"{{{EVENT}, {_GAP_AGAINST_SEEN}, at_most: 0}}"
    ),
    "assume, delta 0": Scenario(MEAN + ARMS, numbers("normal", 0.25, decimals=1), (120,), NUMBER, assume=_DELTA_0),
    "assume and bias 2": Scenario(
        EVENT, table("0,1,10 0,0,50 0,,40"), (200,), bias=2, assume=f"{{{EVENT}, {_GAP_AGAINST_SEEN}, at_most: 0}}"
    ),
    "assume, 2 tied arms": _tied_arms(2, 3000),
    "assume, 6 tied arms": _tied_arms(6, 3000),
}


class CountedScenario(NamedTuple):
    spec: str
    """Without `observed`."""
    shares: dict[str, int]
    """Of the messages."""
    size: int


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
    ),
}

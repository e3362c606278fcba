"""How often `confidence` covers a population's whole range for a claim, by simulation on invented populations."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Figure
from benchmarks.populations import Population, Sample, clustered, counties, numbers, table, weighted
from safeprob_cli.claims.groups import groups_of
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.sampling.confidence import BoundLimits
from safeprob_cli.claims.sources import CellSource
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError, UndecidedError
from safeprob_cli.model.cases import Design, End, LabelColumn, NumberColumn
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Labelled
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Floats

SAMPLES = 2_000
_POPULATION_SIZE = 2_000_000
"""The bounds of a sample this large stand for the population's."""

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
    target: float = 0.94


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
    "bias 2, median": Scenario(MEDIAN, numbers("normal", 0.3, decimals=2), (150,), NUMBER, bias=2),
    "bias 2, 1,000 counties": Scenario(EVENT, counties(1000, 0.3), (40_000,), x=COUNTIES, bias=2),
    "bias 2, number, 100 counties": Scenario(MEAN, counties(100, 0.4, True), (1500,), NUMBER, "0..99", bias=2),
    "weights": Scenario(EVENT, weighted(0.3, gaps=0.1), (100,)),
    "weights, rare and heavy": Scenario(EVENT, weighted(0.03, lean=1), (100, 500)),
    "weights, number": Scenario(MEAN, weighted(0.3, lean=1, numeric=True), (100,), NUMBER),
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


class Coverage(NamedTuple):
    covered: float
    """Of the samples that got limits, the share in which none was wrong."""
    unanswered: float
    """The share with no limits, as the sample contradicts the spec or lacks what is given."""


def compiled(scenario: Scenario, scratch: Path) -> CompiledSpec:
    """The spec, on a file that `with_sample` then replaces."""
    (scratch / "sample.csv").write_text("x,y\n0,0\n")
    text = f"""
    outcomes: {{x: {scenario.x}, y: {scenario.y}}}
    observed: {{file: sample.csv, confidence: 0.95}}
    message_selector: {{bias: {scenario.bias or "inf"}}}
    assume: [{scenario.assume}]
    claims: {{c: {{{scenario.claim}}}}}
    """
    spec = SpecFile("-", text.encode(), scratch).compile()
    assert isinstance(spec, CompiledSpec)
    return spec


def with_sample(spec: CompiledSpec, sample: Sample) -> CompiledSpec:
    """As if the sample had been read from a file, which would take most of the time."""
    assert spec.cases is not None
    columns = {
        variable.name: _labels(values, len(variable.labels)) if isinstance(variable, Labelled) else _numbers(values)
        for variable, values in zip(spec.variables, (sample.x, sample.y), strict=True)
    }
    ones = np.ones(len(sample.y), dtype=np.int64)
    weight, design = ones if sample.weight is None else sample.weight, None
    if sample.weight is not None or sample.cluster is not None:
        stratum = 0 * ones if sample.stratum is None else sample.stratum
        first_rows = slice(None) if sample.cluster is None else np.unique(sample.cluster, return_index=True)[1]
        design = Design(
            np.square(weight, dtype=float), stratum, sample.cluster, np.bincount(stratum[first_rows]), True, False
        )
    thousandths = np.round(1000 * weight).astype(np.int64)
    cases = spec.cases._replace(columns=columns, weight=thousandths, scale=1000, size=ones, design=design)
    return spec._replace(cases=cases)


def _labels(values: Floats, count: int) -> LabelColumn:
    choices = (*(1 << label for label in range(count)), (1 << count) - 1)
    return LabelColumn(choices, np.nan_to_num(values, nan=count).astype(np.int64))


def _numbers(values: Floats) -> NumberColumn:
    keys, end = np.round(1000 * np.nan_to_num(values)).astype(np.int64), End.OPEN * np.isnan(values)
    return NumberColumn(keys, keys, 1000, end, end)


def questions_of(spec: CompiledSpec) -> list[Question]:
    source = CellSource(spec)
    groups = groups_of(source, spec.claims[0])
    return [Question(source, group.statement, len(groups)) for group in groups]


def population_bounds(spec: CompiledSpec) -> dict[tuple[str, int], Number]:
    """By group and sign."""
    bounds = {}
    for question in questions_of(spec):
        for sign in (-1, 1):
            found = question.at(spec.bias).reach(spec.bias, sign)
            assert found is not None
            bounds[question.statement.name, sign] = found.outer
    return bounds


def simulate(scenario: Scenario, scratch: Path, samples: int = SAMPLES) -> Iterator[Coverage]:
    """At each of the scenario's sizes."""
    spec, random = compiled(scenario, scratch), np.random.default_rng(0)
    truth = population_bounds(with_sample(spec, scenario.population(random, _POPULATION_SIZE)))
    for size in scenario.sizes:
        covers = []
        for _ in range(samples):
            with contextlib.suppress(InputError, UndecidedError):
                covers.append(_covers(with_sample(spec, scenario.population(random, size)), truth))
        yield Coverage(float(np.mean(covers)), 1 - len(covers) / samples)


def _covers(spec: CompiledSpec, truth: dict[tuple[str, int], Number]) -> bool:
    for question in questions_of(spec):
        limits = BoundLimits(question)
        for sign in (-1, 1):
            if sign * limits.limit(spec.bias, sign).value < sign * truth[question.statement.name, sign]:
                return False
    return True


def run(scratch: Path) -> Iterator[Figure]:
    for name, scenario in SCENARIOS.items():
        for size, (covered, unanswered) in zip(scenario.sizes, simulate(scenario, scratch), strict=True):
            detail = f"{SAMPLES:,} samples, {unanswered:.1%} without limits"
            yield Figure(f"coverage at 95%: {name}, n = {size:,}", covered, at_least=scenario.target, detail=detail)

"""How often `confidence` covers a population's whole range for a claim, by simulation on invented populations."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from benchmarks.coverage_scenarios import COUNTED_SCENARIOS, SCENARIOS, TARGET, CountedScenario, Scenario
from benchmarks.harness import Figure
from benchmarks.populations import Sample
from safeprob_cli.claims.intervals.confidence import QuestionLimits
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.routes import Routes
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
    return [question for _, question in Routes(spec).questions(spec.claims[0])]


def population_bounds(spec: CompiledSpec) -> dict[tuple[str, int], Number]:
    """By group and sign."""
    bounds = {}
    for question in questions_of(spec):
        for sign in (-1, 1):
            found = question.at(spec.bias).extreme(spec.bias, sign)
            assert found is not None
            bounds[question.statement.name, sign] = found.reach.outer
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


def simulate_counts(scenario: CountedScenario) -> Coverage:
    """Samples with the same counts are answered once."""

    def with_counts(counts: Iterable[int]) -> CompiledSpec:
        observed = {"counts": dict(zip(scenario.shares, counts, strict=True)), "confidence": 0.95}
        spec = SpecFile("-", yaml.safe_load(scenario.spec) | {"observed": observed}, Path()).compile()
        assert isinstance(spec, CompiledSpec)
        return spec

    truth, shares = population_bounds(with_counts(scenario.shares.values())), np.array([*scenario.shares.values()])
    draws = np.random.default_rng(0).multinomial(scenario.size, shares / shares.sum(), SAMPLES)
    covers: list[bool] = []
    for counts, times in Counter(map(tuple, draws.tolist())).items():
        with contextlib.suppress(InputError, UndecidedError):
            covers += times * [_covers(with_counts(counts), truth)]
    return Coverage(float(np.mean(covers)), 1 - len(covers) / SAMPLES)


def _covers(spec: CompiledSpec, truth: dict[tuple[str, int], Number]) -> bool:
    for question in questions_of(spec):
        limits = QuestionLimits(question)
        for sign in (-1, 1):
            if sign * limits.limit(spec.bias, sign).value < sign * truth[question.statement.name, sign]:
                return False
    return True


def _figure(name: str, size: int, coverage: Coverage, target: float) -> Figure:
    detail = f"{SAMPLES:,} samples, {coverage.unanswered:.1%} without limits"
    return Figure(f"coverage at 95%: {name}, n = {size:,}", coverage.covered, at_least=target, detail=detail)


def run(scratch: Path) -> Iterator[Figure]:
    for name, scenario in SCENARIOS.items():
        for size, coverage in zip(scenario.sizes, simulate(scenario, scratch), strict=True):
            yield _figure(name, size, coverage, scenario.target)
    for name, counted in COUNTED_SCENARIOS.items():
        yield _figure(name, counted.size, simulate_counts(counted), TARGET)

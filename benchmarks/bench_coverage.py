"""How often each limit of `confidence` misses a population's bound, by simulation on invented populations."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from numpy.typing import ArrayLike

from benchmarks import truths
from benchmarks.coverage_scenarios import COUNTED_SCENARIOS, SCENARIOS, CountedScenario, Scenario
from benchmarks.harness import Figure
from benchmarks.populations import Sample
from safeprob_cli.claims.intervals.confidence import QuestionLimits
from safeprob_cli.claims.routes import Routes
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError, UndecidedError
from safeprob_cli.model.cases import Design, End, LabelColumn, NumberColumn
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Labelled
from safeprob_cli.numerics.ratios import Floats

SAMPLES = 2_000
MOST_MISSES = 0.035
_POPULATION_SIZE = 4_000_000
"""A sample this large stands for its population."""


class Misses(NamedTuple):
    """Counts of samples."""

    lower: int
    upper: int
    answered: int
    """The others got no limits, as they contradict the spec or lack what is given."""


def samples_of(scenario: Scenario, size: int, seeds: Iterable[int], scratch: Path) -> Iterator[CompiledSpec]:
    """The scenario's spec on one independent sample for each seed."""
    outcomes = f"{{x: {scenario.x}, y: {scenario.y}, {scenario.others}}}"
    names = list(yaml.safe_load(outcomes))
    (scratch / "sample.csv").write_text(f"{','.join(names)}\n{','.join('0' * len(names))}\n")
    adjust = f"adjust: [{', '.join(name for name in names if name != 'y')}], " if scenario.bias else ""
    text = f"""
    outcomes: {outcomes}
    observed: {{file: sample.csv, confidence: 0.95, {adjust}{scenario.observed}}}
    message_selector: {{bias: {scenario.bias or "inf"}}}
    claims: {{c: {{{scenario.claim}}}}}
    {scenario.keys}
    """
    spec = _compiled(SpecFile("-", text.encode(), scratch))
    return (_with_sample(spec, scenario.population(np.random.default_rng([size, seed]), size)) for seed in seeds)


def _compiled(file: SpecFile) -> CompiledSpec:
    spec = file.compile()
    assert isinstance(spec, CompiledSpec)
    return spec


def _with_sample(spec: CompiledSpec, sample: Sample) -> CompiledSpec:
    """As if the sample had been read from a file, which would take most of the time."""
    assert spec.cases is not None
    columns = {
        variable.name: _labels(sample[variable.name], len(variable.labels))
        if isinstance(variable, Labelled)
        else _numbers(sample[variable.name], sample.get("censored", False) & (variable.name == "y"))
        for variable in spec.variables
    }
    ones = np.ones(len(sample["y"]), dtype=np.int64)
    weight, cluster, design = sample.get("weight", ones), sample.get("cluster"), None
    if "weight" in sample or cluster is not None:
        stratum = sample.get("stratum", 0 * ones)
        first_rows = slice(None) if cluster is None else np.unique(cluster, return_index=True)[1]
        units, squares = np.bincount(stratum[first_rows]), np.square(weight, dtype=float)
        design = Design(squares, stratum, cluster, units, weighted=True, whole_weights=False)
    thousandths = np.round(1000 * weight).astype(np.int64)
    cases = spec.cases._replace(columns=columns, weight=thousandths, scale=1000, size=ones, design=design)
    return spec._replace(cases=cases)


def _labels(values: Floats, count: int) -> LabelColumn:
    choices = (*(1 << label for label in range(count)), (1 << count) - 1)
    return LabelColumn(choices, np.nan_to_num(values, nan=count).astype(np.int64))


def _numbers(values: Floats, censored: ArrayLike) -> NumberColumn:
    keys, end = np.round(1000 * np.nan_to_num(values)).astype(np.int64), End.OPEN * np.isnan(values)
    low_end, high_end = (np.where(censored, own, end) for own in (End.EXCLUDED, End.OPEN))
    return NumberColumn(keys, np.where(censored, 0, keys), 1000, low_end, high_end)


def truth_of(scenario: Scenario) -> ArrayLike:
    """The population's bounds. Where it keeps its hidden values, they are the one true value."""
    if scenario.truth is not None and not callable(scenario.truth):
        return scenario.truth
    cases = scenario.population(np.random.default_rng(0), _POPULATION_SIZE)
    if scenario.truth is not None:
        return scenario.truth(cases)
    claim, y = yaml.safe_load(f"{{{scenario.claim}}}"), yaml.safe_load(scenario.y)
    least, most = y["range"] if isinstance(y, dict) else map(int, y.split(".."))
    return truths.bounds(claim, cases | {"y": cases.get("hidden", cases["y"])}, (least, most), scenario.bias)


def count_misses(samples: Iterable[CompiledSpec], truth: ArrayLike) -> Misses:
    """The limits of a claim's groups must hold together."""
    lower = upper = answered = 0
    for spec in samples:
        try:
            limits = [QuestionLimits(question).interval() for _, question in Routes(spec).questions(spec.claims[0])]
        except (InputError, UndecidedError):
            continue
        excess = np.array(limits, dtype=float) - truth
        lower += bool((excess[:, 0] > 1e-9).any())
        upper += bool((excess[:, 1] < -1e-9).any())
        answered += 1
    return Misses(lower, upper, answered)


def counted_samples(scenario: CountedScenario, seeds: Iterable[int]) -> Iterator[CompiledSpec]:
    keys, shares = yaml.safe_load(scenario.spec), np.array([*scenario.shares.values()])
    for seed in seeds:
        counts = np.random.default_rng(seed).multinomial(scenario.size, shares / shares.sum()).tolist()
        observed = {"counts": dict(zip(scenario.shares, counts, strict=True)), "confidence": 0.95}
        yield _compiled(SpecFile("-", keys | {"observed": observed}, Path()))


def _figure(name: str, size: int, misses: Misses) -> Figure:
    detail = f"lower {misses.lower}, upper {misses.upper}, of {misses.answered:,} samples with limits"
    share = max(misses.lower, misses.upper) / misses.answered
    return Figure(f"misses of the worse limit: {name}, n = {size:,}", share, at_most=MOST_MISSES, detail=detail)


def run(scratch: Path) -> Iterator[Figure]:
    for name, scenario in SCENARIOS.items():
        truth = truth_of(scenario)
        for size in scenario.sizes:
            yield _figure(name, size, count_misses(samples_of(scenario, size, range(SAMPLES), scratch), truth))
    for name, counted in COUNTED_SCENARIOS.items():
        yield _figure(name, counted.size, count_misses(counted_samples(counted, range(SAMPLES)), counted.truth))

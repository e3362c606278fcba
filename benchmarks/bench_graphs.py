"""Named assumptions on invented data: speed against HiGHS, coverage of the limits, and size of the test of fit."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from benchmarks.bench_coverage import samples_of, truth_of
from benchmarks.coverage_scenarios import ARMS, EVENT, MEAN, NUMBER, Scenario, with_light_tails
from benchmarks.harness import SAFEPROB, Figure, process, seconds
from benchmarks.populations import Population, numbers, surveyed, table
from safeprob_cli.claims.answer import answer_claims
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.numerics.ratios import Floats

SAMPLES = 1_000
GAP = ""
Chances = Mapping[tuple[int | str, ...], float]


def write(folder: Path, columns: str, counts: Chances, keys: dict[str, Any]) -> Path:
    lines = [",".join([*columns, "n"]), *(",".join(map(str, (*row, count))) for row, count in counts.items())]
    (folder / "data.csv").write_text("\n".join(lines) + "\n")
    observed = {"file": "data.csv", "count": "n", **keys.get("observed", {})}
    (folder / "spec.yaml").write_text(json.dumps({**keys, "observed": observed}))
    return folder / "spec.yaml"


def speed(folder: Path) -> Figure:
    """The last of six variables with four labels censors itself."""
    seen = np.random.default_rng(0).integers(1, 200, size=(4**5, 4))
    missing = seen @ np.arange(1, 5)
    counts: dict[tuple[int | str, ...], float] = {}
    for index, others in enumerate(itertools.product(range(4), repeat=5)):
        counts |= {(*others, label): 5 * seen[index, label] for label in range(4)}
        counts[*others, GAP] = missing[index]
    keys = {
        "outcomes": dict.fromkeys("abcdey", "0..3"),
        "missingness": {"y": ["y"]},
        "claims": {"top": {"event": {"y": 3}}},
    }
    ours = process([SAFEPROB, "check", str(write(folder, "abcdey", counts, keys))], repeat=3).seconds

    # The unknowns are the 8,192 masses, seen and then missing, and the odds of a gap at each label.
    whole, cells = 5 * seen.sum() + missing.sum(), seen.size
    by_label = sparse.diags_array(5.0 * seen.ravel()) @ sparse.kron(np.ones((len(seen), 1)), np.eye(4))
    by_report = sparse.kron(sparse.eye_array(len(seen)), np.ones((1, 4)))
    each = sparse.eye_array(cells)
    rows = sparse.block_array([[each, None, None], [None, by_report, None], [None, each, -by_label]])
    totals = np.concatenate([5 * seen.ravel(), missing, np.zeros(cells)])
    gains = np.concatenate([np.tile([0, 0, 0, 1 / whole], 2 * len(seen)), np.zeros(4)])

    def both_ends() -> None:
        for sign in (-1, 1):
            assert optimize.linprog(sign * gains, A_eq=rows, b_eq=totals, method="highs").success

    tiny = {"outcomes": {"y": "0..1"}, "claims": {"top": {"event": {"y": 1}}}}
    start_up = process([SAFEPROB, "check", str(write(folder, "y", {(1,): 1}, tiny))], repeat=3).seconds
    highs = seconds(both_ends, repeat=3)
    detail = f"{ours:.2f} s; HiGHS {highs:.2f} s, start-up {start_up:.2f} s"
    return Figure("self-censoring in 8,192 cells / (HiGHS + start-up)", ours / (highs + start_up), 5, detail=detail)


def censored(ones: list[float], seen: list[tuple[float, float]]) -> Population:
    """Equally common labels of x, each with its P(y=1) and its chances of seeing y=0 and y=1."""
    rows = []
    for x, (one, (zero_seen, one_seen)) in enumerate(zip(ones, seen, strict=True)):
        zeros, ones_shown = (1 - one) * zero_seen, one * one_seen
        rows.append(f"{x},0,{zeros} {x},1,{ones_shown} {x},,{max(1 - zeros - ones_shown, 0)}")
    return table(" ".join(rows))


def _shadow(ones: list[float], size: int) -> Scenario:
    population = censored(ones, [(0.8, 0.5)] * len(ones))
    return Scenario(EVENT, population, (size,), x=f"0..{len(ones) - 1}", keys="missingness: {y: [y]}", truth=(0.4, 0.4))


def _under(scenario: Scenario, *, weights: bool = True, clusters: bool = True) -> Scenario:
    population = surveyed(scenario.population, weights=weights, clusters=clusters)
    return scenario._replace(population=population, sizes=(600,))


_BY_X, _BY_NOTHING = "missingness: {y: [x]}", "missingness: {y: []}"
_SHADOW = _shadow([0.2, 0.6, 0.4], 500)
_AT_RANDOM = Scenario(EVENT, censored([0.2, 0.6], [(0.9, 0.9), (0.5, 0.5)]), (600,), keys=_BY_X, truth=(0.4, 0.4))
_COMPLETELY = Scenario(
    EVENT, censored([0.2, 0.6, 0.4], [(0.7, 0.7)] * 3), (600,), x="0..2", keys=_BY_NOTHING, truth=(0.4, 0.4)
)
_NUMBER = with_light_tails(Scenario(MEAN + ARMS, numbers("normal", gaps=0.2), (60,), NUMBER, truth=(0, 0)))
_NOISY = Scenario(
    EVENT,
    table("0,1,2 0,0,8"),
    (300,),
    observed="columns: {y: {errors: {1: {0: [0.2, 0.35]}, 0: {1: 0.02}}}}",
    truth=(0.18 / 0.78, 0.18 / 0.63),
)
_APART = "assume: [{independent: [x, y]}]"
SCENARIOS = {
    "shadow": _SHADOW,
    "weak shadow": _shadow([0.37, 0.43], 300),
    "sparse shadow": _shadow([0.15, 0.65] * 15, 300),
    "five tied strata": Scenario(
        EVENT, censored([0.4] * 5, [(0.7, 0.7)] * 5), (1000,), x="0..4", keys=_APART, truth=(0.28, 0.58)
    ),
    "rare event": Scenario(
        EVENT, censored([0.015] * 2, [(0.8, 0.8), (0.5, 0.5)]), (200,), keys=_BY_X, truth=(0.015, 0.015)
    ),
    "noisy test": _NOISY,
    "a number, completely at random": _NUMBER._replace(keys=_BY_NOTHING),
    "a number, independent": _NUMBER._replace(keys=f"{_BY_X}\n    {_APART}"),
    "at random, weights and clusters": _under(_AT_RANDOM),
    "completely at random, weights": _under(_COMPLETELY, clusters=False),
    "completely at random, weights and clusters": _under(_COMPLETELY),
    "shadow, weights": _under(_SHADOW, clusters=False),
    "shadow, clusters": _under(_SHADOW, weights=False),
    "noisy test, weights and clusters": _under(_NOISY),
}


class Tally(NamedTuple):
    """Counts of samples."""

    covered: int
    tested: int
    refuted: int


def tally(samples: Iterable[CompiledSpec], truth: Floats) -> Tally:
    covered = tested = refuted = 0
    for spec in samples:
        (claim,), fit = answer_claims(spec, None, Detail(brief=True))
        assert claim.confidence is not None and fit is not None
        covered += claim.confidence.lower <= truth[0] and truth[1] <= claim.confidence.upper
        tested += fit.reason is None
        refuted += fit.refuted
    return Tally(covered, tested, refuted)


def run(folder: Path) -> Iterator[Figure]:
    yield speed(folder)
    for name, scenario in SCENARIOS.items():
        (size,) = scenario.sizes
        found = tally(samples_of(scenario, size, range(SAMPLES), folder), np.array(truth_of(scenario)))
        yield Figure(f"coverage: {name}", found.covered / SAMPLES, at_least=0.94, detail=f"{size} cases")
        detail = f"the test ran on {found.tested:,} of {SAMPLES:,} samples"
        yield Figure(f"true assumptions refuted: {name}", found.refuted / SAMPLES, at_most=0.08, detail=detail)

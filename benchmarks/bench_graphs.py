"""Named assumptions on invented data: speed against HiGHS, coverage of the limits, and size of the test of fit."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, stats

from benchmarks.harness import SAFEPROB, Figure, process, seconds
from safeprob_cli.claims.answer import answer_claims
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.numerics.ratios import Floats, Indices

SAMPLES = 200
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


class Scenario(NamedTuple):
    name: str
    cases: int
    chances: Chances
    """Of each row (z, y), in proportion."""
    keys: dict[str, Any]
    bounds: tuple[float, float]
    """Of P(y=1) in the population. The limits must cover both."""


def censored(ones: list[float], seen: list[tuple[float, float]]) -> Chances:
    """Equally common labels of z, each with its P(y=1) and its chances of seeing y=0 and y=1."""
    chances: dict[tuple[int | str, ...], float] = {}
    for z, (one, (zero_seen, one_seen)) in enumerate(zip(ones, seen, strict=True)):
        chances[z, 0], chances[z, 1] = (1 - one) * zero_seen, one * one_seen
        chances[z, GAP] = 1 - chances[z, 0] - chances[z, 1]
    return chances


_SELF = {"missingness": {"y": ["y"]}}
_APART = {"assume": [{"independent": ["z", "y"]}]}
_NOISY = {"observed": {"columns": {"y": {"errors": {1: {0: [0.2, 0.35]}, 0: {1: 0.02}}}}}}
SCENARIOS = [
    Scenario("shadow", 500, censored([0.2, 0.6, 0.4], [(0.8, 0.5)] * 3), _SELF, (0.4, 0.4)),
    Scenario("weak shadow", 300, censored([0.37, 0.43], [(0.8, 0.5)] * 2), _SELF, (0.4, 0.4)),
    Scenario("sparse shadow", 300, censored([0.15, 0.65] * 15, [(0.8, 0.5)] * 30), _SELF, (0.4, 0.4)),
    Scenario("five tied strata", 1000, censored([0.4] * 5, [(0.7, 0.7)] * 5), _APART, (0.28, 0.58)),
    Scenario(
        "rare event",
        200,
        censored([0.015] * 2, [(0.8, 0.8), (0.5, 0.5)]),
        {"missingness": {"y": ["z"]}},
        (0.015, 0.015),
    ),
    Scenario("noisy test", 300, censored([0.2], [(1, 1)]), _NOISY, (3 / 13, 2 / 7)),
]


def draw(cases: int, shares: Floats, samples: int) -> Indices:
    """Multinomial samples, a row at a time from a Latin hypercube, which leaves less error than independent ones."""
    uniform = stats.qmc.LatinHypercube(len(shares), rng=np.random.default_rng(0)).random(samples)
    counts = np.zeros((samples, len(shares)), dtype=np.int64)
    for row, share in enumerate(shares):
        counts[:, row] = stats.binom.ppf(uniform[:, row], cases - counts.sum(axis=1), share / shares[row:].sum())
    return counts


def simulate(folder: Path, scenario: Scenario, samples: int) -> Iterator[Figure]:
    """The test of fit may exceed its level by twice the error of the simulation."""
    chances = {row: chance for row, chance in scenario.chances.items() if chance > 1e-9}
    keys = {
        **scenario.keys,
        "outcomes": {"z": sorted({z for z, _ in chances}), "y": [0, 1]},
        "observed": {"confidence": 0.95, **scenario.keys.get("observed", {})},
        "claims": {"one": {"event": {"y": 1}}},
    }
    # The file is read once. Its counts are the rows' numbers, which tells where each sample's counts go.
    path = write(folder, "zy", {row: number for number, row in enumerate(chances, start=1)}, keys)
    spec = SpecFile(str(path), path.read_bytes(), folder).compile()
    assert isinstance(spec, CompiledSpec) and spec.cases is not None
    shares = np.array(list(chances.values()))[spec.cases.size - 1]
    covered = rejected = 0
    width = 0.0
    for counts in draw(scenario.cases, shares, samples):
        sample = spec._replace(cases=spec.cases._replace(weight=counts, size=counts))
        (claim,), fit = answer_claims(sample, None, Detail(), lambda _: None)
        assert claim.confidence is not None and fit is not None
        covered += claim.confidence.lower <= scenario.bounds[0] and scenario.bounds[1] <= claim.confidence.upper
        rejected += fit.refuted
        width += (claim.confidence.upper - claim.confidence.lower) / samples
    error = math.sqrt(0.05 * 0.95 / samples)
    detail = f"{samples} samples of {scenario.cases}; mean width {width:.3f}"
    yield Figure(f"coverage: {scenario.name}", covered / samples, at_least=0.94, detail=detail)
    yield Figure(f"true assumptions refuted: {scenario.name}", rejected / samples, round(0.05 + 2 * error, 3))


def run(folder: Path) -> Iterator[Figure]:
    yield speed(folder)
    for scenario in SCENARIOS:
        yield from simulate(folder, scenario, SAMPLES)

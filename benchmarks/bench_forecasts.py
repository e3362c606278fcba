"""Forecasts and scores: how often their verdicts and limits err, and their speed. All data are invented.

`python -m benchmarks.bench_forecasts RUNS [PART ...]` runs some parts, with another number of samples.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.harness import Figure, process
from safeprob_cli import check

RUNS = 400
OUTCOMES: dict[str, Any] = {"y": ["1", "0"], "p": {"range": [0, 1]}}
SCORES = {kind: {kind: {"score": "p", "actual": {"y": "1"}}} for kind in ("auc", "brier", "log_loss")}
FORECAST = {"tasks": {"y": {"predict": {"y": "1"}}}, "updates": {"model": {"forecast": "p"}}, "tolerance": 0.05}

# Files are written by a child, because a child's peak memory starts from that of its parent.
WRITE = """
import sys, numpy, pandas
random = numpy.random.default_rng(0)
p = random.beta(2, 5, 10**6).round(int(sys.argv[2]))
y = pandas.Series(random.random(len(p)) < p).astype("Int8").mask(random.random(len(p)) < 0.1)
pandas.DataFrame({"y": y, "p": p}).to_csv(sys.argv[1], index=False)
"""
SCRIPT = """
import sys, pandas
from sklearn import metrics
data = pandas.read_csv(sys.argv[1]).dropna()
print([score(data.y, data.p) for score in (metrics.roc_auc_score, metrics.brier_score_loss, metrics.log_loss)])
"""


def _answer(scratch: Path, spec: dict[str, Any], y: np.ndarray, p: np.ndarray, **observed: str) -> dict[str, Any]:
    file = scratch / "log.csv"
    file.write_text("y,p\n" + "".join(map("{:d},{:.4f}\n".format, y.tolist(), p.tolist())))
    whole = {"outcomes": OUTCOMES, "observed": {"file": str(file), "confidence": 0.95, **observed}} | spec
    return check(whole, brief=True).to_dict()


def verdicts(scratch: Path, runs: int) -> Iterator[Figure]:
    random = np.random.default_rng(1)

    def shares(shape: tuple[float, float], error: Callable[[np.ndarray], np.ndarray]) -> dict[str, float]:
        found = Counter[str]()
        for _ in range(runs):
            p = random.beta(*shape, 20_000).round(3)
            found[_answer(scratch, FORECAST, random.random(len(p)) < p + error(p), p)["verdicts"]["model"]] += 1
        return {verdict: found[verdict] / runs for verdict in ("safe", "unsafe")}

    for name, shape in (("uniform", (1, 1)), ("skewed", (0.5, 6))):
        calibrated = shares(shape, np.zeros_like)
        yield Figure(f"20,000 calibrated {name} forecasts: safe", calibrated["safe"], at_least=0.8)
        yield Figure("the same: unsafe", calibrated["unsafe"], at_most=0.05)
        off = shares(shape, lambda p: 0.051 * (p < 0.1))
        yield Figure("the same, with the first tenth off by 0.051: safe", off["safe"], at_most=0.035)
    off = shares((1, 1), lambda p: 0.051 * ((p >= 0.4) & (p < 0.5)))
    yield Figure(
        "uniform forecasts with a middle tenth, which is merged, off by 0.051: safe", off["safe"], at_most=0.035
    )


def limits(scratch: Path, runs: int) -> Iterator[Figure]:
    """The AUC is binormal. The other scores are of calibrated forecasts, uniform from 0.02 to 0.3."""
    random = np.random.default_rng(2)

    def misses(name: str, found: list[dict[str, Any]], truth: float) -> Figure:
        low = np.mean([float(own["deciding"]["lower"]) > truth for own in found])
        high = np.mean([float(own["deciding"]["upper"]) < truth for own in found])
        return Figure(
            f"{name}: misses of the worse limit", float(max(low, high)), 0.035, detail=f"{low:.3f}, {high:.3f}"
        )

    for auc, positives, negatives in ((0.8, 200, 200), (0.7, 30, 30), (0.95, 50, 50), (0.98, 10, 500), (0.9, 500, 500)):
        y, spec = np.arange(positives + negatives) < positives, {"claims": {"auc": SCORES["auc"]}}
        samples = (0.4 + (random.normal(size=len(y)) + y * 2**0.5 * ndtri(auc)) / 20 for _ in range(runs))
        found = [_answer(scratch, spec, y, p)["claims"][0] for p in samples]
        yield misses(f"AUC {auc}, {positives} positives and {negatives} negatives", found, auc)

    grid = np.linspace(0.02, 0.3, 281)
    light = {"outcomes": OUTCOMES | {"p": {"range": [0, 1], "tails": "light"}}, "claims": SCORES}
    answers = [_answer(scratch, light, random.random(200) < p, p)["claims"] for p in random.choice(grid, (runs, 200))]
    yield misses("Brier score of 200 cases", [own[1] for own in answers], (grid * (1 - grid)).mean())
    entropy = -(grid * np.log(grid) + (1 - grid) * np.log1p(-grid)).mean()
    yield misses("log loss of 200 cases, with light tails", [own[2] for own in answers], entropy)


def looks(scratch: Path, runs: int) -> Iterator[Figure]:
    """Only the looks with a z-score above 1.5 are run, as no other could pass."""
    random, sizes = np.random.default_rng(3), np.arange(1, 101) * 100
    spec = {"outcomes": {"y": ["1", "0"]}, "claims": {"rate": {"event": {"y": "1"}, "above": 0.5}}}

    def passes(hits: int, size: int, looks: str) -> bool:
        observed = {"counts": {"1": hits, "0": size - hits}, "confidence": 0.95, "looks": looks}
        return check(spec | {"messages": {"1": {"y": "1"}, "0": {"y": "0"}}, "observed": observed}, brief=True).passed

    paths = random.binomial(100, 0.5, (runs, len(sizes))).cumsum(axis=1)
    for word, most in (("any", 0.03), ("one", None)):
        ever = 0
        for hits in paths:
            near = ndtr((2 * hits - sizes) / np.sqrt(sizes)) > ndtr(1.5)
            ever += any(passes(*look, word) for look in zip(hits[near].tolist(), sizes[near].tolist(), strict=True))
        yield Figure(f"a claim on its threshold ever passes in 100 looks, with looks: {word}", ever / runs, most)


def speed(scratch: Path, _: int) -> Iterator[Figure]:
    file, spec_file = scratch / "large.csv", scratch / "large.yaml"
    command = [sys.executable, "-m", "safeprob_cli", "check", str(spec_file)]
    for digits in (9, 17):
        subprocess.run([sys.executable, "-c", WRITE, str(file), str(digits)], check=True)
        theirs = process([sys.executable, "-c", SCRIPT, str(file)], repeat=2)
        for name, keys, most in (("three scores", {"claims": SCORES}, 1), ("a forecast", FORECAST, None)):
            observed = {"file": file.name, "confidence": 0.95}
            spec_file.write_text(json.dumps({"outcomes": OUTCOMES, "observed": observed} | keys))
            ours = process(command, codes=(0, 1))
            title = f"{name} on 10^6 rows with {digits} decimals: time over scikit-learn"
            detail = f"{ours.seconds:.2f} s against {theirs.seconds:.2f} s"
            yield Figure(title, ours.seconds / theirs.seconds, at_most=most, detail=detail)
            yield Figure("the same: MB", ours.peak_bytes / 10**6, at_most=1000)


PARTS = {part.__name__: part for part in (speed, verdicts, limits, looks)}


def run(scratch: Path) -> Iterator[Figure]:
    for part in PARTS.values():
        yield from part(scratch, RUNS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part_name in sys.argv[2:] or PARTS:
            for figure in PARTS[part_name](Path(folder), int(sys.argv[1])):
                print(figure.name, f"{figure.value:.4g}", figure.detail, flush=True)

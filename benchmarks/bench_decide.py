"""`robust` under `bias` and under a task selector, and `decide`, as whole processes."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import SAFEPROB, Figure, process
from benchmarks.instances import overlapping_spec

BIASES = {"ranges": 2, "scattered": 10}
"""For each layout of messages, a `bias` that some selector meets."""


def run(scratch: Path) -> Iterator[Figure]:
    yield from _robust_under_bias(scratch)
    yield from _robust_when_asked(scratch)
    yield from _decide(scratch)


def _seconds(scratch: Path, command: str, spec: dict[str, Any], *options: str) -> float:
    path = scratch / "spec.yaml"
    path.write_text(json.dumps(spec), encoding="utf-8")
    return process([SAFEPROB, command, str(path), "--brief", *options]).seconds


def _overlapping(outcomes: int, layout: str) -> dict[str, Any]:
    spec: dict[str, Any] = json.loads(overlapping_spec(outcomes, layout, 0))
    return spec


def _growth(name: str, small: float, large: float, at_most: float | None = None) -> Figure:
    return Figure(name, large / small, at_most=at_most, detail=f"{large:.2f} s against {small:.2f} s")


def _robust_under_bias(scratch: Path) -> Iterator[Figure]:
    for layout, bias in BIASES.items():
        small, large = (
            _seconds(scratch, "robust", _overlapping(outcomes, layout) | {"message_selector": {"bias": bias}})
            for outcomes in (100, 1000)
        )
        yield _growth(f"robust with bias, {layout}: 1,000 outcomes / 100", small, large, at_most=12)


def _robust_when_asked(scratch: Path) -> Iterator[Figure]:
    asking = {
        "tasks": {"asked": "outcome", "other": "outcome"},
        "task_selector": {"rules": [{"choose": {"asked": [0.3, 0.6]}}]},
    }
    small, large = (
        _seconds(scratch, "robust", _overlapping(outcomes, "ranges") | asking, "--task", "asked")
        for outcomes in (100, 1000)
    )
    yield _growth("robust when asked selectively: 1,000 outcomes / 100", small, large, at_most=12)


def _with_actions(outcomes: int) -> dict[str, Any]:
    """Five actions whose invented losses depend on the outcome."""
    spec, rng = _overlapping(outcomes, "ranges"), random.Random(0)
    losses = {f"action {k}": {outcome: rng.randint(0, 9) for outcome in spec["outcomes"]} for k in range(5)}
    return spec | {"decisions": {"d": {"loss": losses}}}


def _decide(scratch: Path) -> Iterator[Figure]:
    small, large = (_seconds(scratch, "decide", _with_actions(outcomes)) for outcomes in (100, 1000))
    yield _growth("decide, five actions: 1,000 outcomes / 100", small, large, at_most=12)

    spec = _with_actions(10**4)
    plain = _seconds(scratch, "check", spec)
    spec["decisions"]["d"]["expect"] = {"marginal": "safe", "naive": "unsafe"}
    gated = _seconds(scratch, "check", spec)
    yield _growth("check, 10^4 outcomes: with two decision gates / without", plain, gated)

"""`safeprob check` on updates: with linear programs for each bound, and with the search for the finest safe one."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import SAFEPROB, Figure, process
from benchmarks.instances import overlapping_spec

_WITHOUT_SEARCH = """
import safeprob_cli.commands.check.updates.analysis as analysis
from safeprob_cli.cli.main import main
analysis.safe_answers = lambda *arguments: []
main()
"""


def _written(scratch: Path, name: str, spec: dict[str, Any]) -> str:
    path = scratch / f"{name}.yaml"
    path.write_text(json.dumps(spec))
    return str(path)


def _seconds_with_bias(scratch: Path, outcomes: int) -> float:
    """The gates make an undecided verdict an error."""
    spec = json.loads(overlapping_spec(outcomes, "scattered", 0))
    spec |= {"message_selector": {"bias": 50}, "expect": {"naive": "unsafe", "marginal": "safe"}}
    return process([SAFEPROB, "check", _written(scratch, f"bias-{outcomes}", spec)]).seconds


def pager(outcomes: int, alerts: int, dropped: object) -> dict[str, Any]:
    """Each outcome has one alert or two neighbouring ones, and a pager drops some. Risk rises with the alert."""
    rng = random.Random(0)
    messages: dict[str, object] = {}
    true_of: list[list[str]] = [[] for _ in range(alerts)]
    faulty = []
    for outcome in range(outcomes):
        alert = outcome % alerts
        true_of[alert].append(f"x{outcome}")
        if alert % 10 and rng.random() < 0.1:
            true_of[alert - 1].append(f"x{outcome}")
        if rng.random() < alert / alerts:
            faulty.append(f"x{outcome}")
    messages |= {f"alert {alert}": names for alert, names in enumerate(true_of)} | {"quiet": {}}
    weights = {f"x{outcome}": rng.randint(1, 100) for outcome in range(outcomes)}
    return {
        "outcomes": list(weights),
        "marginal": {"weights": weights},
        "messages": messages,
        "message_selector": {"rules": [{"choose": {"quiet": dropped}}]},
        "tasks": {"faulty": faulty},
        "expect": {"naive": "unsafe"},
    }


def _search(scratch: Path, name: str, spec: dict[str, Any], extra: dict[str, Any], at_most: float) -> Figure:
    """`check` with the offer and these extra keys, against `check` of the plain spec with the offer switched off."""
    ours = process([SAFEPROB, "check", _written(scratch, "searched", spec | extra)], 3).seconds
    baseline = process([sys.executable, "-c", _WITHOUT_SEARCH, "check", _written(scratch, "plain", spec)], 3).seconds
    return Figure(f"{name} / no search", ours / baseline, at_most, detail=f"{ours:.2f} s against {baseline:.2f} s")


def run(scratch: Path) -> Iterator[Figure]:
    finest = {"updates": {"finest": {"coarsen": "finest"}}}
    yield _search(scratch, "finest with rules, 10^5 outcomes", pager(10**5, 1000, 0.05), finest, 1.5)
    scattered = json.loads(overlapping_spec(10**5, "scattered", 0)) | {"expect": {"naive": "unsafe"}}
    yield _search(scratch, "the offer, 10^5 outcomes in 50,000 reports", scattered, {}, 1.5)
    tolerant = pager(10**4, 1000, [0.049, 0.051]) | {"tolerance": 0.02}
    yield _search(scratch, "finest under a tolerance, 1,000 reports", tolerant, finest, 10)
    small, large = _seconds_with_bias(scratch, 300), _seconds_with_bias(scratch, 1000)
    yield Figure("check with bias: 1,000 outcomes / 300", large / small, detail=f"{large:.1f} s against {small:.1f} s")

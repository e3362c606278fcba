"""`safeprob check` with a known marginal and `bias`, where each bound needs linear programs."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SAFEPROB, Figure, process
from benchmarks.instances import overlapping_spec


def _seconds(scratch: Path, outcomes: int) -> float:
    """The gates make an undecided verdict an error."""
    spec = json.loads(overlapping_spec(outcomes, "scattered", 0))
    spec |= {"message_selector": {"bias": 50}, "expect": {"naive": "unsafe", "marginal": "safe"}}
    path = scratch / f"bias-{outcomes}.yaml"
    path.write_text(json.dumps(spec))
    return process([SAFEPROB, "check", str(path)]).seconds


def run(scratch: Path) -> Iterator[Figure]:
    small, large = _seconds(scratch, 300), _seconds(scratch, 1000)
    yield Figure("check with bias: 1,000 outcomes / 300", large / small, detail=f"{large:.1f} s against {small:.1f} s")

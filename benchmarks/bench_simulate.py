"""`simulate` and `explain` as whole processes, against `check` on the same spec. The large specs are invented."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SAFEPROB, Figure, process

MONTY = Path(__file__).parent.parent / "specs" / "monty-hall.yaml"
OUTCOMES = 10**5


def _large_specs(scratch: Path) -> Iterator[tuple[str, Path]]:
    generator = random.Random(0)
    windows = {f"m{start}": f"{start}..{min(start + 19, OUTCOMES)}" for start in range(1, OUTCOMES, 10)}
    weights = {str(outcome): generator.randint(1, 1000) for outcome in range(1, OUTCOMES + 1)}
    specs = {
        "ranges": {"outcomes": f"1..{OUTCOMES}", "marginal": {"weights": weights}, "messages": windows},
        "five variables": {
            "outcomes": dict.fromkeys("vwxyz", "1..10"),
            "marginal": "uniform",
            "messages": {"all": {"reveal": list("vwxy")}, "some": {"reveal": list("vw")}},
            "tasks": {"x": "x", "z": "z"},
            "task_selector": {"depends_on": ["report"]},
        },
    }
    for name, spec in specs.items():
        file = scratch / f"{name}.yaml"
        file.write_text(json.dumps(spec))
        yield f"10^5 outcomes, {name}", file


def _against_check(name: str, spec: Path, commands: list[list[str]], at_most: float, repeat: int) -> Iterator[Figure]:
    baseline = process([SAFEPROB, "check", str(spec)], repeat, codes=(0, 1)).seconds
    for command in commands:
        seconds = process([SAFEPROB, *command, str(spec)], repeat).seconds
        detail = f"{seconds:.2f} s against {baseline:.2f} s"
        yield Figure(f"{name}: {' '.join(command)} over check", seconds / baseline, at_most=at_most, detail=detail)


def run(scratch: Path) -> Iterator[Figure]:
    commands = [["simulate", "--rounds", "1e7"], ["explain"]]
    yield from _against_check("Monty Hall", MONTY, [*commands, ["simulate", "--rounds", "1e9"]], 2, 5)
    for name, spec in _large_specs(scratch):
        yield from _against_check(name, spec, commands, 3, 2)

"""Verdicts on complete cases for a graph of 30 variables, with no data."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SAFEPROB, Figure, process

VARIABLES = 30


def graph_spec(claims: int) -> dict[str, object]:
    """Each gap depends on two values, and every third on an earlier gap too. Every other claim is safe."""
    draw = random.Random(0)
    names = [f"v{index}" for index in range(VARIABLES)]
    missingness = {name: draw.sample(names[:6], 2) for name in names}
    for index in range(9, VARIABLES, 3):
        missingness[names[index]].append(f"missing {names[index - 3]}")
    stated = {}
    for index in range(claims):
        given = dict.fromkeys(names[: 6 if index % 2 else 1], 0)
        stated[f"c{index}"] = {"event": {names[6 + index % 24]: 1}, "given": given}
    return {"outcomes": dict.fromkeys(names, "0..3"), "missingness": missingness, "claims": stated}


def run(scratch: Path) -> Iterator[Figure]:
    costs = []
    for claims in (1, VARIABLES):
        path = scratch / f"{claims}.yaml"
        path.write_text(json.dumps(graph_spec(claims)))
        costs.append(process([SAFEPROB, "check", str(path)], repeat=5).seconds)
    one, every = costs
    yield Figure("30 claims on a graph of 30 variables, whole process, seconds", every, at_most=1)
    yield Figure("the same, against one claim", every / one, at_most=2, detail=f"{every:.2f} s / {one:.2f} s")

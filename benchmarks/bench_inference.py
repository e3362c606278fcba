"""The whole `safeprob check` process on a binomial study: five methods, data, a hypothesis and a loss.

The aim is that n = 10,000 answers in seconds, which is to say in under ten. The baseline, a script that has SciPy
work out one method's intervals at that n, takes about a second, most of it in starting up. Hence the one target.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SAFEPROB, Figure, process
from safeprob_cli.limits.inference import MAX_TRIALS

TRIALS = 10_000
_BASELINE = f"""
import numpy as np
from scipy import stats
y = np.arange({TRIALS} + 1)
stats.beta.interval(0.95, y + 0.5, {TRIALS} - y + 0.5)
"""
_SPEC = """
inference:
  model: {{binomial: {n}}}
  data: {successes}
  hypothesis: {{outside: [0.45, 0.55]}}
  loss: squared
expect: {{possibility: safe}}
"""


def run(scratch: Path) -> Iterator[Figure]:
    script, spec = [sys.executable, "-c", _BASELINE], scratch / "binomial.yaml"
    for n, format, turns, target in (
        (TRIALS, "text", 5, 10),
        (TRIALS, "html", 1, None),
        (MAX_TRIALS, "text", 1, None),
        (MAX_TRIALS, "html", 1, None),
    ):
        spec.write_text(_SPEC.format(n=n, successes=2 * n // 5))
        # In turns, so that other load slows both sides alike.
        costs = [(process([SAFEPROB, "check", str(spec), "--format", format]), process(script)) for _ in range(turns)]
        ours, baseline = (min(cost.seconds for cost in side) for side in zip(*costs, strict=True))
        name = f"check as {format}, n = {n:,} / a SciPy script at n = {TRIALS:,}"
        yield Figure(name, ours / baseline, at_most=target, detail=f"{ours:.2f} s against {baseline:.2f} s")

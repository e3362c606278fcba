"""A trial's primary analysis, small and large, and censored times against pandas and lifelines. Data are invented."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.bench_check import MONTY_HALL
from benchmarks.harness import SAFEPROB, Figure, process, time_over

# Files are written by a child, because a child's peak memory starts from that of its parent.
WRITE_VISITS = """
import sys, numpy, pandas
draw, patients, visits = numpy.random.default_rng(1), int(sys.argv[2]), int(sys.argv[3])
on_drug, base = numpy.arange(patients) % 2, draw.integers(8, 33, patients)
table = pandas.DataFrame({"patient": range(patients), "arm": numpy.where(on_drug, "drug", "placebo"), "base": base})
change, stays, parts = numpy.zeros(patients), numpy.ones(patients, dtype=bool), []
for visit in range(1, visits + 1):
    change = 0.8 * change - 0.1 * base - 1.5 * on_drug + draw.normal(0, 4, patients)
    parts.append(table.assign(visit=visit, change=change.clip(-52, 52).round().astype(int))[stays])
    stays &= draw.random(patients) > numpy.where(change > 0, 0.16, 0.06)
pandas.concat(parts).sort_values(["patient", "visit"]).to_csv(sys.argv[1], index=False)
"""
WRITE_TIMES = """
import sys, numpy, pandas
draw, cases = numpy.random.default_rng(1), 10**6
on_drug = numpy.arange(cases) % 2
death, leaving = draw.exponential(1500 + 300 * on_drug), draw.uniform(0, 4000, cases)
days = numpy.minimum(death, leaving).round(int(sys.argv[2])) + 1
table = {"arm": numpy.where(on_drug, "drug", "placebo"), "days": days, "cnsr": (leaving < death).astype(int)}
pandas.DataFrame(table).to_csv(sys.argv[1], index=False, float_format=f"%.{sys.argv[2]}f")
"""
LIFELINES = """
import sys, lifelines, pandas
for arm, cases in pandas.read_csv(sys.argv[1]).groupby("arm"):
    print(arm, lifelines.KaplanMeierFitter().fit(cases["days"], cases["cnsr"] == 0).predict(1825))
"""

ARMS = {"given": {"arm": "drug"}, "versus": {"arm": "placebo"}}
SURVIVAL = {
    "outcomes": {"arm": ["drug", "placebo"], "days": {"range": [0, "inf"]}},
    "observed": {"file": "trial.csv", "columns": {"days": {"censored": {"cnsr": 1}}}, "confidence": 0.95},
    "message_selector": {"bias": 1},
    "claims": {"five years": {"event": {"days": {"above": 1825}}, **ARMS, "above": 0}},
}


def _primary_analysis(visits: int) -> dict[str, Any]:
    """The last visit at random given all earlier ones, at equal baselines, with limits and a tipping point."""
    columns = {f"v{visit}": {"name": "change", "at": {"visit": visit}} for visit in range(1, visits + 1)}
    *earlier, last = columns
    changes = {name: {"range": [-52, 52], "tails": "light"} for name in columns}
    observed = {"file": "trial.csv", "case": "patient", "columns": columns, "adjust": ["base", *earlier]}
    return {
        "outcomes": {"arm": ["drug", "placebo"], "base": {"range": [0, 52]}, **changes},
        "observed": observed | {"confidence": 0.95},
        "message_selector": {"bias": 1},
        "claims": {"primary": {"mean": last, **ARMS, "standardise": ["base"], "below": 0}},
    }


def _command(scratch: Path, spec: dict[str, Any], script: str, *arguments: int) -> list[str]:
    """Writes the spec and its data, and returns the command that checks them."""
    subprocess.run([sys.executable, "-c", script, str(scratch / "trial.csv"), *map(str, arguments)], check=True)
    (scratch / "trial.yaml").write_text(json.dumps(spec))
    return [SAFEPROB, "check", str(scratch / "trial.yaml")]


def run(scratch: Path) -> Iterator[Figure]:
    command = _command(scratch, _primary_analysis(4), WRITE_VISITS, 172, 4)
    ours, monty = process(command, repeat=10), process([SAFEPROB, "check", str(MONTY_HALL)], repeat=10)
    yield time_over("172 patients with four visits: time over Monty Hall", ours, monty, 4)

    smaller = process(_command(scratch, _primary_analysis(6), WRITE_VISITS, 10**4, 6), repeat=2)
    larger = process(_command(scratch, _primary_analysis(6), WRITE_VISITS, 10**5, 6), repeat=2)
    yield time_over("10^5 patients with six visits: time over 10^4", larger, smaller, 12)

    for name, decimals in (("in whole days", 0), ("nearly all distinct", 4)):
        ours = process(_command(scratch, SURVIVAL, WRITE_TIMES, decimals), repeat=2)
        theirs = process([sys.executable, "-c", LIFELINES, str(scratch / "trial.csv")], repeat=2)
        yield time_over(f"10^6 censored times {name}: time over lifelines", ours, theirs, 1)

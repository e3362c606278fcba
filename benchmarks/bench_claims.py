"""Claims on large data files, against a pandas script that only reads and summarises them. All data are invented."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import SAFEPROB, Cost, Figure, process, time_over

ROWS = 10**6
ITEMS = [f"q{number}" for number in range(1, 31)]
COUNTIES = 10_000

# Files are written by a child, because a child's peak memory starts from that of its parent.
WRITE = """
import sys, duckdb
duckdb.execute("SET enable_progress_bar = false")
duckdb.execute(f"COPY (SELECT {sys.argv[3]} FROM range({sys.argv[2]}) AS t(i)) TO '{sys.argv[1]}'")
"""
SURVEY_COLUMNS = ", ".join(
    f"CASE WHEN hash(hash(i), '{item}') % 5 > 0 THEN ['a', 'b', 'c', 'd', 'e'][1 + (hash('{item}' || i) % 5)::INT] END"
    f" AS {item}"
    for item in ITEMS
)
TRIAL_COLUMNS = """['drug', 'placebo'][1 + i % 2] AS arm,
    CASE WHEN hash(i || 'gap') % 5 > 0
    THEN (hash(i) % 60000000 / 1000000 - 32 + 3 * (i % 2))::DECIMAL(9, 6) END AS change"""
COUNTY_COLUMNS = f"1 + i % {COUNTIES} AS county, ['yes', 'no', 'yes', 'no', NULL][1 + (hash(i) % 5)::INT] AS voted"
# Eight items that go with one trait, and two measurements that go with each other. Each has gaps.
ITEM_COLUMNS = ", ".join(
    f"CASE WHEN hash(hash(i), '{item}') % 12 > 0 THEN"
    f" ['a', 'b', 'c', 'd', 'e'][1 + (hash(i) % 3 + hash('{item}' || i) % 3)::INT] END AS {item}"
    for item in ITEMS[:8]
)
PAIR_COLUMNS = """CASE WHEN hash(i || 'pre') % 10 > 0 THEN hash(i) % 60000 / 1000 END AS pre,
    CASE WHEN hash(i || 'post') % 5 > 0 THEN (hash(i) % 60000 + hash(i || 'change') % 20000) / 1000 END AS post"""

SURVEY_PANDAS = """
import sys, pandas
data = pandas.read_csv(sys.argv[1])
for column in data:
    print(data[column].value_counts(dropna=False))
"""
TRIAL_PANDAS = """
import sys, pandas
print(pandas.read_csv(sys.argv[1]).groupby("arm")["change"].agg(["mean", "std", "count", "size"]))
"""
COUNTY_PANDAS = """
import sys, pandas
print(pandas.read_csv(sys.argv[1]).groupby(["county", "voted"], dropna=False).size())
"""

SURVEY: dict[str, Any] = {
    "outcomes": {item: list("abcde") for item in ITEMS},
    "observed": {"adjust": [], "confidence": 0.95},
    "claims": {item: {"event": {item: ["a", "b"]}, "above": 0.35} for item in ITEMS},
}
TRIAL: dict[str, Any] = {
    "outcomes": {"arm": ["drug", "placebo"], "change": {"range": [-52, 52]}},
    "observed": {"confidence": 0.95},
    "message_selector": {"bias": 1.5},
    "claims": {"helps": {"mean": "change", "given": {"arm": "drug"}, "versus": {"arm": "placebo"}, "below": 0}},
}
COUNTY: dict[str, Any] = {
    "outcomes": {"county": f"1..{COUNTIES}", "voted": ["yes", "no"]},
    "observed": {},
    "assume": [{"event": {"voted": "yes"}, "given": {"missing": "voted"}, "at_least": 0.2}],
    "claims": {"turnout": {"event": {"voted": "yes"}, "above": 0.45}},
}
UNDER_BIAS: dict[str, Any] = {"observed": {"confidence": 0.95}, "message_selector": {"bias": 2}}
EIGHT_ITEMS = UNDER_BIAS | {
    "outcomes": {item: list("abcde") for item in ITEMS[:8]},
    "claims": {"agrees": {"event": {"q1": ["a", "b"]}, "above": 0.3}},
}
PAIRED = UNDER_BIAS | {
    "outcomes": {name: {"range": [0, 80]} for name in ("pre", "post")},
    "claims": {"rises": {"mean": "post", "minus": {"mean": "pre"}, "above": 9}},
}


def _race(scratch: Path, rows: int, columns: str, spec: dict[str, Any], script: str) -> tuple[Cost, Cost]:
    """The costs of `safeprob check` and of the script, on a new file with these columns."""
    file, spec_file = scratch / "claims.csv", scratch / "claims.yaml"
    subprocess.run([sys.executable, "-c", WRITE, str(file), str(rows), columns], check=True)
    spec_file.write_text(json.dumps(spec | {"observed": spec["observed"] | {"file": file.name}}))
    ours = process([SAFEPROB, "check", str(spec_file)], repeat=2, codes=(0, 1))
    theirs = process([sys.executable, "-c", script, str(file)], repeat=2)
    file.unlink()
    return ours, theirs


def run(scratch: Path) -> Iterator[Figure]:
    survey, theirs = _race(scratch, ROWS, SURVEY_COLUMNS, SURVEY, SURVEY_PANDAS)
    yield time_over("30 claims on 10^6 rows of 30 columns: time over pandas", survey, theirs, 1)
    yield Figure("the same: MB", survey.peak_bytes / 10**6, at_most=500)
    smaller, _ = _race(scratch, ROWS // 10, SURVEY_COLUMNS, SURVEY, SURVEY_PANDAS)
    yield time_over("the same: time over a tenth of the rows", survey, smaller, 12)

    trial, theirs = _race(scratch, ROWS, TRIAL_COLUMNS, TRIAL, TRIAL_PANDAS)
    yield time_over("a difference in means on 10^6 rows, with bias and limits: time over pandas", trial, theirs, 3)
    smaller, _ = _race(scratch, ROWS // 10, TRIAL_COLUMNS, TRIAL, TRIAL_PANDAS)
    yield time_over("the same: time over a tenth of the rows", trial, smaller, 12)

    counties, theirs = _race(scratch, ROWS, COUNTY_COLUMNS, COUNTY, COUNTY_PANDAS)
    yield time_over("10,000 counties with an assumption: time over pandas", counties, theirs, 10)

    for name, columns, spec in (("eight items", ITEM_COLUMNS, EIGHT_ITEMS), ("a change", PAIR_COLUMNS, PAIRED)):
        small, large = (_race(scratch, rows, columns, spec, "")[0] for rows in (3_000, 30_000))
        yield time_over(f"{name} with gaps, under bias: time of 30,000 rows over 3,000", large, small, 12)
        yield Figure("the same: memory", large.peak_bytes / small.peak_bytes, at_most=12)

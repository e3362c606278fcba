"""`safeprob check` on large data files, against pandas' read and group-by, and DuckDB's. All data are invented."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import GIGABYTE, SAFEPROB, Figure, process

CSV_ROWS = 10**7
PARQUET_ROWS = 10**8

# Files are written by a child, because a child's peak memory starts from that of its parent.
WRITE = """
import sys, duckdb
duckdb.execute("SET enable_progress_bar = false")
duckdb.execute(f'''COPY (SELECT
    i AS id,
    ['yes', 'no', 'yes', NULL][1 + (hash(i, 1) % 4)::INT] AS attend,
    ['yes', 'no', 'DK'][1 + (hash(i, 2) % 3)::INT] AS vote,
    ['north', 'south', 'east', 'west'][1 + (hash(i, 3) % 4)::INT] AS region,
    hash(i, 4) % 9000000 / 100000 AS age,
    hash(i, 5) % 3000000 / 1000000 AS weight
FROM range({sys.argv[2]}) AS t(i)) TO '{sys.argv[1]}' ''')
"""
PANDAS = """
import sys, pandas
keys = ["attend", "vote", "region"]
if sys.argv[2] == "labels":
    print(pandas.read_csv(sys.argv[1], usecols=keys).groupby(keys, dropna=False).size())
else:
    data = pandas.read_csv(sys.argv[1], usecols=[*keys, "age", "weight"])
    data["age"] = pandas.cut(data["age"], [0, 16, 65, 100], right=False)
    print(data.groupby([*keys, "age"], dropna=False)["weight"].sum())
"""
DUCKDB = """
import sys, duckdb
print(duckdb.read_parquet(sys.argv[1]).aggregate("attend, vote, region, count(*)").fetchall())
"""
SPECS = {
    "labels": """
outcomes: {attend: [yes, no], vote: [yes, no], region: [north, south, east, west]}
observed: {file: FILE, missing: [DK], ignore: [weight]}
claims: {turnout: {event: {attend: yes, vote: yes}}}
""",
    "bins and weights": """
outcomes: {attend: [yes, no], vote: [yes, no], region: [north, south, east, west], age: [child, adult, old]}
observed:
  file: FILE
  missing: [DK]
  weight: weight
  columns: {age: {bins: {child: [0, 16], adult: [16, 65], old: [65, 100]}}}
claims: {turnout: {event: {attend: yes, vote: yes}}}
""",
}
WRITE_MILLION = """
import sys, duckdb
duckdb.execute("SET enable_progress_bar = false")
answers = ", ".join(
    f"CASE WHEN hash(31 * i + {k}) % 5 > 0 "
    f"THEN 'grade ' || 'abcde'[1 + (hash(hash(31 * i + {k})) % 5)::INT] END AS q{k}"
    for k in range(30)
)
number = "'ab'[1 + (hash(i) % 2)::INT] AS arm, (hash(i, 1) % 100000000 / 1e6)::DECIMAL(9, 6) AS change"
columns = answers if "wide" in sys.argv[1] else number
duckdb.execute(f"COPY (SELECT {columns} FROM range(1000000) AS t(i)) TO '{sys.argv[1]}'")
"""
READ = """
import sys, pathlib
from safeprob_cli.compile.load import SpecFile
SpecFile("spec", sys.argv[1].encode(), pathlib.Path(sys.argv[2])).compile()
"""
_ANSWERS = ", ".join(f"q{k}: [grade a, grade b, grade c, grade d, grade e]" for k in range(30))
MILLION_SPECS = {
    "wide": """
outcomes: {ANSWERS}
observed: {file: wide.csv}
claims: {c: {event: {q0: grade a}}}
""".replace("ANSWERS", _ANSWERS),
    "numeric": """
outcomes: {arm: [a, b], change: {range: [0, 100]}}
observed: {file: numeric.csv}
claims: {c: {mean: change}}
""",
}


def _write(file: Path, rows: int) -> Path:
    subprocess.run([sys.executable, "-c", WRITE, str(file), str(rows)], check=True)
    return file


def _command(file: Path, kind: str) -> list[str]:
    spec = file.with_suffix(".yaml")
    spec.write_text(SPECS[kind].replace("FILE", file.name))
    return [SAFEPROB, "check", str(spec)]


def _million_rows(scratch: Path) -> Iterator[Figure]:
    """Reading alone, as a whole process, against a process in which pandas reads the same file."""
    for kind, title in (("wide", "30 columns of labels"), ("numeric", "six-decimal numbers")):
        file = scratch / f"{kind}.csv"
        subprocess.run([sys.executable, "-c", WRITE_MILLION, str(file)], check=True)
        ours = process([sys.executable, "-c", READ, MILLION_SPECS[kind], str(scratch)], repeat=2)
        theirs = process(
            [sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", str(file)], repeat=2
        )
        yield Figure(
            f"10^6 CSV rows, {title}: time to read over pandas",
            ours.seconds / theirs.seconds,
            at_most=1 if kind == "wide" else 3,
            detail=f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s, in {ours.peak_bytes / GIGABYTE:.2f} GB",
        )
        if kind == "wide":
            drafting = process([SAFEPROB, "init", str(scratch / "draft.yaml"), "--from", str(file)])
            yield Figure(
                f"10^6 CSV rows, {title}: time of init over pandas",
                drafting.seconds / theirs.seconds,
                at_most=3,
                detail=f"{drafting.seconds:.1f} s",
            )
        file.unlink()


def run(scratch: Path) -> Iterator[Figure]:
    yield from _million_rows(scratch)
    file = _write(scratch / "rows.csv", CSV_ROWS)
    for kind in SPECS:
        ours = process(_command(file, kind), repeat=2)
        theirs = process([sys.executable, "-c", PANDAS, str(file), kind], repeat=2)
        yield Figure(
            f"10^7 CSV rows, {kind}: speed over pandas",
            theirs.seconds / ours.seconds,
            at_least=1,
            detail=f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s",
        )
        yield Figure(
            f"10^7 CSV rows, {kind}: memory over pandas",
            ours.peak_bytes / theirs.peak_bytes,
            at_most=0.5,
            detail=f"{ours.peak_bytes / GIGABYTE:.2f} GB against {theirs.peak_bytes / GIGABYTE:.2f} GB",
        )
    file.unlink()
    file = _write(scratch / "rows.parquet", PARQUET_ROWS)
    ours = process(_command(file, "labels"), repeat=2)
    bare = process([sys.executable, "-c", DUCKDB, str(file)], repeat=2)
    file.unlink()
    yield Figure(
        "10^8 Parquet rows: time over a bare DuckDB GROUP BY",
        ours.seconds / bare.seconds,
        at_most=2,
        detail=f"{ours.seconds:.1f} s against {bare.seconds:.1f} s",
    )
    yield Figure("10^8 Parquet rows: GB", ours.peak_bytes / GIGABYTE, at_most=1)

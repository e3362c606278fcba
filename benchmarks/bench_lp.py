"""Exact linear programs against HiGHS' float solve of the same invented programs."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import highspy
import numpy as np

from benchmarks.harness import GIGABYTE, SAFEPROB, Figure, process, seconds
from benchmarks.instances import overlapping_spec
from safeprob_cli.numerics.lp.polytope import Polytope, Row
from safeprob_cli.numerics.lp.program import LinearProgram


def _cells(rng: random.Random, outcomes: int, reports: int) -> list[tuple[int, int]]:
    return [(x, r) for x in range(outcomes) for r in rng.sample(range(reports), 4)]


def ranges(rng: random.Random, outcomes: int, decades: int = 0) -> Polytope:
    """Four cells an outcome: a range on each outcome, each report's frequency, three dense assumptions."""
    reports = outcomes // 5 + 4
    cells = _cells(rng, outcomes, reports)
    sizes = [10 ** rng.randint(0, decades) for _ in range(outcomes)]
    counts = [rng.randint(1, 50) * sizes[x] for x, _ in cells]
    whole = sum(counts)

    def around(terms: dict[int, int], slack: Fraction) -> Row:
        middle = Fraction(sum(a * counts[j] for j, a in terms.items()), whole)
        return Row(terms, middle * (1 - slack), middle * (1 + slack))

    by_report: list[dict[int, int]] = [{} for _ in range(reports)]
    for j, (_, r) in enumerate(cells):
        by_report[r][j] = 1
    rows = [Row(dict.fromkeys(range(len(cells)), 1), 1, 1)]
    rows += [around(dict.fromkeys(range(4 * x, 4 * x + 4), 1), Fraction(1, 5)) for x in range(outcomes)]
    rows += [around(terms, Fraction(0)) for terms in by_report]
    for _ in range(3):
        value = [rng.randint(0, 9) for _ in range(outcomes)]
        rows.append(around({j: value[x] for j, (x, _) in enumerate(cells)}, Fraction(1, 100)))
    return Polytope(len(cells), rows)


def bias(rng: random.Random, outcomes: int, decades: int = 0) -> Polytope:
    """A known marginal, and each cell within a factor 2 of its outcome's weight times an auxiliary."""
    reports = outcomes // 5 + 4
    pairs = [sorted(rng.sample(range(reports), 4)) for _ in range(outcomes)]
    counts = [rng.randint(1, 50) * 10 ** rng.randint(0, decades) for _ in range(outcomes)]
    whole = sum(counts)
    rows = []
    for x, count in enumerate(counts):
        weight = Fraction(count, whole)
        rows.append(Row(dict.fromkeys(range(4 * x, 4 * x + 4), 1), weight, weight))
        for j, r in enumerate(pairs[x], 4 * x):
            rows.append(Row({j: 1, 4 * outcomes + r: -weight}, 0, None))
            rows.append(Row({j: 1, 4 * outcomes + r: -2 * weight}, None, 0))
    return Polytope(4 * outcomes + reports, rows)


def _in_floats(polytope: Polytope, objectives: Sequence[dict[int, int]]) -> Callable[[], None]:
    """HiGHS with its defaults, on arrays that are made before the clock starts."""
    size, rows = polytope
    low = np.array([-np.inf if row.low is None else float(row.low) for row in rows])
    high = np.array([np.inf if row.high is None else float(row.high) for row in rows])
    starts = np.cumsum([0, *(len(row.terms) for row in rows[:-1])], dtype=np.int32)
    columns = np.array([j for row in rows for j in row.terms], np.int32)
    entries = np.array([float(a) for row in rows for a in row.terms.values()])
    costs = [np.array([-float(objective.get(j, 0)) for j in range(size)]) for objective in objectives]

    def solve() -> None:
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 1)
        highs.addVars(size, np.zeros(size), np.full(size, np.inf))
        highs.addRows(len(rows), low, high, len(entries), starts, columns, entries)
        for cost in costs:
            highs.changeColsCost(size, np.arange(size, dtype=np.int32), cost)
            highs.run()
            if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                raise RuntimeError("the baseline found no optimum")

    return solve


def _figure(name: str, polytope: Polytope, objectives: Sequence[dict[int, int]], at_most: int | None) -> Figure:
    def exactly() -> None:
        program = LinearProgram(polytope)
        for objective in objectives:
            program.maximize(objective)

    exact, inexact = seconds(exactly, 3), seconds(_in_floats(polytope, objectives), 3)
    detail = f"{exact / len(objectives) * 1000:.2f} ms a bound, against {inexact / len(objectives) * 1000:.2f} ms"
    return Figure(f"{name}, {polytope.columns:,} variables: exact / float", exact / inexact, at_most, None, detail)


def _near_the_size_limit(scratch: Path) -> Iterator[Figure]:
    """One claim on about 297,000 cells. Under `assume` it is answered; under `bias` it must be given up soon."""
    spec = json.loads(overlapping_spec(54_000, "scattered", seed=0))
    outcomes, messages = spec["outcomes"], list(spec["messages"])
    spec["claims"] = {"likely": {"event": outcomes[::3], "given": {"message": messages[::2]}, "at_least": 0.01}}
    assumption = {"event": outcomes[:27_000], "given": {"message": messages[::3]}, "at_most": 0.4}

    def check(name: str, extra: dict[str, object], codes: Sequence[int]) -> tuple[float, int]:
        file = scratch / f"{name}.yaml"
        file.write_text(json.dumps(spec | extra))
        return process([SAFEPROB, "check", str(file)], codes=codes)

    plain, _ = check("plain", {}, (0, 1))
    for name, extra, codes in (
        ("assume", {"assume": [assumption]}, (0, 1)),
        ("bias", {"message_selector": {"bias": 100}}, (0, 1, 3)),
    ):
        taken, peak = check(name, dict(extra), codes)
        detail = f"{taken:.1f} s against {plain:.1f} s, {peak / GIGABYTE:.2f} GB"
        yield Figure(f"a claim on 297,000 cells with `{name}` / without", taken / plain, at_most=10, detail=detail)


def run(scratch: Path) -> Iterator[Figure]:
    yield from _near_the_size_limit(scratch)
    rng = random.Random(1)

    def event(outcomes: int) -> dict[int, int]:
        return {j: 1 for j in range(4 * outcomes) if rng.random() < 0.3}

    for name, shape in ("ranges and assume", ranges), ("bias", bias):
        yield _figure(name, shape(rng, 1250), [event(1250)], 5)
        yield _figure(f"{name}, 200 objectives", shape(rng, 12), [event(12) for _ in range(200)], None)

"""`safeprob check` on n outcomes and n/2 overlapping messages, and its start-up."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import GIGABYTE, SAFEPROB, Figure, process, seconds
from benchmarks.instances import overlapping

MONTY_HALL = Path(__file__).parent.parent / "specs" / "monty-hall.yaml"
_LOAD = """
import sys, time, yaml
start = time.perf_counter()
yaml.load(open(sys.argv[1], "rb"), yaml.CSafeLoader)
print(time.perf_counter() - start)
"""
_SAMPLED_BOUNDS = 400


def write_spec(path: Path, size: int, decimals: bool = False) -> Path:
    """With `decimals` the marginal is pasted floats, whose common denominator is past 64 bits."""
    messages, weights = overlapping(size, "scattered", 0)
    whole = sum(map(int, weights))
    lines = [f"outcomes: [{', '.join(f'o{x}' for x in range(size))}]", "marginal:"]
    lines += [f"  {'probabilities' if decimals else 'weights'}:"]
    lines += [f"    o{x}: {int(weight) / whole if decimals else weight}" for x, weight in enumerate(weights)]
    lines += ["messages:", *(f"  m{m}: [{', '.join(f'o{x}' for x in members)}]" for m, members in enumerate(messages))]
    path.write_text("\n".join([*lines, "expect: {naive: unsafe, marginal: safe}", ""]))
    return path


def _load_seconds(spec: Path) -> float:
    """The load alone, without the interpreter's start or the import."""
    runs = (subprocess.check_output([sys.executable, "-c", _LOAD, str(spec)]) for _ in range(3))
    return min(map(float, runs))


def _start_up() -> Iterator[Figure]:
    bare = [sys.executable, "-c", "import click, yaml, pydantic, numpy, rich"]
    turns = [(process([SAFEPROB, "check", str(MONTY_HALL)]), process(bare)) for _ in range(40)]
    ours, baseline = (min(cost.seconds for cost in side) for side in zip(*turns, strict=True))
    detail = f"{ours * 1000:.0f} ms against {baseline * 1000:.0f} ms"
    yield Figure("Monty Hall / importing the five core packages", ours / baseline, at_most=1.3, detail=detail)


def _whole_command(scratch: Path) -> Iterator[Figure]:
    large = write_spec(scratch / "large.yaml", 10**5)
    ours, load = process([SAFEPROB, "check", str(large)], 3), _load_seconds(large)
    detail = f"{ours.seconds:.2f} s against {load:.2f} s"
    yield Figure("check at 10^5 / CSafeLoader's load", ours.seconds / load, at_most=0.6, detail=detail)
    yield Figure("check at 10^5, peak GB", ours.peak_bytes / GIGABYTE, at_most=1)
    full = process([SAFEPROB, "check", str(large), "--format", "json"])
    detail = f"{full.seconds:.2f} s, {full.peak_bytes / GIGABYTE:.2f} GB"
    yield Figure("the same, writing every bound as JSON", full.seconds / load, detail=detail)
    floats = write_spec(scratch / "floats.yaml", 10**5, decimals=True)
    wide, load = process([SAFEPROB, "check", str(floats)], 3), _load_seconds(floats)
    detail = f"{wide.seconds:.2f} s against {load:.2f} s"
    yield Figure("the same in text, weights past 64 bits", wide.seconds / load, at_most=0.6, detail=detail)
    small = process([SAFEPROB, "check", str(write_spec(scratch / "small.yaml", 10**4))], 3)
    yield Figure("check at 10^5 / at 10^4", ours.seconds / small.seconds, at_most=12)
    huge = process([SAFEPROB, "check", str(write_spec(scratch / "huge.yaml", 10**6))], 2)
    detail = f"{huge.seconds:.1f} s, {huge.peak_bytes / GIGABYTE:.2f} GB"
    yield Figure("check at 10^6 / at 10^5", huge.seconds / ours.seconds, at_most=12, detail=detail)


def _bounds(scratch: Path) -> Iterator[Figure]:
    """The baseline is one warm linear program a bound, the least that any method by linear programs needs."""
    import highspy

    from safeprob_cli.compile.load import SpecFile
    from safeprob_cli.credal.family import CredalFamily
    from safeprob_cli.model.compiled import CompiledSpec

    spec = SpecFile("-", write_spec(scratch / "bounds.yaml", 1000).read_bytes(), scratch).compile()
    assert isinstance(spec, CompiledSpec)
    problem = spec.whole_problem()
    report, outcome, cells = problem.reports.cell_report, problem.reports.cell_outcome, problem.reports.cells
    alone = np.arange(len(problem.reports.labels))
    ours = seconds(lambda: CredalFamily(problem).credal(None).bounds(0, alone, outcome), 20)

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.addVars(cells, np.zeros(cells), np.full(cells, np.inf))
    for index, chance in enumerate(problem.marginal.low / problem.marginal.scale):
        own = np.flatnonzero(outcome == index)
        highs.addRow(chance, chance, len(own), own, np.ones(len(own)))
    highs.run()

    def sample() -> None:
        for cell in np.linspace(0, cells - 1, _SAMPLED_BOUNDS).astype(int):
            inside = np.flatnonzero(report == report[cell])
            highs.changeColsCost(len(inside), inside, np.where(inside == cell, -0.5, 0.5))
            highs.run()
            highs.changeColsCost(len(inside), inside, np.zeros(len(inside)))

    theirs = seconds(sample) / _SAMPLED_BOUNDS * 2 * cells
    detail = f"{ours * 1000:.2f} ms against {theirs:.1f} s for {2 * cells:,} bounds ({_SAMPLED_BOUNDS} timed)"
    yield Figure("a warm HiGHS LP a bound / all bounds, at 10^3", theirs / ours, at_least=1000, detail=detail)


def run(scratch: Path) -> Iterator[Figure]:
    yield from _start_up()
    yield from _whole_command(scratch)
    yield from _bounds(scratch)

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
_BARE_START = """
import click, yaml, numpy, rich, pydantic
class Model(pydantic.BaseModel):
    name: str
"""
_SAMPLED_BOUNDS = 400


def write_spec(path: Path, size: int, marginal: str = "weights") -> Path:
    """The marginal is `weights`, `ranges` of a fifth either way, or `floats`, whose denominator is past 64 bits."""
    messages, weights = overlapping(size, "scattered", 0)
    whole = sum(weights)
    if marginal == "weights":
        entries = [str(weight) for weight in weights]
    elif marginal == "floats":
        entries = [str(weight / whole) for weight in weights]
    else:
        entries = [f"[{0.8 * weight / whole:.9f}, {1.2 * weight / whole:.9f}]" for weight in weights]
    lines = [f"outcomes: [{', '.join(f'o{x}' for x in range(size))}]", "marginal:"]
    lines += ["  weights:" if marginal == "weights" else "  probabilities:"]
    lines += [f"    o{x}: {entry}" for x, entry in enumerate(entries)]
    lines += ["messages:", *(f"  m{m}: [{', '.join(f'o{x}' for x in members)}]" for m, members in enumerate(messages))]
    lines += [f"expect: {{naive: unsafe, marginal: {'unsafe' if marginal == 'ranges' else 'safe'}}}", ""]
    path.write_text("\n".join(lines))
    return path


def _load_seconds(spec: Path) -> float:
    """The load alone, without the interpreter's start or the import."""
    runs = (subprocess.check_output([sys.executable, "-c", _LOAD, str(spec)]) for _ in range(3))
    return min(map(float, runs))


def _start_up() -> Iterator[Figure]:
    bare = [sys.executable, "-c", _BARE_START]
    turns = [(process([SAFEPROB, "check", str(MONTY_HALL)]), process(bare)) for _ in range(40)]
    ours, baseline = (min(cost.seconds for cost in side) for side in zip(*turns, strict=True))
    detail = f"{ours * 1000:.0f} ms against {baseline * 1000:.0f} ms"
    yield Figure(
        "Monty Hall / importing the five core packages and defining one model",
        ours / baseline,
        at_most=1.4,
        detail=detail,
    )


def _whole_command(scratch: Path) -> Iterator[Figure]:
    large = write_spec(scratch / "large.yaml", 10**5)
    ours, load = process([SAFEPROB, "check", str(large)], 3), _load_seconds(large)
    detail = f"{ours.seconds:.2f} s against {load:.2f} s"
    yield Figure("check at 10^5 / CSafeLoader's load", ours.seconds / load, at_most=0.6, detail=detail)
    yield Figure("check at 10^5, peak GB", ours.peak_bytes / GIGABYTE, at_most=1)
    full = process([SAFEPROB, "check", str(large), "--format", "json"])
    detail = f"{full.seconds:.2f} s, {full.peak_bytes / GIGABYTE:.2f} GB"
    yield Figure("the same, writing every bound as JSON", full.seconds / load, detail=detail)
    floats = write_spec(scratch / "floats.yaml", 10**5, "floats")
    wide, load = process([SAFEPROB, "check", str(floats)], 3), _load_seconds(floats)
    detail = f"{wide.seconds:.2f} s against {load:.2f} s"
    yield Figure("the same in text, weights past 64 bits", wide.seconds / load, at_most=0.6, detail=detail)
    ranges = process([SAFEPROB, "check", str(write_spec(scratch / "ranges.yaml", 10**5, "ranges"))], 3)
    detail = f"{ranges.seconds:.2f} s against {ours.seconds:.2f} s"
    yield Figure("ranges on the marginal at 10^5 / known", ranges.seconds / ours.seconds, at_most=3, detail=detail)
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

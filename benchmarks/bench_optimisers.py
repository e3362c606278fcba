"""The optimisers against CVXPY, with both answers certified by the same function."""

import json
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from benchmarks.equilibria import Equilibrium, brier_equilibrium, brier_loss, certified, log_equilibrium
from benchmarks.harness import GIGABYTE, SAFEPROB, Figure, process, seconds
from benchmarks.instances import overlapping, overlapping_spec
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.optimise.brier_multipliers import project
from safeprob_cli.numerics.optimise.likelihood import maximum_likelihood
from safeprob_cli.numerics.ratios import Floats, Indices

Game = tuple[Indices, Indices, Floats]


def _cells(messages: list[list[int]]) -> tuple[Indices, Indices]:
    return np.concatenate(messages), np.repeat(np.arange(len(messages)), [len(m) for m in messages])


def game(n: int, layout: str) -> Game:
    messages, weights = overlapping(n, layout, seed=0)
    return *_cells(messages), np.array(weights) / sum(weights)


def _solve(problem: Any, tolerance: float) -> None:
    with warnings.catch_warnings(action="ignore"):
        problem.solve("CLARABEL", tol_gap_abs=tolerance, tol_gap_rel=tolerance, tol_feas=tolerance)


def cvxpy_log(outcome: Indices, report: Indices, p: Floats, tolerance: float) -> Equilibrium:
    """One cone an outcome, not one a cell: the RCAR vector is the variable, and the multipliers select."""
    import cvxpy as cp

    q = cp.Variable(len(p))
    limits = csr_array((np.ones(len(outcome)), (report, outcome))) @ q <= 1
    _solve(cp.Problem(cp.Maximize(len(p) * p @ cp.log(q)), [limits]), tolerance)
    selector = np.maximum(limits.dual_value, 0)[report]
    return certified(outcome, report, p, selector, np.asarray(q.value)[outcome], lambda said: -np.log(said))


def cvxpy_brier(outcome: Indices, report: Indices, p: Floats, tolerance: float) -> Equilibrium:
    """One cone a report, |q|^2 <= 2 t with q >= z + t, stacked by size so that compiling is quick."""
    import cvxpy as cp

    sizes = np.bincount(report)
    z, t, q = cp.Variable(len(p)), cp.Variable(len(sizes)), cp.Variable(len(outcome))
    limits, cones = q >= z[outcome] + t[report], []
    for size in np.unique(sizes):
        own = t[sizes == size]
        rows = cp.reshape(q[sizes[report] == size], (size, own.size), order="F")
        cones.append(cp.SOC(own + 0.5, cp.vstack([rows, cp.reshape(own - 0.5, (1, own.size), order="F")])))
    _solve(cp.Problem(cp.Maximize(len(p) * p @ z), [limits, *cones]), tolerance)
    selector, said = np.maximum(limits.dual_value, 0), project(report, np.asarray(z.value)[outcome])
    return certified(outcome, report, p, selector, said, lambda q: brier_loss(report, q))


def _against(
    name: str, ours: Callable[..., Equilibrium], theirs: Callable[..., Equilibrium], case: Game, target: float
) -> Figure:
    """CVXPY is timed on its one run at the loosest tolerance that certifies; for log, 1e-8 does not."""
    mine = seconds(lambda: ours(*case), repeat=3)
    tolerances = (1e-8, 1e-9, 1e-10) if theirs is cvxpy_brier else (1e-9, 1e-10)
    for tolerance in tolerances:
        start = time.perf_counter()
        try:
            answer = theirs(*case, tolerance)
        except UndecidedError:
            continue
        other = time.perf_counter() - start
        assert abs(answer.value - ours(*case).value) <= 1e-8
        return Figure(
            f"{name}: times faster than CVXPY",
            other / mine,
            at_least=target,
            detail=f"{mine:.3g} s, {other:.3g} s",
        )
    raise UndecidedError(f"CVXPY did not certify {name}")


def _survey(name: str, variables: int, reports: int, missing: float, smoothing: Fraction) -> Figure:
    """The estimate from invented yes-or-no answers, each left out with the chance `missing`."""
    rng = np.random.default_rng(0)
    rows: Counter[tuple[int, ...]] = Counter()
    while len(rows) < reports:
        rows[tuple(np.where(rng.random(variables) < missing, 2, rng.random(variables) < 0.4).tolist())] += 1
    messages = []
    for row in rows:
        members = [0]
        for answer in row:
            members = [2 * x + bit for x in members for bit in ((0, 1) if answer == 2 else (answer,))]
        messages.append(members)
    cells, counts = _cells(messages), [Fraction(count) for count in rows.values()]
    taken = seconds(lambda: maximum_likelihood(*cells, counts, 2**variables, smoothing), repeat=2)
    return Figure(f"estimate, {name}: seconds", taken, detail=f"{len(cells[0]):,} cells")


def cvxpy_script(spec: str, tolerance: str, output: str) -> None:
    """What a user would write instead: read the spec, solve, and save the predictions, with the solver's own time."""
    import cvxpy  # noqa: F401

    read = json.loads(Path(spec).read_text())
    index = {name: x for x, name in enumerate(read["outcomes"])}
    weights = np.array(list(read["marginal"]["weights"].values()))
    cells = _cells([[index[name] for name in names] for names in read["messages"].values()])
    start = time.perf_counter()
    found = cvxpy_log(*cells, weights / weights.sum(), float(tolerance))
    answer = {"seconds": time.perf_counter() - start, "value": found.value, "said": found.predictions.tolist()}
    Path(output).write_text(json.dumps(answer))


def _command(scratch: Path, n: int) -> list[str]:
    spec = scratch / f"scattered-{n}.yaml"
    spec.write_text(overlapping_spec(n, "scattered", seed=0))
    return [SAFEPROB, "robust", str(spec), "--loss", "log", "--format", "json", "-o", str(scratch / "ours.json")]


def _scattered(scratch: Path) -> Iterator[Figure]:
    """CVXPY takes a minute here, so one run of its script serves for both the solver and the whole process."""
    command, case, output = _command(scratch, 10**4), game(10**4, "scattered"), scratch / "theirs.json"
    whole, solver = process(command, repeat=3).seconds, seconds(lambda: log_equilibrium(*case), repeat=3)
    script = "import sys; from benchmarks.bench_optimisers import cvxpy_script; cvxpy_script(*sys.argv[1:])"
    other = process([sys.executable, "-c", script, command[2], "1e-9", str(output)]).seconds
    theirs, ours = (json.loads(path.read_text()) for path in (output, scratch / "ours.json"))
    assert abs(theirs["value"] - ours["specs"][0]["robust"][0]["value"]) <= 1e-8
    for name, mine, rival, target in (("", solver, theirs["seconds"], 200), (", whole process", whole, other, 10)):
        title = f"log, 10^4 scattered{name}: times faster than CVXPY"
        yield Figure(title, rival / mine, at_least=target, detail=f"{mine:.3g} s, {rival:.3g} s")


def _memory(scratch: Path) -> Figure:
    cost = process(_command(scratch, 10**5))
    name = "log, 10^5 scattered, whole process: GB"
    return Figure(name, cost.peak_bytes / GIGABYTE, at_most=1, detail=f"{cost.seconds:.3g} s")


def run(scratch: Path) -> Iterator[Figure]:
    yield _memory(scratch)
    yield _survey("340 reports of 131,072 outcomes", 17, 340, 0.35, Fraction(0))
    yield _survey("the same, smoothed", 17, 340, 0.35, Fraction(1, 2))
    yield _survey("20,000 reports of 4,096 outcomes", 12, 20_000, 0.15, Fraction(0))
    cvxpy_log(*game(20, "ranges"), 1e-12)  # Keeps its import out of the timings.
    yield _against("Brier, 10^3 scattered", brier_equilibrium, cvxpy_brier, game(10**3, "scattered"), 20)
    yield _against("Brier, 10^4 in ranges", brier_equilibrium, cvxpy_brier, game(10**4, "ranges"), 4)
    yield _against("log, 10^5 in ranges", log_equilibrium, cvxpy_log, game(10**5, "ranges"), 10)
    yield from _scattered(scratch)

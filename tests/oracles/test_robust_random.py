"""Random specs of every shape, against CVXPY and against the certificate's definition."""

import random
from fractions import Fraction
from itertools import combinations, permutations

import cvxpy as cp
import numpy as np
import pytest

from safeprob_cli.commands.robust.analysis import structure_of
from safeprob_cli.credal.rules.judged_cases import judged_cases
from safeprob_cli.errors import InputError
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.lp.program import LinearProgram
from safeprob_cli.updates.robust.optimal import optimal
from tests.support.games import cells
from tests.support.running import answer, solver_of

SHAPES = ("free", "rules", "tied", "ranges", "assume", "bias", "counts", "biased counts", "counts and marginal")


def draw(rng, shape, skew, size):
    names = [f"x{i}" for i in range(rng.randint(3, size))]
    sets = [rng.sample(names, rng.randint(1, min(len(names), 5))) for _ in range(rng.randint(1, size - 2))]
    messages = {f"m{k}": own for k, own in enumerate(sets)}
    if shape in ("rules", "tied", "counts and marginal") or rng.random() < 0.2:
        messages["all"] = names
    elif rest := [x for x in names if not any(x in own for own in sets)]:
        messages["rest"] = sorted({*rest, names[0]})

    def weight():
        return rng.randint(1, 6) * 10 ** rng.randint(0, skew)

    weights = {x: weight() for x in names}
    p = {x: Fraction(w, sum(weights.values())) for x, w in weights.items()}
    cut = rng.randint(1, len(names) - 1)
    spec = {"outcomes": names, "marginal": {"weights": weights}, "messages": messages}
    spec["derived"] = {
        "side": {"low": names[:cut], "high": names[cut:]},
        "third": {f"t{k}": names[k::3] for k in range(3)},
    }
    spec["tasks"] = {"task": rng.choice(["outcome", "outcome", "side", "third"])}
    if shape == "rules":
        low = Fraction(rng.randint(0, 4), 8)
        choose = {"m0": [low, low + Fraction(rng.randint(0, 4), 8)]}
        spec["message_selector"] = {"rules": [{"when": sets[0][:2], "choose": choose}]}
    if shape == "tied":
        messages |= {"is low": names[:cut], "is high": names[cut:]}
        spec["message_selector"] = {"depends_on": [rng.choice(["side", "third"])]}
    if shape == "ranges":
        spec["marginal"] = {
            x: [c * Fraction(rng.randint(0, 2), 2), min(c * rng.randint(1, 2), 1)] for x, c in p.items()
        }
    if shape == "assume":
        spec["marginal"] = rng.choice(["unknown", spec["marginal"]])
        bound = {rng.choice(["equals", "at_least", "at_most"]): p[names[0]]}
        spec["assume"] = [{"event": [names[0]], "given": rng.choice([{}, {"message": "m0"}]), **bound}]
    if "bias" in shape:
        spec["message_selector"] = {"bias": rng.choice([1, 2, 3, 10])}
    if shape in ("counts", "biased counts"):
        messages |= {f"just {x}": [x] for x in names[:cut]}
        spec |= {"marginal": "unknown", "observed": {"counts": {name: weight() for name in messages}}}
    if shape == "counts and marginal":
        counts = dict.fromkeys(messages, 0)
        for x, w in [*weights.items()] * 2:
            counts[rng.choice([name for name, own in messages.items() if x in own])] += w
        spec["observed"] = {"counts": counts}
    return spec


def random_spec(seed, shape, skew=0, size=6):
    rng = random.Random(f"{shape} {seed}")
    while True:
        spec = draw(rng, shape, skew, size)
        try:
            return spec, solver_of(spec)
        except InputError:
            continue


def by_cvxpy(solver, loss, offset=None):
    """The greatest conditional entropy over the polytope."""
    polytope, reports, value = solver.credal.polytope(), solver.problem.reports, solver.values(0)
    x = cp.Variable(polytope.columns, nonneg=True)
    limits, mass = [], x[: reports.cells]
    for terms, low, high in (row for row in polytope.rows if row.terms):
        total = np.array([float(a) for a in terms.values()]) @ x[list(terms)]
        limits += [total >= float(low)] if low is not None else []
        limits += [total <= float(high)] if high is not None else []
    entropy = np.array([(offset or {}).get(own, 0) for own in value]) @ mass
    for report in np.unique(reports.cell_report):
        own = reports.cell_report == report
        m = np.array([own & (value == y) for y in np.unique(value[own])], dtype=float) @ mass
        entropy += {
            Loss.LOG: -cp.sum(cp.rel_entr(m, cp.sum(m))),
            Loss.BRIER: cp.sum(m) - cp.quad_over_lin(m, cp.sum(m)),
            Loss.ZERO_ONE: cp.sum(m) - cp.max(m),
        }[loss]
    return cp.Problem(cp.Maximize(entropy), limits).solve("CLARABEL")


def score(said, value, loss):
    chance = said.get(value, 0)
    if loss == "log":
        return -np.log(chance)
    return 1 - chance if loss == "zero-one" else 1 - 2 * chance + sum(q * q for q in said.values())


def least_loss(masses, loss):
    """Of the best prediction against the masses of one report's values."""
    truth = {value: mass / sum(masses.values()) for value, mass in masses.items()}
    said = {max(truth, key=truth.get): 1} if loss == "zero-one" else truth
    return sum(mass * score(said, value, loss) for value, mass in masses.items())


def check_certificate(spec, solver, loss):
    """From the JSON and the constraints alone."""
    entry = answer(spec, "--loss", loss, command="robust")
    assert entry["exit"] == 0, entry
    (found,), problem = entry["robust"], solver.problem
    said = {r: {y: float(Fraction(q)) for y, q in own.items()} for r, own in found["predictions"].items()}
    assert all(abs(sum(own.values()) - 1) < 1e-12 for own in said.values())
    reports, grid = problem.reports, problem.tasks[0].values
    cells = zip(reports.cell_report, reports.cell_outcome, strict=True)
    names = [(reports.labels[r], problem.outcomes.name(x)) for r, x in cells]
    value = {outcome: grid.name(y) for (_, outcome), y in zip(names, solver.values(0).tolist(), strict=True)}
    possible = np.flatnonzero(solver.credal.engine.possible).tolist()
    gains = {cell: Fraction(score(said[names[cell][0]], value[names[cell][1]], loss)) for cell in possible}
    worst = float(LinearProgram(solver.credal.polytope()).maximize(gains).value)
    by_report = {}
    for row in found["joint"]:
        own = by_report.setdefault(row["report"], {})
        own[value[row["outcome"]]] = own.get(value[row["outcome"]], 0) + float(Fraction(row["probability"]))
    gap = worst - sum(least_loss(own, loss) for own in by_report.values())
    assert float(Fraction(found["value"])) == pytest.approx(worst, abs=1e-12)
    assert float(Fraction(found["duality_gap"])) == pytest.approx(gap, abs=1e-12)
    assert gap <= 1e-8
    assert all(
        rival is None or rival == "inf" or Fraction(rival) >= worst - 1e-8 for rival in found["compared"].values()
    )


def check_exactly(solver, best):
    """The joint is a true member, and each prediction sums to 1."""
    polytope = solver.credal.polytope()
    fixed = [Row({cell: 1}, mass, mass) for cell, mass in enumerate(best.joint.fractions())]
    LinearProgram(polytope._replace(rows=[*polytope.rows, *fixed])).maximize({})
    said = best.forecast
    assert set(said.probability.sums(said.row_group, said.groups).fractions()) == {1}


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("loss", Loss)
@pytest.mark.parametrize("shape", SHAPES)
def test_value_agrees_with_cvxpy(shape, loss):
    for seed in range(2):
        _, solver = random_spec(seed, shape)
        for offset in (None, {0: -1.1, 1: 0.4})[: 2 - seed]:
            best = optimal(judged_cases(solver), solver.problem.tasks[0], loss, offset)
            assert float(best.value) == pytest.approx(by_cvxpy(solver, loss, offset), abs=2e-6)
            check_exactly(solver, best)


@pytest.mark.parametrize("loss", Loss)
@pytest.mark.parametrize("shape", SHAPES)
def test_certificate_follows_from_the_json_on_skewed_marginals(shape, loss):
    for seed, skew in enumerate((1, 6, 14)):
        check_certificate(*random_spec(seed, shape, skew), loss.value)


def is_matroid(sets):
    return all(any(a - {x} | {y} in sets for y in b - a) for a in sets for b in sets for x in a - b)


def test_structure_agrees_with_the_definition():
    rng, found = random.Random(0), set()
    for _ in range(300):
        triples = list(map(frozenset, combinations(range(rng.randint(4, 5)), 3)))
        sets = rng.choices(triples, k=rng.randint(2, 12))
        outcome, report = cells(list(map(sorted, sets)))
        found.add(structure := structure_of(report, outcome))
        assert structure == ("matroid" if is_matroid(sets) else "general")
    assert found == {"matroid", "general"}


@pytest.mark.parametrize("seed", range(12))
def test_on_graphs_and_matroids_the_log_selector_is_worst_for_every_loss(seed):
    rng, kind = random.Random(seed), ["graph", "matroid"][seed % 2]
    sets = rng.sample(list(combinations(range(6), 2)), 7)
    if kind == "matroid":
        vectors = np.array([*np.eye(3), [1, 1, 1], *([rng.randint(0, 1) for _ in range(3)] for _ in range(2))])
        sets = [own for own in combinations(range(6), 3) if abs(np.linalg.det(vectors[list(own)])) > 0.5]
    weights = {str(x): rng.randint(1, 30) for x in sorted(set().union(*sets))}
    messages = {f"m{k}": list(map(str, own)) for k, own in enumerate(sets)}
    spec = {"outcomes": list(weights), "marginal": {"weights": weights}, "messages": messages}
    found = {loss: answer(spec, "--loss", loss.value, command="robust")["robust"][0] for loss in Loss}
    assert found["log"]["structure"] == kind
    by_report = {}
    for row in found["log"]["joint"]:
        by_report.setdefault(row["report"], {})[row["outcome"]] = float(Fraction(row["probability"]))
    for loss in Loss:
        least = sum(least_loss(own, loss) for own in by_report.values())
        assert least == pytest.approx(float(Fraction(found[loss]["value"])), abs=1e-7)
        assert found[loss]["rcar"] == found["log"]["rcar"]


@pytest.mark.parametrize(
    ("seed", "shape", "skew", "loss"),
    [(15, "tied", 9, "brier"), (25, "ranges", 9, "brier"), (10, "bias", 9, "brier"), (27, "bias", 40, "brier")],
)
def test_faint_slopes_and_rare_outcomes_under_bias_are_certified(seed, shape, skew, loss):
    check_certificate(*random_spec(seed, shape, skew, size=9), loss)


def connected_structures(size):
    """One of each shape: sets of messages that cover and link all outcomes, with none inside another."""
    subsets = [frozenset(own) for count in range(2, size) for own in combinations(range(size), count)]
    seen = set()
    for sets in (own for count in range(2, 5) for own in combinations(subsets, count)):
        linked = set(sets[0])
        for _ in sets:
            linked = linked.union(*(own for own in sets if own & linked))
        shape = min(tuple(sorted(tuple(sorted(p[x] for x in own)) for own in sets)) for p in permutations(range(size)))
        if len(linked) == size and shape not in seen and not any(a < b for a in sets for b in sets):
            seen.add(shape)
            yield shape


@pytest.mark.parametrize("sets", list(connected_structures(4)), ids=str)
def test_just_outside_graphs_and_matroids_some_marginal_parts_log_and_brier_loss(sets):
    rng, parted = random.Random(0), False
    messages = {f"m{k}": list(map(str, own)) for k, own in enumerate(sets)}
    for _ in range(40):
        weights = {str(x): rng.randint(1, 9) for x in range(4)}
        spec = {"outcomes": list(weights), "marginal": {"weights": weights}, "messages": messages}
        (found,) = answer(spec, command="robust")["robust"]
        if found["structure"] != "general":
            assert all(len(own) == 2 for own in sets) or is_matroid(list(map(frozenset, sets)))
            return
        by_report = {}
        for row in found["joint"]:
            by_report.setdefault(row["report"], {})[row["outcome"]] = float(Fraction(row["probability"]))
        forced = sum(least_loss(own, "brier") for own in by_report.values())
        assert found["brier_shortfall"] == pytest.approx(by_cvxpy(solver_of(spec), Loss.BRIER) - forced, abs=3e-6)
        parted = found["brier_shortfall"] > 0
        if parted:
            break
    assert parted

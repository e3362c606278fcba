"""`decide` on seeded random specs, against brute force over the vertices of the credal set."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.support.running import answer, result_of, solver_of

OUTCOMES = "abcd"
SHAPES = ("unknown", "rules", "tied", "ranges", "assume", "bias", "counts", "biased counts", "counts and marginal")


def random_spec(shape, rng):
    outcomes = list(OUTCOMES[: rng.choice([3, 3, 4])])
    messages = {"r": rng.sample(outcomes, 2), "s": rng.sample(outcomes, rng.choice([2, 3]))}
    if rest := [o for o in outcomes if o not in messages["r"] + messages["s"]]:
        messages["t"] = sorted({*rest, rng.choice(outcomes)})
    shared = [o for o in messages["r"] if o in messages["s"]]
    spec = {"outcomes": outcomes, "marginal": {"weights": {o: rng.randint(1, 3) for o in outcomes}}, "tolerance": 0}
    if shape in ("rules", "tied") and shared:
        ends = sorted(rng.choices(["0", "0.25", "0.5", "1"], k=2))
        spec["message_selector"] = {"rules": [{"when": shared[:1], "choose": {"r": ends}}]}
    if shape == "tied":
        messages = {"r": outcomes, "s": outcomes[: rng.choice([2, 3])]}
        spec["derived"] = {"half": {"first": outcomes[:2], "last": outcomes[2:]}}
        spec["message_selector"] = {"depends_on": ["half"]}
    if shape == "ranges":
        spec["marginal"] = {o: [rng.choice(["0", "1/8", "1/4"]), rng.choice(["1/3", "1/2", "1"])] for o in outcomes}
    if shape == "assume":
        spec["assume"] = [{"event": {"message": "r"}, rng.choice(["at_least", "at_most"]): rng.choice(["1/3", "1/2"])}]
    if shape == "biased counts":
        messages = {"all": outcomes, "r": messages["r"]} | {f"just {o}": [o] for o in outcomes[: rng.choice([2, 4])]}
    if "bias" in shape:
        spec["message_selector"] = {"bias": rng.choice([2, 3, 5])}
    if "counts" in shape:
        spec["observed"] = {"counts": {m: rng.randint(shape != "counts" or m == "r", 3) for m in messages}}
        if "marginal" not in shape:
            del spec["marginal"]
    return spec | {"messages": messages, "updates": {"fair": {"pretend": "uniform"}}}


def vertices(polytope):
    """By the double description method, on the cone whose last coordinate is the scale."""
    size = polytope.columns + 1
    rays = [([Fraction(i == j) for j in range(size)], set(range(size)) - {i}) for i in range(size)]
    sides = [(t, sign, end) for t, *ends in polytope.rows for sign, end in zip((1, -1), ends, strict=True)]
    for index, (terms, sign, end) in enumerate((side for side in sides if side[2] is not None), size):
        slack = [sign * (sum(c * ray[j] for j, c in terms.items()) - end * ray[-1]) for ray, _ in rays]
        kept = [
            (ray, tight | ({index} if s == 0 else set())) for (ray, tight), s in zip(rays, slack, strict=True) if s >= 0
        ]
        for i, k in itertools.permutations(range(len(rays)), 2):
            both = rays[i][1] & rays[k][1]
            if slack[i] > 0 > slack[k] and sum(both <= tight for _, tight in rays) == 2:
                ray = [slack[i] * y - slack[k] * x for x, y in zip(rays[i][0], rays[k][0], strict=True)]
                kept.append(([x / sum(ray) for x in ray], both | {index}))
        rays = kept
    return [[x / ray[-1] for x in ray[:-1]] for ray, _ in rays if ray[-1]]


class Case:
    """A spec that has members, its cells as (outcome, report), and its vertices as rows."""

    def __init__(self, shape, seed):
        self.rng = random.Random(f"{shape} {seed}")
        self.spec = random_spec(shape, self.rng)
        while (checked := answer(self.spec))["errors"]:
            self.spec = random_spec(shape, self.rng)
        self.checked, self.solver = checked, solver_of(self.spec)
        reports = self.solver.problem.reports
        self.cells = [
            (OUTCOMES[o], reports.labels[r]) for o, r in zip(reports.cell_outcome, reports.cell_report, strict=True)
        ]
        self.members = np.array(vertices(self.solver.credal.polytope()))[:, : len(self.cells)]
        self.inside = {name: np.array([r == name for _, r in self.cells]) for name in reports.labels.names}
        self.inside = {name: inside for name, inside in self.inside.items() if self.members[:, inside].any()}

    def decide(self, decision):
        entry = answer(self.spec | {"decisions": {"d": decision}}, command="decide")
        assert entry["exit"] == 0, entry["errors"]
        return entry["decisions"][0]

    def predictions(self, update):
        result = result_of(self.checked, update)
        groups = [(group["reports"], group["values"]) for group in result["groups"]]
        said = {r: {v: Fraction(row["predicted"] or 0) for v, row in rows.items()} for rs, rows in groups for r in rs}
        return said if result["exact"] and all(any(said[r].values()) for r in self.inside) else None

    def pretended(self, report):
        weights = self.solver.family.reference.weights.tolist()
        ways = {o: sum(o == other for other, _ in self.cells) for o, _ in self.cells}
        chances = {cell: Fraction(weights[OUTCOMES.index(cell[0])], ways[cell[0]]) for cell in self.cells}
        return sum(chance for cell, chance in chances.items() if cell[1] == report) / sum(chances.values())


def near(value, expected):
    return Fraction(value) == expected if isinstance(value, str) else value == pytest.approx(float(expected), abs=1e-9)


def game_value(payoffs):
    """The greatest least payoff of a mixture of the rows."""
    rows, columns = payoffs.shape
    limits = np.hstack([-payoffs.T.astype(float), np.ones((columns, 1))])
    bounds = [(0, None)] * rows + [(None, None)]
    return -linprog([0] * rows + [-1], limits, [0] * columns, [[1] * rows + [0]], [1], bounds).fun


def assert_criteria(found, names, losses, members):
    """`losses` has a row for each action, and `members` one for each vertex, over the same cells."""
    means = np.array([losses.dot(member) / sum(member) for member in members if sum(member)])
    lower, upper, worst, best = means.min(axis=0), means.max(axis=0), losses.max(axis=1), losses.min(axis=1)
    actions = range(len(names))
    figures = {
        "maximin": worst,
        "maximax": best,
        "hurwicz": best + 3 * worst,
        "minimax_regret": (losses - losses.min(axis=0)).max(axis=1),
        "gamma_maximin": upper,
        "gamma_maximax": lower,
    }
    chosen = {key: figure - min(figure) < 1e-9 for key, figure in figures.items()} | {
        "interval_dominance": lower - min(upper) < 1e-9,
        "maximal": [not any((means[:, a] - means[:, b] > 1e-9).all() for b in actions) for a in actions],
        "e_admissible": [game_value(means - means[:, [a]]) > -1e-9 for a in actions],
    }
    criteria = found["criteria"]
    assert {key: criteria[key] for key in chosen} == {k: list(itertools.compress(names, c)) for k, c in chosen.items()}
    assert {*criteria["e_admissible"]} <= {*criteria["maximal"]} <= {*criteria["interval_dominance"]}
    for name, low, high in zip(names, lower, upper, strict=True):
        assert near(found["actions"][name]["lower"], low)
        assert near(found["actions"][name]["upper"], high)


def verdict(excess, noise=0):
    return "unsafe" if max(excess) > noise else "conservative" if min(excess) < -noise else "safe"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_listed_actions(shape, seed):
    case = Case(shape, seed)
    rng, names, messages = case.rng, list("pqru"[: 3 + seed % 2]), case.spec["messages"]
    table = {a: {o: dict.fromkeys(messages, rng.randint(-2, 3)) for o in case.spec["outcomes"]} for a in names}
    for row in (row for rows in table.values() for row in rows.values() if seed % 3 == 0):
        row["r"] = rng.randint(-2, 3)
    found = case.decide({"over": ["outcome", "message"], "loss": table, "optimism": "1/4"})
    losses = np.array([[Fraction(table[a][o][r]) for o, r in case.cells] for a in names])
    assert_criteria(found, names, losses, case.members)
    assert list(found["given"]) == list(case.inside)
    for report, inside in case.inside.items():
        assert_criteria(found["given"][report], names, losses[:, inside], case.members[:, inside])

    def yields(rule):
        """Under each vertex."""
        parts = (losses[names.index(a)] * case.inside[r] * Fraction(p) for r in case.inside for a, p in rule[r].items())
        return case.members.dot(sum(parts))

    picks = itertools.product(names, repeat=len(case.inside))
    pure = np.array([yields({r: {a: 1} for r, a in zip(case.inside, pick, strict=True)}) for pick in picks], float)

    def admissible(own):
        rival = linprog(pure.sum(axis=1), pure.T, own.astype(float) + 1e-12, [[1] * len(pure)], [1])
        return bool(rival.fun > sum(own) - 1e-6)

    value, attained = -game_value(-pure), yields(found["minimax"]["rule"])
    assert float(Fraction(found["minimax"]["value"])) == pytest.approx(value, abs=1e-8)
    assert near(found["minimax"]["value"], max(attained))
    assert admissible(attained)
    for update, result in found["updates"].items():
        if (said := case.predictions(update)) is None:
            continue
        means = {r: {a: sum(p * table[a][o][r] for o, p in said[r].items()) for a in names} for r in case.inside}
        promise = {report: min(own.values()) for report, own in means.items()}
        assert result["rule"] == {r: [a for a in names if own[a] == promise[r]] for r, own in means.items()}
        own = yields({r: dict.fromkeys(best, Fraction(1, len(best))) for r, best in result["rule"].items()})
        assert near(result["lower"], min(own)) and near(result["upper"], max(own))
        assert result["minimax"] == (max(own) < value + 1e-8)
        assert result["admissible"] == admissible(own)
        promised = case.members.dot([promise.get(report, 0) for _, report in case.cells])
        if update == "fair":
            promised = sum(case.pretended(report) * promise[report] for report in promise)
        if result["exact"] and (update != "fair" or len(promise) == len(messages)):
            assert result["decision_safety"] == verdict(own - promised)


def score(loss, said, outcome):
    if loss == "brier":
        return 1 - 2 * said.get(outcome, 0) + sum(p * p for p in said.values())
    return -math.log(said[outcome]) if said.get(outcome) else math.inf


@pytest.mark.parametrize("seed", range(1))
@pytest.mark.parametrize("shape", SHAPES)
def test_scoring_rules(shape, seed):
    case = Case(shape, seed)
    for loss in ("brier", "log"):
        found = case.decide({"loss": loss})
        for update in ("naive", "marginal"):
            if (said := case.predictions(update)) is None or not (result := found["updates"][update])["exact"]:
                continue
            own = [
                sum(m * score(loss, said[r], o) for m, (o, r) in zip(member, case.cells, strict=True) if m)
                for member in case.members
            ]
            promise = {r: sum(p * score(loss, said[r], o) for o, p in said[r].items() if p) for r in case.inside}
            promised = case.members.dot([promise.get(report, 0) for _, report in case.cells])
            assert result["upper"] == "inf" if max(own) == math.inf else near(result["upper"], max(own))
            assert result["decision_safety"] == verdict(own - promised, 1e-12)
            assert result["minimax"] == (max(own) < Fraction(found["minimax"]["value"]) + 1e-8)
            if loss == "brier":
                assert result["admissible"] == (brier_improvement(case, said) < 1e-7)


def brier_improvement(case, said):
    """How fast a small step from the forecast can lower its losses under the vertices, while it raises none."""
    places = list(itertools.product(case.inside, case.spec["outcomes"]))
    slopes = [[2 * (said[r].get(y, 0) - (y == o)) * (r == own) for r, y in places] for o, own in case.cells]
    slopes = case.members.dot(np.array(slopes, dtype=object)).astype(float)
    best = 0
    # The loss is strictly convex, so a step must lower it at first order under every vertex that it touches.
    for count in range(1, len(case.inside) + 1):
        for moved in itertools.combinations(case.inside, count):
            touched = case.members[:, sum(case.inside[r] for r in moved) > 0].any(axis=1).astype(bool)
            bounds = [(-1, 1) if r in moved else (0, 0) for r, _ in places]
            limits = np.hstack([slopes[touched], np.ones((touched.sum(), 1))])
            step = linprog([0] * len(places) + [-1], limits, np.zeros(len(limits)), bounds=[*bounds, (0, 1)])
            best = max(best, -step.fun)
    return best


def symmetric_games():
    """Equally likely outcomes on a ring, with messages that are arcs, and stars like Monty Hall's."""
    for size, length in [(3, 2), (4, 2), (5, 3)]:
        yield size, {f"m{k}": [(k + i) % size for i in range(length)] for k in range(size)}
    for size in (3, 4):
        yield size, {f"m{k}": [0, k] for k in range(1, size)}
    rng = random.Random(0)
    for size in (3, 4, 5):
        yield size, {"all": list(range(size)), "some": rng.sample(range(size), 2)}


@pytest.mark.parametrize(("size", "messages"), list(symmetric_games()))
def test_pivotal_updates_are_safe_for_symmetric_losses(size, messages):
    outcomes = range(size)
    pairs = {
        f"{i} and {j}": {o: int(o not in (i, j)) for o in outcomes} for i, j in itertools.combinations(outcomes, 2)
    }
    guesses = {o: {other: 5 * (o != other) for other in outcomes} for o in outcomes}
    decisions = {loss: {"loss": loss} for loss in ("log", "brier", "zero-one")}
    decisions |= {"pairs": {"loss": pairs}, "pass": {"loss": guesses | {"pass": dict.fromkeys(outcomes, 2)}}}
    spec = {"outcomes": f"0..{size - 1}", "marginal": "uniform", "messages": messages, "tolerance": 0}
    spec |= {"updates": {"fair": {"pretend": "uniform"}}, "decisions": decisions}
    pivotal = [result["update"] for result in answer(spec)["results"] if result["levels"]["pivotal"]]
    assert pivotal == ["marginal"] if "all" in messages else len(pivotal) == 3
    for decision in answer(spec, "--brief", command="decide")["decisions"]:
        assert {decision["updates"][update]["decision_safety"] for update in pivotal} == {"safe"}
